"""The report: one HTML page that needs no other file.

Each stage's templates define macros, which are named after the page's sections.
"""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup
from PIL import Image

from priorbench.report import numbers
from priorbench.report.tables import is_text

TEMPLATES = Path(__file__).with_name("templates")


class PrintedTable(NamedTuple):
    caption: str
    cells: pd.DataFrame
    rule: str


class PrintedFigure(NamedTuple):
    caption: str
    tables: Sequence[str]
    png: Path

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.png.read_bytes()).decode()

    @property
    def reason(self) -> str:
        return why_not_drawn(self.png)


def why_not_drawn(png: Path) -> str:
    """Empty if it was drawn."""
    with Image.open(png) as image:
        return " ".join(image.info.get("Warning", "").replace("\\$", "$").split())


def make_environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render_page(templates: Mapping[Path, Mapping[str, Any]], **shared: Any) -> str:
    """Each template comes with variables of its own. `printed` and `figures` must be shared."""
    environment = make_environment()

    def part(name: str) -> Markup:
        return Markup().join(getattr(page, name)() for page in pages if hasattr(page, name))

    environment.globals.update(
        shared,
        part=part,
        is_text=is_text,
        fixed=numbers.fixed,
        with_error=numbers.with_error,
        with_interval=numbers.with_interval,
    )
    pages = [
        environment.from_string(file.read_text("utf-8")).make_module(dict(own))
        for file, own in templates.items()
    ]
    return environment.get_template("report.html").render()

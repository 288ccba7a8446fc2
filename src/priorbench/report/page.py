"""The report: one HTML page that needs no other file.

Each stage's templates define macros, which are named after the page's sections.
"""

import base64
import io
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup
from PIL import Image

from priorbench.assess import verdicts
from priorbench.report import numbers
from priorbench.report.panels import PRINTED_PAGE, panel_columns
from priorbench.report.tables import Evidence, is_text

TEMPLATES = Path(__file__).with_name("templates")
_MOST_ROWS, _FEW_COLUMNS, _MOST_KEYS = 1000, 9, 3
_MARKS = {
    verdicts.REPRODUCED: " yes",
    verdicts.NOT_REPRODUCED: " no",
    verdicts.UNTESTABLE: " untestable",
    **{words: " " + words.replace(" ", "-") for words in numbers.STAND_INS},
}


class PrintedTable(NamedTuple):
    caption: str
    cells: pd.DataFrame
    rule: str
    see: Sequence[Evidence] = ()

    @property
    def shown(self) -> pd.DataFrame:
        return self.cells.head(_MOST_ROWS)

    @property
    def keys(self) -> int:
        """How many of the first columns name a row."""
        shown, count = self.shown, 1
        while count < min(_MOST_KEYS, shown.shape[1]) and is_text(shown.iloc[:, count]):
            if not shown.iloc[:, :count].duplicated().any():
                break
            count += 1
        return count

    def row_with(self, texts: Collection[str], among: Sequence[int] = ()) -> int:
        """The first row that has the most of these as cells, counted from 1. If none has any, it
        is the first of `among`, or else 0."""
        cells = self.shown.to_numpy()
        rows = [row for row in among or range(1, len(cells) + 1) if row <= len(cells)]
        counts = [len({*cells[row - 1]} & {*texts}) for row in rows]
        return rows[counts.index(max(counts))] if any(counts) or (among and rows) else 0

    @property
    def panels(self) -> list[list[int]]:
        """The columns of each part that is printed in its place, if it is too wide for paper."""
        shown = self.shown
        widest = shown.map(lambda cell: max(_stacked(cell, shown.shape[1]), key=len))
        panels = panel_columns(widest, PRINTED_PAGE)
        return [list(columns) for columns in panels] if len(panels) > 1 else []


def _mark(cell: str) -> str:
    """The classes of a cell."""
    leads = cell.endswith((f", {numbers.BEST}", f", {numbers.TIED}"))
    return " leading" if leads else _MARKS.get(cell, "")


def _stacked(cell: str, columns: int) -> tuple[str, str]:
    """An interval goes below its estimate, and so does an error in a table of many columns."""
    value, bracket, rest = cell.partition(
        " (" if columns > _FEW_COLUMNS and " [" not in cell else " ["
    )
    return value, bracket.strip() + rest


class PrintedFigure(NamedTuple):
    caption: str
    tables: Sequence[str]
    png: bytes
    rule: str

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.png).decode()

    @property
    def reason(self) -> str:
        return why_not_drawn(self.png)

    @property
    def description(self) -> str:
        return _noted(self.png, "Description") or self.caption

    @property
    def lacking_letters(self) -> str:
        return _noted(self.png, "Lacking letters")

    @property
    def row_labels(self) -> str:
        return _noted(self.png, "Row labels")

    @property
    def inches(self) -> float:
        with Image.open(io.BytesIO(self.png)) as image:
            return round(float(image.width / image.info["dpi"][0]), 1)


def why_not_drawn(png: bytes) -> str:
    """Empty if it was drawn."""
    return _noted(png, "Warning")


def _noted(png: bytes, key: str) -> str:
    with Image.open(io.BytesIO(png)) as image:
        return " ".join(image.info.get(key, "").replace("\\$", "$").split())


class _Numbering:
    def __init__(self) -> None:
        self._given: dict[str, dict[str, str]] = {"table": {}, "figure": {}}
        self.cited: dict[str, set[int]] = {}  # by table, the rows that the text cites

    def cite(self, table: str, rows: Collection[int]) -> str:
        self.cited.setdefault(table, set()).update(rows)
        return ""

    def give(self, kind: str, name: str) -> str:
        given = self._given[kind]
        return given.setdefault(name, f"{kind.capitalize()} {len(given) + 1}")

    def of(self, kind: str, name: str) -> str:
        return self._given[kind].get(name, "")


def make_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        fixed=numbers.fixed, with_error=numbers.with_error, with_interval=numbers.with_interval
    )
    return environment


def title_of(config: Mapping[str, Any]) -> str:
    usual = "Bayesian priors for regression, put to the test" if "claims" in config else None
    return str(config.get("report", {}).get("title", usual or config["name"]))


def render_page(templates: Mapping[Path, Mapping[str, Any]], **shared: Any) -> str:
    """Each template comes with variables of its own. `printed` and `figures` must be shared."""
    environment = make_environment()

    def part(name: str) -> Markup:
        return Markup().join(getattr(page, name)() for page in pages if hasattr(page, name))

    environment.globals.update(
        shared,
        title_of=title_of,
        part=part,
        is_text=is_text,
        stacked=_stacked,
        mark=_mark,
        numbering=_Numbering(),
    )
    pages = [
        environment.from_string(file.read_text("utf-8")).make_module(dict(own))
        for file, own in templates.items()
    ]
    # The first pass numbers the tables and figures, and finds which rows the text cites.
    environment.get_template("report.html").render()
    return environment.get_template("report.html").render()

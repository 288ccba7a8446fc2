"""The report: one HTML page that needs no other file."""

import base64
from collections.abc import Mapping
from typing import Any

import jinja2
import pandas as pd

from priorbench.assess.bootstrap import FEWEST_FOR_INTERVAL, RESAMPLES
from priorbench.report import findings, labels, numbers
from priorbench.report.tables import is_text, present
from priorbench.study import outputs


def render_page(
    config: Mapping[str, Any], tables: Mapping[str, pd.DataFrame], figures: Mapping[str, bytes]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(outputs.REPORT_SOURCES / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        config=config,
        tables=tables,
        images={name: base64.b64encode(png).decode() for name, png in figures.items()},
        findings=findings,
        labels=labels,
        outputs=outputs,
        present=present,
        is_text=is_text,
        resamples=RESAMPLES,
        fewest_for_interval=FEWEST_FOR_INTERVAL,
        fixed=numbers.fixed,
        with_error=numbers.with_error,
        with_interval=numbers.with_interval,
    )
    return environment.get_template("report.html").render()

"""What the pages of results share. None holds a row or a row's label, so each can be sent."""

from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.fitted import Fitted
from priorbench.families.parts.family import Family
from priorbench.model.summary import coefficient_medians
from priorbench.api.results.record import RowFacts
from priorbench.api.results.storage import Picture
from priorbench.core.arrays import Floats
from priorbench.data.design import Design
from priorbench.report.page import make_environment

_FEWEST_DIGITS, _MOST_DIGITS = 3, 6


def render(template: str, figures: Mapping[str, Picture], **values: Any) -> str:
    page = make_environment().get_template(template)
    return page.render(figures=figures, version=version("priorbench"), **values)


def remarks_on_columns(design: Design, facts: RowFacts, kept: Collection[str]) -> dict[str, str]:
    """What stands below a coefficient's name: its baseline, and whether it was kept."""
    remarks: dict[str, str] = {}
    for term in design.terms:
        words = [f"against {facts.baselines[term.name]}"] if term.name in facts.baselines else []
        words += ["kept"] if term.name in kept else []
        remarks |= {design.names[j]: "; ".join(words) for j in term.columns}
    return remarks


def ratios_in_steps(family: Family, fitted: Fitted, summary: pd.DataFrame, facts: RowFacts) -> dict[str, Any]:
    """Each slope's ratio for the step of its column, with digits that tell its ends apart."""
    if not family.ratio_name:
        return {}
    slopes, medians = summary.iloc[1 : len(fitted.coefficients)], coefficient_medians(fitted)[1:]
    steps = np.array(facts.steps or [1.0] * len(slopes))
    logs = slopes[["lower", "upper"]].assign(median=medians).mul(steps, axis=0)
    widths = (logs["upper"] - logs["lower"]).to_numpy()
    digits = 1 - np.floor(np.log10(np.where(widths > 0, widths, 1.0)))
    with np.errstate(over="ignore"):
        ratios = logs.apply(np.exp)
    styles = [f"%#.{count:.0f}g" for count in digits.clip(_FEWEST_DIGITS, _MOST_DIGITS)]
    units = ["" if step == 1 else f"per {step:,.12g}".replace("e-", "e−") for step in steps]
    return dict(ratios.assign(style=styles, unit=units).to_dict("index"))

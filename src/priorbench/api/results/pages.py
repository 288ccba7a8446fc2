"""What the pages of results share. None holds a row or a row's label, so each can be sent."""

from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.results.record import RowFacts
from priorbench.api.results.storage import Picture
from priorbench.core.estimates import NORMAL_QUANTILE
from priorbench.core.fitted import Fitted
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.model.summary import coefficient_medians, slopes_in

_FEWEST_DIGITS, _MOST_DIGITS = 3, 6
MEASURES = {
    "log_score": ("Log score", "The mean log density of a new row. Higher is better."),
    "rmse": ("RMSE", "The typical error, in the response's units."),
    "r2": ("R²", "The share of variance explained. 0 is no better than the mean."),
    "auc": ("AUC", "The chance that an event is ranked above a non-event. 0.5 is no skill."),
    "auc_within_groups": ("AUC within groups", "The same, for two rows of one group."),
    "concordance": (
        "Harrell's C",
        "The chance that the earlier of two events has the higher risk. 0.5 is no skill.",
    ),
    "concordance_within_groups": ("C within groups", "The same, for two rows of one group."),
    "r2_within_groups": ("R² within groups", "The same, for departures from a group's mean."),
    "brier": ("Brier score", "The mean squared error of the predicted chances. Lower is better."),
    "calibration_slope": ("Calibration slope", "1 is right. Below 1, predictions are too extreme."),
    "calibration_intercept": (
        "Calibration intercept",
        "0 is right. Below 0, chances are too high.",
    ),
    "observed_over_expected": (
        "Observed / expected",
        "1 is right. Below 1, predictions are too high.",
    ),
}
_RANGES = {
    **dict.fromkeys(("auc", "auc_within_groups", "brier"), (0, 1)),
    **dict.fromkeys(("concordance", "concordance_within_groups"), (0, 1)),
    **dict.fromkeys(("r2", "r2_within_groups"), (-np.inf, 1)),
    "rmse": (0, np.inf),
}


def render(template: str, figures: Mapping[str, Picture], **values: Any) -> str:
    from priorbench.report.page import make_environment  # only a saved result needs Jinja

    page = make_environment().get_template(template)
    return page.render(figures=figures, version=version("priorbench"), **values)


def with_intervals(measures: Mapping[str, Any]) -> dict[str, Any]:
    """Normal 95% intervals, cut to what each measure can be."""
    found = {}
    for name, row in measures.items():
        estimate, error = np.array([row["estimate"], row["se"]], float)
        ends = estimate + NORMAL_QUANTILE * error * np.array([-1, 1])
        lower, upper = ends.clip(*_RANGES.get(name, (-np.inf, np.inf)))
        found[name] = {"estimate": estimate, "se": error, "lower": lower, "upper": upper}
    return found


def remarks_on_columns(design: Design, facts: RowFacts, kept: Collection[str]) -> dict[str, str]:
    """What stands below a coefficient's name: its baseline, and whether it was kept."""
    remarks: dict[str, str] = {}
    for term in design.terms:
        words = [f"against {facts.baselines[term.name]}"] if term.name in facts.baselines else []
        words += ["kept"] if term.name in kept else []
        remarks |= {design.names[j]: "; ".join(words) for j in term.columns}
    return remarks


def ratios_in_steps(
    family: Family, fitted: Fitted, summary: pd.DataFrame, facts: RowFacts
) -> dict[str, Any]:
    """Each slope's ratio for the step of its column, with digits that tell its ends apart."""
    if not family.ratio_name:
        return {}
    slopes, medians = slopes_in(summary, family, fitted), coefficient_medians(fitted)[1:]
    steps = np.array(facts.steps or [1.0] * len(slopes))
    logs = slopes[["lower", "upper"]].assign(median=medians).mul(steps, axis=0)
    widths = (logs["upper"] - logs["lower"]).to_numpy()
    digits = 1 - np.floor(np.log10(np.where(widths > 0, widths, 1.0)))
    with np.errstate(over="ignore"):
        ratios = logs.apply(np.exp)
    styles = [f"%#.{count:.0f}g" for count in digits.clip(_FEWEST_DIGITS, _MOST_DIGITS)]
    units = ["" if step == 1 else f"per {step:,.12g}".replace("e-", "e−") for step in steps]
    return dict(ratios.assign(style=styles, unit=units).to_dict("index"))

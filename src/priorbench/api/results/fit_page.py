"""A fit's page. It holds no row of the data and no row's label, so it can be sent."""

import base64
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from priorbench.api.results.fit_output import (
    RATIOS,
    family_line,
    gap_lines,
    group_lines,
    strongest_first,
)
from priorbench.report.page import make_environment

if TYPE_CHECKING:
    from priorbench.api.results.fit import Fit

_SCALES = {
    "identity": "the mean response",
    "log": "the log of the mean response",
    "inverse": "one over the mean response",
    "logit": "the log odds of the event",
    "probit": "the normal score of the event's chance",
    "cloglog": "the log of the event's cumulative hazard",
}
_MEASURES = {
    "log_score": ("Log score", "The mean log density of a new row. Higher is better."),
    "rmse": ("RMSE", "The typical error, in the response's units."),
    "r2": ("R²", "The share of variance explained. 0 is no better than the mean."),
    "auc": ("AUC", "The chance that an event is ranked above a non-event. 0.5 is no skill."),
    "brier": ("Brier score", "The mean squared error of the predicted chances. Lower is better."),
    "calibration_slope": ("Calibration slope", "1 is right. Below 1, predictions are too extreme."),
}


def page_of(fit: "Fit", level: float, figures: Mapping[str, Path]) -> str:
    summary, record, ratio = fit.summary(level), fit.parts.record, RATIOS.get(fit.parts.family.link)
    shown = strongest_first(fit, summary)
    ratios = fit.summary(level, True) if ratio else None
    return (
        make_environment()
        .get_template("fit.html")
        .render(
            fit=fit,
            record=record,
            response=fit.parts.design.response_name,
            family=family_line(fit),
            groups=group_lines(fit),
            gaps=gap_lines(fit),
            has_shares="due_to_gaps" in summary,
            scale=_SCALES[fit.parts.family.link],
            level=f"{100 * level:g}%",
            rows=shown.to_dict("index"),
            left_out=len(summary) - len(shown),
            sampled=summary["ess"].notna().any() and not record.is_projection,
            worst_rhat=summary["rhat"].max(),
            least_ess=summary["ess"].min(),
            ratio=ratio,
            ratios={} if ratios is None else ratios[1 : len(fit.names)].to_dict("index"),
            selected=fit.selected(level=level),
            measures=_MEASURES,
            figures={
                name: base64.b64encode(png.read_bytes()).decode() for name, png in figures.items()
            },
            version=version("priorbench"),
        )
    )

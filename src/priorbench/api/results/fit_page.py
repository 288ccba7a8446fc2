"""A fit's page. It holds no row of the data and no row's label, so it can be sent."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from priorbench.api.results.fit_parts import FitParts
from priorbench.core.posterior import pooled
from priorbench.api.results.fit_output import (
    family_line,
    gap_lines,
    group_lines,
    interval_lines,
    response_line,
    strongest_first,
)
from priorbench.api.results.pages import ratios_in_steps, remarks_on_columns, render
from priorbench.api.results.record import RowFacts
from priorbench.api.results.storage import Picture


_MOST_NAMED = 12  # slopes, at the top of the page
_MEASURES = {
    "log_score": ("Log score", "The mean log density of a new row. Higher is better."),
    "rmse": ("RMSE", "The typical error, in the response's units."),
    "r2": ("R²", "The share of variance explained. 0 is no better than the mean."),
    "auc": ("AUC", "The chance that an event is ranked above a non-event. 0.5 is no skill."),
    "auc_within_groups": ("AUC within groups", "The same, for two rows of one group."),
    "r2_within_groups": ("R² within groups", "The same, for departures from a group's mean."),
    "brier": ("Brier score", "The mean squared error of the predicted chances. Lower is better."),
    "calibration_slope": ("Calibration slope", "1 is right. Below 1, predictions are too extreme."),
}


def page_of(
    fit: FitParts, level: float, template: str, figures: Mapping[str, Picture], **more: Any
) -> str:
    design, family, record = fit.design, fit.family, fit.record
    summary, selected = fit.summary(level), fit.selected(level=level)
    shown = strongest_first(fit, summary, also=set(selected))
    facts = record.row_facts or RowFacts()
    return render(
        template,
        figures,
        fit=fit,
        record=record,
        facts=facts,
        command=record.command,
        warnings=fit.warnings,
        response=response_line(design.response_name, fit.record.event),
        family=family_line(family, design.dataset.roles),
        groups=group_lines(fit),
        gaps=gap_lines(fit),
        on_intervals=interval_lines(fit),
        has_shares="due_to_gaps" in summary,
        scale=family.link_function.meaning,
        level=f"{100 * level:g}%",
        rows=shown.to_dict("index"),
        remarks=remarks_on_columns(design, facts, record.kept),
        left_out=len(summary) - len(shown),
        has_intervals=fit.fitted.posterior is not None,
        sampled=summary["ess"].notna().any() and not record.is_projection,
        worst_rhat=summary["rhat"].max(),
        least_ess=summary["ess"].min(),
        ratio=family.ratio_name,
        ratios=ratios_in_steps(family, fit.fitted, summary, facts),
        selected=selected,
        most_named=_MOST_NAMED,
        measures=_MEASURES,
        **more,
    )

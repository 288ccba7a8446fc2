"""A fit's page. It holds no row of the data and no row's label, so it can be sent."""

from collections.abc import Mapping
from typing import Any

from priorbench.api.results.curves import curve_lines
from priorbench.api.results.fit_output import (
    dropped_lines,
    family_line,
    gap_lines,
    group_lines,
    interval_lines,
    response_line,
    strongest_first,
    timing_lines,
)
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.pages import (
    MEASURES,
    ratios_in_steps,
    remarks_on_columns,
    render,
    with_intervals,
)
from priorbench.api.results.record import RowFacts
from priorbench.api.results.storage import Picture
from priorbench.api.results.validation import on_horizon, side_by_side
from priorbench.numerics.scaling import multiple, round_step

_FEWEST_TIMES = 4  # at which a baseline hazard is printed
_MOST_NAMED = 12  # slopes, at the top of the page
_MOST_IN_EQUATION = 200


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
        response=response_line(design, fit.record.event),
        family=family_line(family, design.dataset.roles),
        groups=group_lines(fit),
        gaps=gap_lines(fit),
        timing=timing_lines(fit),
        on_horizon=on_horizon(record.performance or {}),
        dropped=dropped_lines(fit),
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
        measures=MEASURES,
        performance=with_intervals(record.performance["measures"]) if record.performance else {},
        held_out_groups=side_by_side((record.performance or {}).get("groups", {})),
        on_curves=curve_lines(fit, level),
        equation=_equation(fit),
        **more,
    )


def _equation(fit: FitParts) -> list[str]:
    """The lines of the linear predictor, at the estimates. None if it is too long to print."""
    if len(fit.design.names) > _MOST_IN_EQUATION:
        return []
    (intercept, *slopes), design = fit.fitted.coefficients, fit.design
    lines = [f"η = {intercept:.6g}"]
    for slope, name in zip(slopes, design.names, strict=True):
        lines.append(f"  {'-' if slope < 0 else '+'} {abs(slope):.6g} × {name}")
    for term, varying in zip(design.clusters, design.varying_slopes, strict=True):
        lines.append(f"  + the intercept of the row's {term.name}")
        lines += [f"  + the slope of the row's {term.name} × {name}" for name in varying.names]
    definitions = [*design.definitions(), *_baseline_lines(fit)]
    return [*lines, "", *definitions] if definitions else lines


def _baseline_lines(fit: FitParts) -> list[str]:
    baseline = fit.fitted.posterior and fit.fitted.posterior.baseline
    if not (baseline and fit.family.horizon):
        return []
    last = baseline.times[-1]
    step = round_step(last / _FEWEST_TIMES)
    times = {
        fit.family.horizon,
        *(multiple(step * k, step) for k in range(1, int(last / step) + 1)),
    }
    return [
        "The risk by time t is 1 - exp(-H(t) × exp(η)), where",
        *(f"  H({time:.10g}) = {baseline.at(time).mean():.4g}" for time in sorted(times)),
    ]

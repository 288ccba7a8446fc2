"""Which figure shows what of a fit."""

from typing import Any

import numpy as np

from priorbench.api.results import survival
from priorbench.api.results.curves import shapes
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.validation import predicted_quantity
from priorbench.core.errors import InputError, unknown
from priorbench.core.seeds import named_rng
from priorbench.model.fitted_model import FittedModel
from priorbench.report.plots import checks
from priorbench.report.plots import fit as plots
from priorbench.report.plots.curves import curve_figure
from priorbench.report.plots.survival import survival_figure

KINDS = ("intervals", "traces", "residuals", "check", "calibration", "curves", "survival")
_REPLICAS, _MOST_VALUES = 200, 4_000_000


def plot_of(fit: FitParts, kind: str, level: float, units: str) -> Any:
    summary, family = fit.summary(level), fit.family
    if units not in ("sd", "data"):
        raise unknown("units", units, ["sd", "data"])
    if kind == "intervals":
        spreads = np.array(fit.record.spreads)
        switches = np.array(fit.record.switches or np.zeros(len(spreads)))
        return plots.interval_figure(fit.slopes(level), spreads, switches, level, units == "sd")
    if kind == "traces":
        draws = _of_first_table(fit).posterior.parameters[-len(summary) :]
        return plots.trace_figure(draws, [*summary.index], summary["ess"].to_numpy())
    if kind == "residuals":
        return plots.residual_figure(fit.residuals(), family.is_linear)
    if kind == "calibration":
        what = predicted_quantity(family, fit.design.response_name)
        return checks.calibration_figure(fit.performance()["calibration"], what)
    if kind == "curves":
        if not (found := shapes(fit, level)):
            raise InputError("The fit has no curve that is kept, or whose interval excludes 0.")
        return curve_figure(found, family.link_function.meaning)
    if kind == "survival":
        if not family.kind.is_timed:
            raise InputError("Survival curves are for a formula with Surv(time, event).")
        return survival_figure(survival.adjusted_curves(fit, level))
    if kind == "check" and family.kind.is_timed:
        return survival_figure(survival.curves_by_risk(fit, level))
    if kind == "check":
        return _predictive_check(fit)
    raise unknown("plot", kind, KINDS)


def _of_first_table(fit: FitParts) -> FittedModel:
    """One completed table's rows go with its own draws."""
    fit.require_posterior()
    return FittedModel.of(fit.family, fit.fitted.of_table(0))


def _predictive_check(fit: FitParts) -> Any:
    data, model, kind = fit.observations, _of_first_table(fit), fit.family.kind
    count = int(np.clip(_MOST_VALUES // len(data.y), 40, _REPLICAS))
    # Copies of a row are separate draws.
    data = data.written_out() if data.count * count * (data.x.shape[1] + 1) < 1e8 else data
    replicas, weights = model.simulate(data, count, named_rng(0, "predictive")), data.frequencies
    if kind.has_classes:
        return checks.event_figure(data.y, replicas, weights, model.at_centre().expected_rate(data))
    return checks.frequency_figure(
        data.y, replicas, weights, fit.design.response_name, kind.is_count
    )

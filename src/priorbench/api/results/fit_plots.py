"""Which figure shows what of a fit."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from priorbench.api.results.prediction import NewRows
from priorbench.core.errors import unknown
from priorbench.imputation.pooling import first_table_of, of_table
from priorbench.report.plots import checks
from priorbench.report.plots import fit as plots

if TYPE_CHECKING:
    from priorbench.api.results.fit import Fit

KINDS = ("intervals", "traces", "residuals", "check", "calibration")
_REPLICAS, _MOST_VALUES = 200, 4_000_000


def plot_of(fit: "Fit", kind: str, level: float, units: str) -> Any:
    summary, family, name = fit.summary(level), fit.parts.family, fit.parts.design.response_name
    if units not in ("sd", "data"):
        raise unknown("units", units, ["sd", "data"])
    if kind == "intervals":
        slopes, spreads = summary.iloc[1 : len(fit.names)], np.array(fit.parts.record.spreads)
        return plots.interval_figure(slopes, spreads, level, units == "sd")
    # The traces and the check are of one completed table, whose rows go with its own draws.
    tables = fit.parts.record.pooling.tables if fit.parts.record.pooling else 1
    if kind == "traces":
        first = of_table(fit.parts.posterior, 0, tables)
        return plots.trace_figure(first.parameters, [*summary.index], summary["ess"].to_numpy())
    if kind == "residuals":
        return plots.residual_figure(fit.residuals(), family.is_linear)
    if kind == "calibration":
        fit.performance()
        what = "chance" if family.scale_role == "trials" else name
        assert fit.parts.record.performance
        return checks.calibration_figure(fit.parts.record.performance["calibration"], what)
    if kind != "check":
        raise unknown("plot", kind, KINDS)
    data, count = (
        fit.parts.observations,
        int(np.clip(_MOST_VALUES // len(fit.parts.observations.y), 40, _REPLICAS)),
    )
    # Copies of a row are separate draws.
    data = data.written_out() if data.count * count * (data.x.shape[1] + 1) < 1e8 else data
    weights = data.frequencies
    fitted = first_table_of(fit.parts.fitted, tables)
    rows = NewRows(pd.RangeIndex(len(data.y)), data.x, data.scale, data.clusters)
    replicas = replace(fit.parts, fitted=fitted).simulate(rows, count, 0)
    if family.scale_role == "trials":
        chances = family.rate(fitted.predict(data.x, data.clusters))
        return checks.event_figure(data.y, replicas, weights, chances)
    return checks.frequency_figure(data.y, replicas, weights, name, family.scale_role is not None)

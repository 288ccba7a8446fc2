"""Predictions for new rows, from posterior draws."""

import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.core.posterior import pooled
from priorbench.api.response import scale_of
from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import Clustering, shifts_of
from priorbench.core.errors import InputError, SamplingWarning
from priorbench.core.posterior import Posterior
from priorbench.data.dataset import warn_of
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import sorted_quantiles
from priorbench.imputation.imputer import Imputer
from priorbench.numerics.summary import tails
from priorbench.numerics.threads import workers

COLUMNS = ["mean", "mean_lower", "mean_upper", "new_lower", "new_upper"]
COMPLETIONS = 200  # of a new row that has gaps
_VALUES_AT_ONCE, _CELLS_AT_ONCE = 200_000, 5_000_000


class NewRows(NamedTuple):
    labels: pd.Index
    x: Floats  # NaN in a row that has gaps
    scale: Floats
    clusters: Sequence[Clustering] = ()
    completed: Callable[[Integers], Floats] | None = None  # such rows: completion x row x column

    def times(self, slopes: Floats, rows: slice = slice(None)) -> Floats:
        """Row x draw, from column x draw. The draws are shared out among the completions."""
        products = self.x[rows] @ slopes
        if self.completed is None:
            return products
        incomplete = np.flatnonzero(np.isnan(self.x[rows]).any(axis=1))
        places = np.arange(len(self.x))[rows]
        step = max(_CELLS_AT_ONCE // (COMPLETIONS * self.x.shape[1]), 1)
        for start in range(0, len(incomplete), step):
            some = incomplete[start : start + step]
            completions = self.completed(places[some])
            ends = np.arange(len(completions) + 1) * slopes.shape[1] // len(completions)
            for x, (first, last) in zip(completions, pairwise(ends), strict=True):
                products[some, first:last] = x @ slopes[:, first:last]
        return products


def warn_unless_converged(converged: bool) -> None:
    """Whoever predicts from a saved result may not have seen it fitted."""
    if not converged:
        message = "The fit has not converged, so do not rely on these predictions."
        warnings.warn(message, SamplingWarning, stacklevel=3)


def new_rows_of(design: Design, imputer: Imputer | None, data: Any, drop_missing: bool) -> NewRows:
    roles = design.dataset.roles
    extras = [name for name in (roles.exposure, roles.trials) if name]
    frame = design.new_rows(data, extras, drop_missing)
    scale, clusters = scale_of(design, frame), design.clusters_of(frame)
    warn_of(
        [
            f"This fit was saved without the intercept of each {levels.name}, so every row is "
            "predicted as in a new group. To keep them, save with --intercepts, or intercepts=True."
            for levels in design.clusters
            if levels.withheld and frame[list(levels.columns)].notna().any(axis=None)
        ]
    )
    complete = frame[design.dataset.imputed_columns].notna().to_numpy().all(axis=1)
    if imputer is None or complete.all():
        return NewRows(frame.index, design.encode(frame), scale, clusters)
    x = np.full((len(frame), len(design.names)), np.nan)
    if complete.any():
        x[complete] = design.encode(frame[complete])

    def completed(rows: Integers) -> Floats:
        copies = imputer.complete(frame.iloc[rows], COMPLETIONS)
        return design.encode(copies).reshape(COMPLETIONS, len(rows), -1)

    return NewRows(frame.index, x, scale, clusters, completed)


def predict_from_estimate(family: Family, coefficients: Floats, new: NewRows) -> pd.DataFrame:
    slopes = np.repeat(coefficients[1:, None], COMPLETIONS if new.completed else 1, axis=1)
    mean = new.scale * family.rate(coefficients[0] + new.times(slopes)).mean(axis=1)
    return pd.DataFrame({"mean": mean}, new.labels, COLUMNS, float)


def predict_from_draws(
    family: Family, posterior: Posterior, new: NewRows, level: float
) -> pd.DataFrame:
    rows, x, scale, clusters, completed = new
    intercept, slopes = (
        pooled(posterior.intercept),
        np.ascontiguousarray(pooled(posterior.slopes)),
    )
    ends, step = np.array(tails(level)), max(_VALUES_AT_ONCE // len(intercept), 1)
    new_ends, result = family.predictive(posterior.dispersions, ends), np.empty((len(x), 5))

    def fill(start: int) -> None:
        some = slice(start, start + step)
        eta = new.times(slopes, some)
        eta += intercept + shifts_of(posterior.random_intercepts, clusters, some)
        with np.errstate(over="ignore", invalid="ignore"):
            rates = family.rate(eta)
            result[some, 0] = scale[some] * rates.mean(axis=1)
        valid = np.isfinite(result[some, 0]) & (family.link != "inverse" or eta.min(axis=1) > 0)
        if not valid.all():
            raise InputError(
                f"New {rows.name or 'row'} {rows[start + valid.argmin()]} is too far from the "
                f"data: the {family.link} link gives it no valid mean."
            )
        result[some, 3:] = new_ends(eta, scale[some], rates)
        result[some, 1:3] = scale[some, None] * sorted_quantiles(rates, ends)

    # Completing rows evaluates the formula, which is not safe in several threads.
    with workers(None if len(x) > 10 * step and completed is None else 1) as each:
        list(each(fill, range(0, len(x), step)))
    known = {f"{term.name}_group": np.where(term.levels < 0, "new", "known") for term in clusters}
    return pd.DataFrame(result, rows, COLUMNS, copy=False).assign(**known)

"""Predictions for new rows, from posterior draws."""

import warnings
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import denominator_of
from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import InputError, SamplingWarning
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Rows
from priorbench.core.response import Response
from priorbench.data.dataset import warn_of
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import sorted_quantiles
from priorbench.imputation.imputer import Imputer
from priorbench.model.fitted_model import COMPLETIONS, FittedModel
from priorbench.numerics.summary import tails
from priorbench.numerics.threads import workers

COLUMNS = ["mean", "mean_lower", "mean_upper", "new_lower", "new_upper"]
_PARTS_FOR_THREADS = 10


def warn_unless_converged(converged: bool) -> None:
    """Whoever predicts from a saved result may not have seen it fitted."""
    if not converged:
        message = "The fit has not converged, so do not rely on these predictions."
        warnings.warn(message, SamplingWarning, stacklevel=3)


def new_rows_of(
    design: Design, imputer: Imputer | None, data: Any, drop_missing: bool
) -> tuple[Rows, pd.Index]:
    """With their labels."""
    roles = design.dataset.roles
    extras = roles.denominator_columns
    frame = design.new_rows(data, extras, drop_missing)
    return rows_of(design, imputer, frame), frame.index


def rows_of(design: Design, imputer: Imputer | None, frame: pd.DataFrame) -> Rows:
    """From new data that are typed already."""
    response = Response.unknown(denominator_of(design, frame))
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
        x = design.encode(frame)
        return Rows(x, response, design.clusters_of(frame, x))
    x = np.full((len(frame), len(design.names)), np.nan)
    if complete.any():
        x[complete] = design.encode(frame[complete])

    def completed(rows: Integers) -> Floats:
        copies = imputer.complete(frame.iloc[rows], COMPLETIONS)
        return design.encode(copies).reshape(COMPLETIONS, len(rows), -1)

    return Rows(x, response, design.clusters_of(frame, x), completions=completed)


def predictions(
    family: Family, fitted: Fitted, rows: Rows, labels: pd.Index, level: float
) -> pd.DataFrame:
    model = FittedModel.of(family, fitted).of_predictions
    if fitted.posterior is None:
        if rows.completions:
            model = FittedModel(family, model.posterior.chosen(np.zeros(COMPLETIONS, int)))
        mean = rows.response.denominator * model.expected_rate(rows)
        return pd.DataFrame({"mean": mean}, labels, COLUMNS, float)
    if fitted.exact is None:
        values = _from_draws(model, rows, labels, level)
    else:
        values = fitted.exact.predict(np.nan_to_num(rows.x), level)
        if rows.completions:
            incomplete = np.isnan(rows.x).any(axis=1)
            values[incomplete] = _from_draws(model, rows, labels, level)[incomplete]
    known = {f"{t.name}_group": np.where(t.levels < 0, "new", "known") for t in rows.clusters}
    return pd.DataFrame(values, labels, COLUMNS, copy=False).assign(**known)


def _from_draws(model: FittedModel, rows: Rows, labels: pd.Index, level: float) -> Floats:
    family, ends = model.family, np.array(tails(level))
    new_ends = family.predictive(model.posterior.dispersions, ends)

    def of_part(part: Rows, start: int) -> Floats:
        eta, denominator = model.linear_predictor(part), part.response.denominator
        with np.errstate(over="ignore", invalid="ignore"):
            rates = family.rate(eta)
            mean = denominator * rates.mean(axis=1)
        valid = np.isfinite(mean)
        if family.link_function.needs_positive:
            valid &= eta.min(axis=1) > 0
        if not valid.all():
            raise InputError(
                f"New {labels.name or 'row'} {labels[start + valid.argmin()]} is too far from the "
                f"data: the {family.link} link gives it no valid mean."
            )
        # The rates are sorted in place, so their quantiles come last.
        of_new = new_ends(eta, denominator, rates)
        return np.column_stack([mean, denominator[:, None] * sorted_quantiles(rates, ends), of_new])

    parts = list(model.parts(rows))
    starts = accumulate((len(part.x) for part in parts), initial=0)
    # Completing rows evaluates the formula, which is not safe in several threads.
    with workers(None if len(parts) > _PARTS_FOR_THREADS and not rows.completions else 1) as each:
        return np.vstack([np.empty((0, len(COLUMNS))), *each(of_part, parts, starts)])

"""How well a fit did. Each measure is a function of the fit and of its data."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from priorbench.assess.selection import kept_predictors
from priorbench.core.arrays import Floats
from priorbench.core.fitted import Fitted
from priorbench.data.scenarios import Replicate

# Gives the values of one or more columns.
Measure = Callable[[Fitted, Replicate], dict[str, Any]]


def prediction_error(fit: Fitted, data: Replicate) -> dict[str, float]:
    """The mean squared error of the predictive mean on the test set, and its Monte Carlo error."""
    design = data.test_factor[:, :-1]
    errors = design @ fit.coefficients - data.test_factor[:, -1]
    # The delta method: PMSE is smooth in the posterior mean.
    gradient, parts = 2 * errors @ design, []
    if fit.posterior and not fit.exact:
        from priorbench.numerics.diagnostics import mean_error

        parts.append(mean_error(np.tensordot(gradient, fit.posterior["coefficients"], 1)[None])[0])
    if fit.wobble is not None:
        parts.extend(gradient @ fit.wobble)
    return {"pmse": float(errors @ errors), "pmse_mcse": math.hypot(*parts)}


def coefficient_error(fit: Fitted, data: Replicate) -> dict[str, float]:
    return {"coefficient_error": float(np.mean((fit.coefficients[1:] - data.beta) ** 2))}


def selection_counts(fit: Fitted, data: Replicate) -> dict[str, list[int]]:
    """For a posterior, under each of the rules; else, of the slopes that are not zero."""
    kept = fit.coefficients[None, 1:] != 0
    if fit.posterior:
        kept = kept_predictors(fit.posterior.pooled("slopes"))
    return {
        "kept_signals": kept[:, data.beta != 0].sum(axis=1).tolist(),
        "kept_zeros": kept[:, data.beta == 0].sum(axis=1).tolist(),
    }


def slope_intervals(fit: Fitted, data: Replicate) -> dict[str, float]:
    spread = fit.posterior.pooled("coefficients") if fit.posterior else fit.resampled
    return {} if spread is None else intervals(spread[1:], data.beta)


def intervals(draws: Floats, beta: Floats) -> dict[str, float]:
    """Of the slopes' central 95% intervals: the share that hold the truth, and the mean width."""
    # Weibull's quantiles leave the right share outside on average, even with few resamples.
    lower, upper = np.quantile(np.sort(draws), [0.025, 0.975], axis=1, method="weibull")
    return {
        "coverage": float(np.mean((lower <= beta) & (beta <= upper))),
        "width": float(np.mean(upper - lower)),
    }


MEASURES: list[Measure] = [prediction_error, coefficient_error, selection_counts, slope_intervals]

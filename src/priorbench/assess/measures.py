"""How well an estimate did. Each measure is a function of the estimate and the truth."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.data.scenarios import Replicate
from priorbench.methods.estimate import Estimate
from priorbench.numerics.diagnostics import mean_error

LEVELS = np.arange(1, 10) / 10
# What a fit's counts of kept predictors refer to, in order, when it has a posterior.
RULES = [(rule, level) for rule in ("interval", "neighbourhood") for level in LEVELS.tolist()]


def measure(estimate: Estimate, data: Replicate, beta: Floats) -> dict[str, Any]:
    slopes, spread = estimate.coefficients[1:], estimate.resampled
    kept = slopes[None] != 0
    if estimate.posterior is not None:
        draws = estimate.posterior.draws[:-1]
        spread = draws.reshape(len(draws), -1)
        kept = kept_predictors(spread[1:])
    found = prediction_error(estimate, data) | {
        "coefficient_error": float(np.mean((slopes - beta) ** 2)),
        "kept_signals": kept[:, beta != 0].sum(axis=1).tolist(),
        "kept_zeros": kept[:, beta == 0].sum(axis=1).tolist(),
    }
    return found if spread is None else found | intervals(spread[1:], beta)


def prediction_error(estimate: Estimate, data: Replicate) -> dict[str, float]:
    """The mean squared error of the predictive mean on the test set, and its Monte Carlo error."""
    design = data.test_factor[:, :-1]
    errors = design @ estimate.coefficients - data.test_factor[:, -1]
    # The delta method: PMSE is smooth in the posterior mean.
    gradient, parts = 2 * errors @ design, []
    if estimate.posterior is not None:
        parts.append(mean_error(np.tensordot(gradient, estimate.posterior.draws[:-1], 1)[None])[0])
    if estimate.wobble is not None:
        parts.extend(gradient @ estimate.wobble)
    return {"pmse": float(errors @ errors), "pmse_mcse": math.hypot(*parts)}


def intervals(draws: Floats, beta: Floats) -> dict[str, float]:
    """Of the slopes' central 95% intervals: the share that hold the truth, and the mean width."""
    # Weibull's quantiles leave the right share outside on average, even with few resamples.
    lower, upper = np.quantile(np.sort(draws), [0.025, 0.975], axis=1, method="weibull")
    return {
        "coverage": float(np.mean((lower <= beta) & (beta <= upper))),
        "width": float(np.mean(upper - lower)),
    }


def kept_predictors(draws: Floats) -> Flags:
    """One row for each of RULES."""
    tail = np.minimum((draws <= 0).mean(axis=1), (draws >= 0).mean(axis=1))
    near_zero = (np.abs(draws) <= draws.std(axis=1, ddof=1, keepdims=True)).mean(axis=1)
    return np.vstack([tail < (1 - LEVELS[:, None]) / 2, near_zero <= LEVELS[:, None]])

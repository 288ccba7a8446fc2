"""Measures of held-out predictions, each with its standard error."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from priorbench.assess.held_out import HeldOut, skill
from priorbench.core.arrays import Floats, Integers
from priorbench.families.parts.family import Family

_LEAST_CHANCE = 1e-12
# Beyond this error, a calibration slope's interval cannot tell perfect predictions from useless.
_MOST_SLOPE_ERROR = 0.5


def mean_and_error(values: Floats, weights: Floats) -> tuple[float, float]:
    mean, count = float(np.average(values, weights=weights)), weights.sum()
    return mean, float(np.sqrt(weights @ (values - mean) ** 2 / (count * max(count - 1, 1))))


class _Overlap(NamedTuple):
    """The variance that an error over independent rows leaves out.

    Each row helps to predict the others, and they help to predict it. For predictions Hy, that adds
    σ⁴ tr(H²) to the variance of the sum of residuals times predictions, and so doubles it if there
    is no signal.
    """

    share: float  # of the predictions' variance, that which is due to the training rows' noise
    error: float  # what it adds, in quadrature, to the standard error of a mean log score


def _overlap(held: HeldOut) -> _Overlap:
    """The fit's optimism estimates tr H (Efron 2004). The predictions' variance, over their
    apparent covariance with y, is the factor by which H shrinks. The product is about tr(H²)."""
    y, scale, weights, shifts = held.y, held.scale, held.weights, held.rate - held.null_rate
    count, unit = weights.sum(), np.abs(y).max() or 1.0
    gaps = y - scale * (weights @ y) / (weights @ scale)
    total, explained, residual = (
        weights @ (part / unit) ** 2 for part in (gaps, scale * shifts, y - scale * held.rate)
    )
    if not min(total, explained, residual) > 0:
        return _Overlap(0.0, 1 / count)
    apparent = np.average(held.apparent_skill, weights=weights)
    optimism = max(apparent - skill(y, scale, weights, shifts), 0.0)
    share = optimism / max(apparent, explained / total)
    # The intercept adds 1 to the trace.
    trace = 1 + count * min(share * explained / residual, 1.0)
    return _Overlap(float(share), float(np.sqrt(trace) / count))


def measures(family: Family, held: HeldOut) -> pd.DataFrame:
    overlap, (log_score, error) = _overlap(held), mean_and_error(held.log_score, held.weights)
    found = {"log_score": (log_score, math.hypot(error, overlap.error))}
    of_family = _of_events if family.scale_role == "trials" else _of_amounts
    found |= of_family(held, overlap)
    return pd.DataFrame.from_dict(found, "index", columns=["estimate", "se"])


def _of_amounts(held: HeldOut, overlap: _Overlap) -> dict[str, tuple[float, float]]:
    weights, unit = held.weights, np.ptp(held.y) or 1.0
    errors = ((held.y - held.scale * held.rate) / unit) ** 2
    spreads = ((held.y - held.scale * (weights @ held.y) / (weights @ held.scale)) / unit) ** 2
    (mse, error), variance = mean_and_error(errors, weights), np.average(spreads, weights=weights)
    of_ratio = mean_and_error((errors - mse / variance * spreads) / variance, weights)[1]
    # A normal log score is minus the squared error over twice the variance.
    added = 2 * mse * overlap.error
    return {
        "rmse": (unit * mse**0.5, unit * np.hypot(error, added) / (2 * mse**0.5)),
        "r2": (1 - mse / variance, math.hypot(of_ratio, added / variance)),
    }


def as_trials(held: HeldOut) -> tuple[Any, ...]:
    """Outcomes of 0 and 1, their weights, predicted chances, log odds to rank, and patterns.

    Leaving out an event lowers the intercept, so weak predictions would rank the rows backwards.
    The log odds have that shift taken out.
    """
    weights = np.concatenate([held.scale - held.y, held.y]) * np.tile(held.weights, 2)
    chance, null = (
        np.tile(v, 2).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE) for v in (held.rate, held.null_rate)
    )
    y, seen = np.repeat([0.0, 1.0], len(held.y)), weights > 0
    odds = logit(chance) - logit(null) + logit(np.average(y, weights=weights))
    return (
        y[seen],
        weights[seen],
        chance[seen],
        odds[seen].round(12),
        np.tile(held.pattern, 2)[seen],
    )


def _of_events(held: HeldOut, overlap: _Overlap) -> dict[str, tuple[float, float]]:
    y, weights, chance, odds, pattern = as_trials(held)
    auc, auc_error = _auc(y, weights, odds, pattern)
    brier, brier_error = mean_and_error((y - chance) ** 2, weights)
    slope, slope_error = _calibration_slope(y, weights, odds)
    widening = math.sqrt(1 + overlap.share)
    if not widening * slope_error <= _MOST_SLOPE_ERROR:
        slope = slope_error = math.nan
    # The overlap is among rows, and a row may hold many trials.
    added = 2 * brier * overlap.error * held.weights.sum() / weights.sum()
    return {
        "auc": (auc, min(widening * auc_error, 0.5)),
        "brier": (brier, math.hypot(brier_error, added)),
        "calibration_slope": (slope, widening * slope_error),
    }


def _auc(y: Floats, weights: Floats, odds: Floats, pattern: Integers) -> tuple[float, float]:
    """With the standard error of DeLong et al. (1988).

    Rows with the same predictors are tied. What parts them is only which of them was left out.
    """
    rank, group = (np.unique(values, return_inverse=True)[1] for values in (odds, pattern))
    within = np.unique(group * len(y) + rank, return_inverse=True)[1]
    shares = []
    for side in (0, 1):
        rivals, own = weights * (y != side), y == side
        beaten = (
            weight_below(rank, rivals) - weight_below(within, rivals) + weight_below(group, rivals)
        )
        shares.append(mean_and_error(beaten[own] / rivals.sum(), weights[own]))
    return shares[1][0], float(np.hypot(shares[0][1], shares[1][1]))


def weight_below(rank: Integers, weights: Floats) -> Floats:
    """The weight of lower ranks, and half that of the same."""
    totals = np.bincount(rank, weights)
    return np.asarray((np.cumsum(totals) - totals / 2)[rank])


def _calibration_slope(y: Floats, weights: Floats, odds: Floats) -> tuple[float, float]:
    """By logistic regression. There is none if the log odds separate the outcomes."""
    events, others = odds[y == 1], odds[y == 0]
    if events.min() >= others.max() or events.max() <= others.min():
        return np.nan, np.nan
    design = np.column_stack([np.ones(len(y)), odds - np.average(odds, weights=weights)])
    beta = np.array([logit(np.average(y, weights=weights)), 0.0])
    for _ in range(50):
        chance = expit(design @ beta)
        covariance = np.linalg.pinv(design.T * (weights * chance * (1 - chance)) @ design)
        beta += (step := covariance @ (weights * (y - chance) @ design))
        if np.abs(design @ step).max() < 1e-6:
            return float(beta[1]), float(np.sqrt(covariance[1, 1]))
    return np.nan, np.nan

"""Measures of held-out predictions, each with its standard error over the rows."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from priorbench.assess.held_out import HeldOut
from priorbench.core.arrays import Floats, Integers
from priorbench.families.parts.family import Family

_LEAST_CHANCE = 1e-12


def mean_and_error(values: Floats, weights: Floats) -> tuple[float, float]:
    mean, count = float(np.average(values, weights=weights)), weights.sum()
    return mean, float(np.sqrt(weights @ (values - mean) ** 2 / (count * max(count - 1, 1))))


def measures(family: Family, held: HeldOut) -> pd.DataFrame:
    found = {"log_score": mean_and_error(held.log_score, held.weights)}
    found |= _of_events(held) if family.scale_role == "trials" else _of_amounts(held)
    return pd.DataFrame.from_dict(found, "index", columns=["estimate", "se"])


def _of_amounts(held: HeldOut) -> dict[str, tuple[float, float]]:
    weights, unit = held.weights, np.ptp(held.y) or 1.0
    errors = ((held.y - held.scale * held.rate) / unit) ** 2
    spreads = ((held.y - held.scale * (weights @ held.y) / (weights @ held.scale)) / unit) ** 2
    (mse, error), variance = mean_and_error(errors, weights), np.average(spreads, weights=weights)
    of_ratio = mean_and_error((errors - mse / variance * spreads) / variance, weights)[1]
    rmse = unit * mse**0.5, unit * error / (2 * mse**0.5)
    return {"rmse": rmse, "r2": (1 - mse / variance, of_ratio)}


def as_trials(held: HeldOut) -> tuple[Floats, ...]:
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


def _of_events(held: HeldOut) -> dict[str, tuple[float, float]]:
    y, weights, chance, odds, pattern = as_trials(held)
    return {
        "auc": _auc(y, weights, odds, pattern),
        "brier": mean_and_error((y - chance) ** 2, weights),
        "calibration_slope": _calibration_slope(y, weights, odds),
    }


def _auc(y: Floats, weights: Floats, odds: Floats, pattern: Floats) -> tuple[float, float]:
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

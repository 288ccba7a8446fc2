"""Scores of predictions, each with its standard error over the rows. A weight is a frequency."""

import math

import numpy as np

from priorbench.core.arrays import Floats, Integers


def mean_and_error(values: Floats, weights: Floats) -> tuple[float, float]:
    mean, count = float(np.average(values, weights=weights)), weights.sum()
    return mean, float(np.sqrt(weights @ (values - mean) ** 2 / (count * max(count - 1, 1))))


def squared_error(y: Floats, predicted: Floats, weights: Floats) -> tuple[float, float]:
    """For a binary response and its predicted chance, this is the Brier score."""
    return mean_and_error((y - predicted) ** 2, weights)


def r_squared(
    y: Floats, predicted: Floats, baseline: Floats | float, weights: Floats
) -> tuple[float, float]:
    """One minus the squared error over that of predicting the baseline."""
    errors, spreads = (y - predicted) ** 2, (y - baseline) ** 2
    variance = np.average(spreads, weights=weights)
    if not variance:
        return math.nan, math.nan
    ratio = float(np.average(errors, weights=weights) / variance)
    return 1 - ratio, mean_and_error((errors - ratio * spreads) / variance, weights)[1]


def auc(y: Floats, odds: Floats, weights: Floats, pattern: Integers) -> tuple[float, float]:
    """With the standard error of DeLong et al. (1988).

    Rows of one `pattern` count as tied.
    """
    if y.min() == y.max():
        return math.nan, math.nan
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


def auc_within(y: Floats, odds: Floats, weights: Floats, group: Integers) -> tuple[float, float]:
    """Over the pairs of an event and a non-event that are in one group."""
    rank, group = (np.unique(values, return_inverse=True)[1] for values in (odds, group))
    within = np.unique(group * len(y) + rank, return_inverse=True)[1]
    pairs, ordered = np.zeros((2, len(y)))  # that each row is in; those with the event ahead
    for side in (0, 1):
        rivals, own = weights * (y != side), y == side
        in_group = np.bincount(group, rivals)[group]
        beaten = weight_below(within, rivals) - weight_below(group, rivals) + in_group / 2
        pairs[own], ordered[own] = in_group[own], (beaten if side else in_group - beaten)[own]
    if not (total := weights @ pairs):
        return math.nan, math.nan
    found = float(weights @ ordered / total)
    return found, float(2 * np.sqrt(weights @ (ordered - found * pairs) ** 2) / total)


def r_squared_within(
    y: Floats, predicted: Floats, weights: Floats, group: Integers
) -> tuple[float, float]:
    """Of the departures from each group's mean."""
    group = np.unique(group, return_inverse=True)[1]
    y, predicted = (
        values - (np.bincount(group, weights * values) / np.bincount(group, weights))[group]
        for values in (y, predicted)
    )
    return r_squared(y, predicted, 0.0, weights)


def weight_below(rank: Integers, weights: Floats) -> Floats:
    """The weight of lower ranks, and half that of the same."""
    totals = np.bincount(rank, weights)
    return np.asarray((np.cumsum(totals) - totals / 2)[rank])

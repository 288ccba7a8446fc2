"""Harrell's C: of the pairs in which one row is known to have had its event first, the share in
which that row has the higher score."""

import math

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.response import Response
from priorbench.numerics.jit import entry_point, kernel


@kernel
def _sum_below(tree: Floats, rank: int) -> float:
    total = 0.0
    while rank > 0:
        total, rank = total + tree[rank], rank & (rank - 1)
    return total


@entry_point
def _count_earlier(
    groups: Integers, steps: Integers, ranks: Integers, weights: Floats, found: Floats
) -> None:
    """For rows in the order of their groups and then steps: the weight at earlier steps in a row's
    group, and of that, the part with lower ranks plus half that with the same. Ranks rise from one
    group to the next. The sums are kept in a Fenwick tree."""
    tree, entered, total, of_other_groups = np.zeros(len(ranks) + 1), 0, 0.0, 0.0
    for i in range(len(ranks)):
        while entered < i and (groups[entered] < groups[i] or steps[entered] < steps[i]):
            place = ranks[entered] + 1
            while place < len(tree):
                tree[place] += weights[entered]
                place += place & -place
            total, entered = total + weights[entered], entered + 1
        if i and groups[i] != groups[i - 1]:
            of_other_groups = total
        lower = 0.5 * (_sum_below(tree, ranks[i]) + _sum_below(tree, ranks[i] + 1))
        found[0, i], found[1, i] = total - of_other_groups, lower - of_other_groups


def _earlier(groups: Integers, steps: Integers, scores: Floats, weights: Floats) -> Floats:
    ranks = _ranks(groups * len(scores) + _ranks(scores))
    order, found = np.lexsort([steps, groups]), np.empty((2, len(scores)))
    _count_earlier(groups[order], steps[order], ranks[order], weights[order], found)
    return found[:, np.argsort(order)]


def _ranks(values: Floats | Integers) -> Integers:
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


def _pairs(response: Response, scores: Floats, weights: Floats, groups: Integers) -> Floats:
    """For each row: the weight of its pairs within its group, and of those that are in order."""
    events, groups = response.values, _ranks(groups)
    # A row that is censored at the time of an event outlived it.
    steps = 2 * _ranks(response.denominator) + (events == 0)
    as_first = events * _earlier(groups, -steps, scores, weights)
    return np.asarray(as_first + _earlier(groups, steps, -scores, weights * events))


def concordance(
    response: Response,
    scores: Floats,
    weights: Floats,
    within: Integers | None = None,
    tied: Integers | None = None,
) -> tuple[float, float]:
    """With its standard error, from each row's influence. Only pairs `within` a group count. Rows
    with equal entries in `tied` count as having equal scores."""
    groups = np.zeros(len(scores), np.int64) if within is None else within
    pairs, ordered = _pairs(response, scores, weights, groups)
    if tied is not None:
        of_ties, ordered_ties = _pairs(response, scores, weights, tied)
        ordered += of_ties / 2 - ordered_ties
    if not (total := weights @ pairs):
        return math.nan, math.nan
    found = float(weights @ ordered / total)
    return found, float(2 * np.sqrt(weights @ (ordered - found * pairs) ** 2) / total)

"""Whether groups that share a slope in the model have slopes of their own in the data."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from priorbench.core.arrays import Floats, Integers

_FALSE_ALARM = 0.002  # for all the columns together
# Of the scores' variance, over what noise would give. The variance of the mean slope grows at least
# as much, and with very many groups any excess is significant.
_LEAST_RATIO = 1.1


def varying_columns(
    residuals: pd.DataFrame, counts: Floats, levels: Integers, columns: Mapping[str, Floats]
) -> list[str]:
    """The clearest first. The residuals are those of `criteria.residual_table`."""
    with np.errstate(all="ignore"):
        steps = np.nan_to_num(residuals["working"].to_numpy(), posinf=0.0, neginf=0.0)
        scores = np.nan_to_num(residuals["pearson"].to_numpy() ** 2 / steps, posinf=0.0, neginf=0.0)
    tests = {name: _score_test(x, scores, counts, levels) for name, x in columns.items()}
    clear = [
        name
        for name, (ratio, chance) in tests.items()
        if ratio > _LEAST_RATIO and chance < _FALSE_ALARM / len(columns)
    ]
    return sorted(clear, key=lambda name: tests[name][1])


def _score_test(x: Floats, scores: Floats, counts: Floats, levels: Integers) -> tuple[float, float]:
    """The sum of squares of the groups' scores for the slope, over its mean under one slope; and
    the chance of a ratio as large. That mean and its variance come from the rows' own residuals, so
    unequal spread and outliers raise no alarm."""

    def totals(values: Floats) -> Floats:
        return np.asarray(np.bincount(levels, counts * values), float)

    sizes = totals(np.ones(len(x)))
    x, scores = (own / (np.abs(own).max() or 1.0) for own in (x - x[0], scores))
    x, scores = (own - (totals(own) / sizes)[levels] for own in (x, scores))
    if not (spread := totals(x**2).sum()):
        return 0.0, 1.0
    parts = x * (scores - x * totals(x * scores).sum() / spread)
    # Centring takes one row's worth of noise out of each group.
    noises = parts**2 * (sizes / np.maximum(sizes - 1, 1))[levels]
    expected = totals(noises)
    variance = 2 * np.sum(expected**2 - totals(noises**2))
    if not variance > 0:
        return 0.0, 1.0
    ratio = float(np.sum(totals(parts) ** 2) / expected.sum())
    degrees = 2 * expected.sum() ** 2 / variance  # of the χ² with those two moments
    return ratio, float(chdtrc(degrees, ratio * degrees))

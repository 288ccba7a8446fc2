"""Whether a fit's residuals bend with a column."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from priorbench.core.arrays import Floats
from priorbench.numerics.curves import BENDS, Bends

_FALSE_ALARM = 0.001  # for all the columns together
_LEAST_SHARE = 0.01  # of the residuals' variance, as with very many rows any bend is significant


def bending_columns(columns: Mapping[str, Floats], residuals: Floats, weights: Floats) -> list[str]:
    """The clearest first. It is a score test of the bends of s(x), whose variance is taken from the
    residuals themselves, so that unequal spread and outliers raise no alarm."""
    if not (np.isfinite(residuals).all() and np.ptp(residuals)):
        return []
    residuals = residuals / np.abs(residuals).max()
    residuals = residuals - np.average(residuals, weights=weights)
    chances = {}
    for name, x in columns.items():
        bends = Bends.learn(x).at(x)
        # Under weights, they are no longer orthogonal to the line.
        line, roots = (
            np.column_stack([np.ones(len(x)), (x - x.min()) / np.ptp(x)]),
            np.sqrt(weights)[:, None],
        )
        bends = bends - line @ np.linalg.lstsq(roots * line, roots * bends, rcond=None)[0]
        score = (weights * residuals) @ bends
        statistic, explained = (
            score @ np.linalg.pinv(bends.T * each @ bends) @ score
            for each in (weights * residuals**2, weights)
        )
        if explained > _LEAST_SHARE * (weights @ residuals**2):
            chances[name] = chdtrc(BENDS, statistic)
    clear = [name for name in chances if chances[name] < _FALSE_ALARM / len(columns)]
    return sorted(clear, key=chances.__getitem__)

"""Whether a fit's residuals bend with a column."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from priorbench.core.arrays import Floats
from priorbench.numerics.curves import BENDS, spline_basis

_FALSE_ALARM = 0.001  # for all the columns together
_LEAST_SHARE = 0.01  # of the residuals' variance, as with very many rows any bend is significant
_NOTHING = 1e-10  # of the largest singular value, as ties may leave a bend no room


def bending_columns(columns: Mapping[str, Floats], residuals: Floats, weights: Floats) -> list[str]:
    """The clearest first. It is a score test of the bends of s(x), whose variance is taken from the
    residuals themselves, so that unequal spread and outliers raise no alarm."""
    if not (np.isfinite(residuals).all() and np.ptp(residuals)):
        return []
    residuals = residuals / np.abs(residuals).max()
    residuals = residuals - np.average(residuals, weights=weights)
    chances, roots = {}, np.sqrt(weights)
    for name, x in columns.items():
        line, bends = np.split(roots[:, None] * spline_basis(x), [2], axis=1)
        bends = bends - _projection(bends, line)
        explained = np.sum(_projection(roots * residuals, bends) ** 2)
        if explained > _LEAST_SHARE * (weights @ residuals**2):
            # Regressing ones on the rows' scores gives the statistic.
            statistic = np.sum(_projection(roots, residuals[:, None] * bends) ** 2)
            chances[name] = chdtrc(BENDS, statistic)
    clear = [name for name in chances if chances[name] < _FALSE_ALARM / len(columns)]
    return sorted(clear, key=chances.__getitem__)


def _projection(values: Floats, columns: Floats) -> Floats:
    return np.asarray(columns @ np.linalg.lstsq(columns, values, rcond=_NOTHING)[0])

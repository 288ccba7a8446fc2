"""Forward selection, and least squares."""

from collections.abc import Sequence

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.scaling import centre_and_spread

_DEPENDENT = 1e-20  # a column's squared norm outside the model, over its own


def least_squares(x: Floats, y: Floats, columns: Sequence[int]) -> Floats:
    """The intercept and every slope, with 0 outside these columns."""
    centre, slopes = x.mean(axis=0), np.zeros(x.shape[1])
    slopes[list(columns)] = np.linalg.lstsq((x - centre)[:, list(columns)], y - y.mean())[0]
    return np.append(y.mean() - centre @ slopes, slopes)


def forward_path(x: Floats, y: Floats, most: int) -> tuple[list[int], Floats]:
    """The order in which columns enter, and the residual sums of squares from the null model on."""
    rest, residuals = x - x.mean(axis=0), y - y.mean()
    negligible = _DEPENDENT * (rest**2).sum(axis=0)
    order, sums = [], [residuals @ residuals]
    for _ in range(most):
        norms = (rest**2).sum(axis=0)
        free = np.flatnonzero(norms > negligible)
        if not len(free):
            break
        best = int(free[np.argmax((residuals @ rest[:, free]) ** 2 / norms[free])])
        direction = rest[:, best] / np.sqrt(norms[best])
        residuals = residuals - direction * (direction @ residuals)
        rest = rest - np.outer(direction, direction @ rest)
        order.append(best)
        sums.append(residuals @ residuals)
    return order, np.array(sums)


def select_forward(x: Floats, y: Floats, criterion: str) -> list[int]:
    """The best model on the path, which stops at n/2 columns: past that the criteria break down."""
    n, p = x.shape
    order, sums = forward_path(x, y, min(p, n // 2))
    sizes = np.arange(len(sums))
    if criterion == "bic":
        scores = n * np.log(sums / n) + sizes * np.log(n)
    elif criterion == "adjusted_r2":
        scores = sums / (n - sizes - 1)
    else:
        full = least_squares(x, y, range(p))
        degrees = n - 1 - np.linalg.matrix_rank(centre_and_spread(x)[0])
        scores = sums / (np.sum((y - full[0] - x @ full[1:]) ** 2) / degrees) + 2 * sizes
    return order[: scores.argmin()]

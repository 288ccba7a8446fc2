"""Paths that select columns and refit them by least squares, on the terms of `paths`."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.penalised.forward import forward_path
from priorbench.inference.penalised.paths import Lasso

_BLENDS = np.linspace(1, 0, 10)
_JITTER = 1e-11  # on the diagonal, so that dependent columns leave a pivot


class RelaxedLasso:
    """The form of Hastie, Tibshirani and Tibshirani (2020). A point of the grid is a penalty and
    the lasso's share in its blend with least squares."""

    def grid(self, x: Floats, y: Floats) -> Floats:
        return np.array([(size, share) for size in Lasso().grid(x, y) for share in _BLENDS])

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        negated, places = np.unique(-penalties[:, 0], return_inverse=True)
        shrunk = Lasso().path(x, y, -negated)
        used = np.flatnonzero(shrunk.any(axis=1))
        gram, pulls, free = x[:, used].T @ x[:, used], y @ x[:, used], np.zeros_like(shrunk)
        gram += _JITTER * np.diag(gram.diagonal())
        for point, kept in enumerate(shrunk[used].T != 0):
            free[used[kept], point] = np.linalg.solve(gram[kept][:, kept], pulls[kept])
        return np.asarray(free[:, places] + penalties[:, 1] * (shrunk - free)[:, places])


class Steps:
    """Forward selection. A point of the grid is a number of steps."""

    def grid(self, x: Floats, y: Floats) -> Floats:
        return np.arange(min(x.shape[1], len(y) // 2) + 1.0)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        order, _ = forward_path(x, y, int(penalties.max()))
        basis, triangle = np.linalg.qr(x[:, order])
        slopes = np.zeros((x.shape[1], len(order) + 1))
        slopes[order, 1:] = np.cumsum(np.linalg.inv(triangle) * (y @ basis), axis=1)
        return slopes[:, np.minimum(penalties.astype(int), len(order))]

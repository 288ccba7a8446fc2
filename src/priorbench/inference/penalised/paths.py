"""Penalised least squares along a falling grid of penalties, by scikit-learn and skglm.

The data are centred and y has unit variance. The loss is |y - Xβ|² / 2n.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from sklearn.linear_model import enet_path, lars_path, ridge_regression

from priorbench.core.arrays import Floats

_POINTS = 50
_DEPTH = 1e-3  # the grid's least penalty, over the one that sets every slope to 0
_TOLERANCE = 1e-5


class Penalty(Protocol):
    def grid(self, x: Floats, y: Floats) -> Floats: ...

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        """The slopes, with one column for each penalty."""


class Ridge:
    def grid(self, x: Floats, y: Floats) -> Floats:
        return np.mean(x**2) * np.geomspace(1e3, 1e-4, 2 * _POINTS)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        copies = np.repeat(y[:, None], len(penalties), axis=1)
        slopes = ridge_regression(x, copies, len(y) * penalties, solver="svd", check_input=False)
        return np.reshape(slopes, (len(penalties), -1)).T


class ElasticNet:
    """The penalty is mixing·|β| + (1 - mixing)·β²/2, so a mixing of 1 is the lasso."""

    def __init__(self, mixing: float) -> None:
        self.mixing = mixing

    def grid(self, x: Floats, y: Floats) -> Floats:
        return np.abs(y @ x).max() / (len(y) * self.mixing) * np.geomspace(1, _DEPTH, _POINTS)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        tall = len(y) > x.shape[1]
        _, slopes, _ = enet_path(
            np.asfortranarray(x),
            y,
            l1_ratio=self.mixing,
            alphas=penalties,
            precompute=x.T @ x if tall else False,
            Xy=y @ x if tall else None,
            check_input=False,
            tol=_TOLERANCE,
            max_iter=100_000,
        )
        return np.asarray(slopes)


class Lasso(ElasticNet):
    """By least-angle regression, which is exact. Coordinate descent crawls on collinear columns."""

    def __init__(self) -> None:
        super().__init__(1.0)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        knots, _, slopes = lars_path(
            x, y, Gram="auto", method="lasso", alpha_min=penalties[-1], max_iter=100_000
        )
        return np.array([np.interp(-penalties, -knots, row) for row in slopes])


class GroupLasso:
    """The penalty is the sum of √(group size)·|β_g| (Yuan and Lin 2006)."""

    def __init__(self, labels: Sequence[object]) -> None:
        from skglm.utils.data import grp_converter

        self.members = [
            [j for j, own in enumerate(labels) if own == label] for label in dict.fromkeys(labels)
        ]
        self.weights = np.sqrt([len(columns) for columns in self.members])
        self.indices, self.pointers = grp_converter(self.members, len(labels))

    def grid(self, x: Floats, y: Floats) -> Floats:
        norms = [np.linalg.norm(y @ x[:, columns]) for columns in self.members]
        return np.max(norms / self.weights) / len(y) * np.geomspace(1, _DEPTH, _POINTS // 2)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        from skglm.datafits import QuadraticGroup
        from skglm.penalties import WeightedGroupL2
        from skglm.solvers import GroupBCD
        from skglm.utils.jit_compilation import compiled_clone

        # The solver's public method would compile and check these two again for every penalty.
        loss = compiled_clone(QuadraticGroup(self.pointers, self.indices))
        penalty = compiled_clone(WeightedGroupL2(1.0, self.weights, self.pointers, self.indices))
        solver, x = GroupBCD(tol=10 * _TOLERANCE), np.asfortranarray(x)
        slopes, found = np.zeros(x.shape[1]), []
        for penalty.alpha in penalties:
            slopes = solver._solve(x, y, loss, penalty, slopes.copy(), x @ slopes)[0]
            found.append(slopes)
        return np.column_stack(found)

"""Penalised least squares along a falling grid of penalties.

The data are centred and y has unit variance. The loss is |y - Xβ|² / 2n.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.penalised import active_set, block_descent

_POINTS = 50
_DEPTH = 1e-3  # the grid's least penalty, over the one that sets every slope to 0


class Penalty(Protocol):
    def grid(self, x: Floats, y: Floats) -> Floats: ...

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        """The slopes, with one column for each penalty."""


class Shrinking:
    """A penalty that biases the slopes. Its grid is geometric, and can be carried on towards 0."""

    @staticmethod
    def extended(grid: Floats) -> Floats:
        return np.append(grid, grid[-1] * (grid[-1] / grid[-2]) ** np.arange(1, _POINTS // 2))


class Ridge(Shrinking):
    def grid(self, x: Floats, y: Floats) -> Floats:
        return np.mean(x**2) * np.geomspace(1e3, 1e-4, 2 * _POINTS)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        tall = len(y) > x.shape[1]
        products, target = (x.T @ x, y @ x) if tall else (x @ x.T, y)
        if len(penalties) == 1:  # as in each step of a generalised linear fit
            products[np.diag_indices_from(products)] += len(y) * penalties[0]
            solved = np.linalg.solve(products, target[:, None])
        else:
            squares, basis = np.linalg.eigh(products)
            solved = basis @ ((target @ basis)[:, None] / np.add.outer(squares, len(y) * penalties))
        return np.asarray(solved if tall else x.T @ solved)


class ElasticNet(Shrinking):
    """The penalty is mixing·|β| + (1 - mixing)·β²/2, so a mixing of 1 is the lasso."""

    def __init__(self, mixing: float) -> None:
        self.mixing = mixing

    def grid(self, x: Floats, y: Floats) -> Floats:
        return np.abs(y @ x).max() / (len(y) * self.mixing) * np.geomspace(1, _DEPTH, _POINTS)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        both = np.outer([self.mixing, 1 - self.mixing], len(y) * penalties)
        return active_set.solve_path(np.ascontiguousarray(x.T), y, *both).T


class Lasso(ElasticNet):
    def __init__(self) -> None:
        super().__init__(1.0)


class GroupLasso(Shrinking):
    """The penalty is the sum of √(group size)·|β_g| (Yuan and Lin 2006)."""

    def __init__(self, labels: Sequence[object]) -> None:
        self.members = [
            [j for j, own in enumerate(labels) if own == label] for label in dict.fromkeys(labels)
        ]
        self.weights = np.sqrt([len(columns) for columns in self.members])

    def grid(self, x: Floats, y: Floats) -> Floats:
        norms = [np.linalg.norm(y @ x[:, columns]) for columns in self.members]
        return np.max(norms / self.weights) / len(y) * np.geomspace(1, _DEPTH, _POINTS // 2)

    def path(self, x: Floats, y: Floats, penalties: Floats) -> Floats:
        rotations = [np.linalg.svd(x[:, own], full_matrices=False)[2] for own in self.members]
        pairs = list(zip(rotations, self.members, strict=True))
        columns = np.vstack([rotation @ x[:, own].T for rotation, own in pairs])
        starts = np.cumsum([0, *map(len, rotations)])
        each = np.outer(len(y) * penalties, self.weights)
        rotated = np.split(block_descent.solve_path(columns, y, starts, each).T, starts[1:-1])
        slopes = np.empty((x.shape[1], len(penalties)))
        for (rotation, own), part in zip(pairs, rotated, strict=True):
            slopes[own] = rotation.T @ part
        return slopes

"""The bends of a curve: natural cubic splines that are orthogonal to the straight line."""

import math
from dataclasses import dataclass, replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.scaling import multiple, round_step

FEWEST_VALUES = 8  # distinct ones, for a column to get a curve unasked
# docs/curves.md says how these were chosen.
KNOTS = (0.05, 0.23, 0.41, 0.59, 0.77, 0.95)  # as quantiles
BEND_WEIGHTS = (0.5, 0.35, 0.25, 0.2)  # each bend's prior sd, over that of a line
BENDS = len(KNOTS) - 2  # at most
_GRID = 200  # points at which roughness is measured
_NOTHING = 1e-10


@dataclass(frozen=True)
class Bends:
    """On the rows that they were learnt from, they have mean 0 and sd 1 and are uncorrelated. The
    smoothest comes first, so that neither the origin nor the direction of x changes them.

    Every number here is rounded or is a mean, so none is one person's value.
    """

    knots: Floats
    bounds: Floats  # beyond these, they stay as they are there
    weights: Floats  # of 1, the line and the splines, for each bend

    @classmethod
    def learn(cls, x: Floats) -> "Bends":
        """`x` must have at least as many distinct values as there are knots."""
        knots = _knots(x)
        step = round_step((x.max() - x.min()) / 20)
        bounds = multiple(x.min(), step, math.floor), multiple(x.max(), step, math.ceil)
        basis = _basis(x, knots)
        line, splines = basis[:, :2], basis[:, 2:]
        on_line = np.linalg.lstsq(line, splines, rcond=None)[0]
        _, sizes, axes = np.linalg.svd(splines - line @ on_line, full_matrices=False)
        # With ties, the rows may leave a bend no room.
        has_room = sizes > _NOTHING * sizes[0]
        whitening = axes[has_room].T / sizes[has_room] * math.sqrt(len(x) - 1)
        grid = np.linspace(knots[0], knots[-1], _GRID)
        on_grid = _basis(grid, knots) @ np.vstack([-on_line, np.eye(BENDS)])
        whitening = _without_swings(whitening, on_grid, len(x))
        roughness = np.diff(_basis(grid, knots)[:, 2:], 2, axis=0) @ whitening
        by_roughness = np.linalg.svd(roughness, full_matrices=False)[2][::-1].T
        directions = whitening @ by_roughness
        directions *= np.where(directions[0] < 0, -1, 1)
        return cls(knots, np.array(bounds), np.vstack([-on_line @ directions, directions]))

    @property
    def count(self) -> int:
        return int(np.shape(self.weights)[1])

    def with_count(self, count: int) -> "Bends":
        """The smoothest of them, and then bends that are 0."""
        weights = np.pad(self.weights, [(0, 0), (0, count)])[:, :count]
        return replace(self, weights=weights)

    def at(self, x: Floats) -> Floats:
        """A column for each bend."""
        return np.asarray(_basis(np.clip(x, *self.bounds), self.knots) @ self.weights)


def _without_swings(whitening: Floats, on_grid: Floats, rows: int) -> Floats:
    """Between tight knots and a stretch with no rows, a bend can swing far beyond its values in
    the rows, and a prediction there with it. Such a bend is dropped: no point between the knots
    may have a leverage above 1, which is the most that a row can have."""
    while ((on_grid @ whitening) ** 2).sum(axis=1).max() > rows - 1:
        widest_first = np.linalg.svd(on_grid @ whitening, full_matrices=False)[2]
        whitening = whitening @ widest_first[1:].T
    return whitening


def spline_basis(x: Floats) -> Floats:
    """1, the line, and columns that span the bends of x. It costs far less than `Bends.learn`."""
    return _basis(x, _knots(x))


def _knots(x: Floats) -> Floats:
    distinct = np.unique(x)
    knots = np.quantile(x, KNOTS)
    if np.diff(np.searchsorted(distinct, knots, "right")).min() == 0:
        # Many rows share one value, such as 0.
        knots = np.quantile(distinct, KNOTS)
    gaps = np.diff(knots)
    room = np.minimum([*gaps, np.inf], [np.inf, *gaps])
    return np.array([multiple(k, round_step(r / 10)) for k, r in zip(knots, room, strict=True)])


def _basis(x: Floats, knots: Floats) -> Floats:
    """1, the line, and truncated cubics that are straight beyond the outer knots."""
    z, places = ((values - knots[0]) / (knots[-1] - knots[0]) for values in (x, knots[:-1]))
    inside, beyond = z.clip(0, 1)[:, None], (z - 1).clip(0)[:, None]
    cubics = (inside - places).clip(0) ** 3 / (1 - places) + 3 * (1 - places) * beyond
    return np.column_stack([np.ones(len(z)), z, cubics[:, :-1] - cubics[:, -1:]])

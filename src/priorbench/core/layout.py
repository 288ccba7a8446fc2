"""Where each parameter lies in the one array that a sampler fills."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats

# The rows of `Draws.hyperparameters`: under the adaptive prior, and under the others.
LARGE_COUNT, LARGE_SHARE = 0, 1
GLOBAL_SCALE, VARIANCE_CAP = 0, 1


class Draws(NamedTuple):
    """Views of that array, in the sampler's units. Each has a row for every parameter of its kind.
    Compiled code takes these as they are."""

    group_roots: Floats  # of each term in turn: see inference.clusters.terms.free_entries
    coefficients: Floats
    dispersion: Floats  # one row, which means nothing in a family that has no dispersion
    hyperparameters: Floats
    random_effects: Floats  # of each level in turn, through all the terms


class Layout(NamedTuple):
    coefficients: int
    has_dispersion: bool = True
    group_parameters: int = 0
    group_effects: int = 0

    @property
    def _rows(self) -> list[int]:
        """Of each field of `Draws`."""
        return [self.group_parameters, self.coefficients, 1, 2, self.group_effects]

    @property
    def size(self) -> int:
        return sum(self._rows)

    @property
    def monitored(self) -> int:
        """Convergence is judged on so many of the first rows."""
        return self.group_parameters + self.coefficients + self.has_dispersion

    def named(self, array: Floats) -> Draws:
        """The array may stop after the monitored rows. The later views are then empty."""
        ends = list(accumulate(self._rows))
        return Draws(*np.split(array, ends[:-1]))

    def empty(self, length: int) -> Draws:
        """Room for the draws of one chain."""
        return self.named(np.empty((self.size, length)))

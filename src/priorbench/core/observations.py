"""What a method is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from priorbench.core.arrays import Flags, Floats


@dataclass(frozen=True)
class Observations:
    x: Floats
    y: Floats
    names: Sequence[str]
    groups: Sequence[object]  # a label for each column
    scale: Floats  # each row's exposure or number of trials, or else 1
    x_new: Floats | None = None  # the rows to predict, for a method that gives no coefficients

    @classmethod
    def of(cls, x: Floats, y: Floats, groups: Sequence[object] | None = None) -> "Observations":
        names = [f"x{j + 1}" for j in range(x.shape[1])]
        return cls(x, y, names, names if groups is None else groups, np.ones(len(y)))

    def with_columns(self, wanted: Flags) -> "Observations":
        names, groups = [*compress(self.names, wanted)], [*compress(self.groups, wanted)]
        kept = np.flatnonzero(wanted)
        x_new = None if self.x_new is None else self.x_new[:, kept]
        return replace(self, x=self.x[:, kept], names=names, groups=groups, x_new=x_new)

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

    @classmethod
    def of(cls, x: Floats, y: Floats, groups: Sequence[object] | None = None) -> "Observations":
        names = [f"x{j + 1}" for j in range(x.shape[1])]
        return cls(x, y, names, names if groups is None else groups, np.ones(len(y)))

    def with_columns(self, wanted: Flags) -> "Observations":
        names, groups = [*compress(self.names, wanted)], [*compress(self.groups, wanted)]
        return replace(self, x=self.x[:, np.flatnonzero(wanted)], names=names, groups=groups)

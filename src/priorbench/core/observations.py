"""What a method is fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from priorbench.core.arrays import Flags, Floats


@dataclass(frozen=True)
class Observations:
    x: Floats
    y: Floats
    names: Sequence[str]
    groups: Sequence[object]  # a label for each column
    scale: Floats  # each row's exposure or number of trials, or else 1
    weights: Floats | None = None  # how many times each row was seen
    kept: Flags | None = None  # the columns that are not to be shrunk
    x_new: Floats | None = None  # the rows to predict, for a method that gives no coefficients
    # What a study offers to a user's method by name: validation rows and, to an oracle, the truth.
    offered: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, x: Floats, y: Floats, groups: Sequence[object] | None = None) -> "Observations":
        names = [f"x{j + 1}" for j in range(x.shape[1])]
        return cls(x, y, names, names if groups is None else groups, np.ones(len(y)))

    @property
    def count(self) -> int:
        """Of the rows, each as often as it was seen."""
        return round(self.total_weight)

    @property
    def total_weight(self) -> float:
        """The same, not rounded: an estimator's weights need not be whole."""
        return float(len(self.y) if self.weights is None else self.weights.sum())

    @property
    def frequencies(self) -> Floats:
        """The weights, or 1 for every row."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def shrunk(self) -> Flags:
        return np.ones(self.x.shape[1], bool) if self.kept is None else ~self.kept

    def written_out(self) -> "Observations":
        if self.weights is None:
            return self
        rows = np.repeat(np.arange(len(self.y)), self.weights.astype(int))
        return replace(self, x=self.x[rows], y=self.y[rows], scale=self.scale[rows], weights=None)

    def with_columns(self, wanted: Flags) -> "Observations":
        names, groups = [*compress(self.names, wanted)], [*compress(self.groups, wanted)]
        places = np.flatnonzero(wanted)
        columns = {name: getattr(self, name) for name in ("x", "kept", "x_new")}
        parts = {name: part[..., places] for name, part in columns.items() if part is not None}
        return replace(self, names=names, groups=groups, **parts)

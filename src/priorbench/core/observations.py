"""Rows of predictors, and what a method is fitted to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.clusters import Clustering
from priorbench.core.coding import Coding
from priorbench.core.response import Response

_BY_COLUMN = ("x", "kept", "x_new", "units", "guard_sds")


@dataclass(frozen=True)
class Rows:
    """All that a fitted model needs to predict or score them."""

    x: Floats  # NaN in a row that has missing values
    response: Response
    clusters: Sequence[Clustering] = ()
    weights: Floats | None = None  # how many times each row was seen
    # From the places of such rows, ways to complete them: completion x row x column.
    completions: Callable[[Integers], Floats] | None = None

    @classmethod
    def to_predict(cls, x: Floats, clusters: Sequence[Clustering] = ()) -> "Rows":
        return cls(x, Response.unknown(np.ones(len(x))), clusters)

    @property
    def y(self) -> Floats:
        return self.response.values

    @property
    def count(self) -> int:
        """Of the rows, each as often as it was seen."""
        return round(self.total_weight)

    @property
    def total_weight(self) -> float:
        """The count, not rounded: an estimator's weights need not be whole."""
        return float(len(self.y) if self.weights is None else self.weights.sum())

    @property
    def frequencies(self) -> Floats:
        """The weights, or 1 for every row."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def with_x(self, x: Floats) -> Self:
        """The same rows and columns, with other values."""
        return replace(self, x=x, clusters=[clustering.at(x) for clustering in self.clusters])

    def chosen(self, rows: Any) -> "Rows":
        """Of complete rows."""
        clusters = [clustering.of_rows(rows) for clustering in self.clusters]
        weights = None if self.weights is None else self.weights[rows]
        return Rows(self.x[rows], self.response[rows], clusters, weights)

    def part(self, rows: slice) -> "Rows":
        """`rows` has a start, and no step."""
        complete = self.completions
        shifted = (lambda places: complete(rows.start + places)) if complete else None
        return replace(self.chosen(rows), completions=shifted)


@dataclass(frozen=True, kw_only=True)
class Observations(Rows):
    names: Sequence[str]
    groups: Sequence[object]  # a label for each column
    kept: Flags | None = None  # the columns that are not to be shrunk
    x_new: Floats | None = None  # the rows to predict, for a method that gives no coefficients
    held_out_with: Integers | None = None  # of a fold's test rows: the cluster that each went with
    # What a study offers to a user's method by name: validation rows and, to an oracle, the truth.
    offered: Mapping[str, Any] = field(default_factory=dict)
    coding: Coding | None = None  # if a prior is stated for other columns than these
    # These two are NaN where they do not apply.
    units: Floats | None = None  # in place of a column's sd
    guard_sds: Floats | None = None  # of the prior of a guard's slope: see methods.guard

    @classmethod
    def of(cls, x: Floats, y: Floats, groups: Sequence[object] | None = None) -> "Observations":
        names = [f"x{j + 1}" for j in range(x.shape[1])]
        return cls(x, Response.of(y), names=names, groups=names if groups is None else groups)

    @property
    def shrunk(self) -> Flags:
        return np.ones(self.x.shape[1], bool) if self.kept is None else ~self.kept

    @property
    def guards(self) -> Flags:
        if self.guard_sds is None:
            return np.zeros(self.x.shape[1], bool)
        return ~np.isnan(self.guard_sds)

    def without_guards(self) -> "Observations":
        return self if self.guard_sds is None else self.with_columns(~self.guards)

    def written_out(self) -> "Observations":
        if self.weights is None:
            return self
        rows = np.repeat(np.arange(len(self.y)), self.weights.astype(int))
        clusters = [clustering.of_rows(rows) for clustering in self.clusters]
        return replace(
            self, x=self.x[rows], response=self.response[rows], weights=None, clusters=clusters
        )

    def with_columns(self, wanted: Flags) -> "Observations":
        """The coding is for all the columns, so it is not carried over."""
        names, groups = [*compress(self.names, wanted)], [*compress(self.groups, wanted)]
        places = np.flatnonzero(wanted)
        columns = {name: getattr(self, name) for name in _BY_COLUMN}
        parts = {name: part[..., places] for name, part in columns.items() if part is not None}
        return replace(self, names=names, groups=groups, coding=None, **parts)

"""What an incomplete column describes: single rows, or the groups of a term such as (1 | g)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import Clustering
from priorbench.core.errors import InputError

_FEWEST_REPEATS = 5  # that agree, to show that a column describes groups and not rows
_MOST_COPIES = 4000  # in all


@dataclass(frozen=True)
class Units:
    of_rows: Integers  # each row's unit, or the first of them
    members: csr_array  # unit x row: the row's share of the unit
    weights: Floats
    term: int | None = None  # if they are its groups

    @classmethod
    def rows(cls, weights: Floats) -> "Units":
        """A weighted row becomes several, since each copy of a tied value has its own score."""
        copies = np.clip(weights, 1, max(_MOST_COPIES // len(weights), 1)).astype(int)
        sources = np.repeat(np.arange(len(weights)), copies)
        members = csr_array((np.ones(len(sources)), (np.arange(len(sources)), sources)))
        return cls(np.cumsum(copies) - copies, members, (weights / copies)[sources])

    @classmethod
    def groups(cls, levels: Integers, weights: Floats, term: int | None = None) -> "Units":
        sizes = np.bincount(levels, weights)
        members = csr_array((weights / sizes[levels], (levels, np.arange(len(levels)))))
        return cls(levels, members, np.ones(len(sizes)), term)

    @cached_property
    def first_rows(self) -> Integers:
        return np.asarray(self.members.indices[self.members.indptr[:-1]])

    def values(self, of_rows: Floats) -> Floats:
        """Each unit's value, from any of its rows that has one."""
        found, seen = of_rows[self.first_rows], ~np.isnan(of_rows)
        found[self.of_rows[seen]] = of_rows[seen]
        return found


def term_described_by(name: str, values: Floats, clusters: Sequence[Clustering]) -> int | None:
    """The coarsest term within whose groups the observed values all agree, if there is one."""
    seen = ~np.isnan(values)
    for term in sorted(range(len(clusters)), key=lambda term: clusters[term].known):
        group, levels = clusters[term].name, clusters[term].levels
        shared = np.full(clusters[term].known, np.nan)
        shared[levels[seen]] = values[seen]
        if not np.array_equal(shared[levels[seen]], values[seen]):
            continue
        if seen.sum() - np.isfinite(shared).sum() >= _FEWEST_REPEATS:
            return term
        if np.isfinite(shared[levels[~seen]]).sum() >= _FEWEST_REPEATS:
            raise InputError(
                f"Column {name!r} is recorded only once for each {group}, so the data cannot tell "
                f"whether it changes within one. If it does not, copy it to all the rows of its "
                f"{group}. If it does, it cannot be imputed: leave it out, or use --drop-missing."
            )
    return None

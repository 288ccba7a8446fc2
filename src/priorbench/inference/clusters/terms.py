"""Terms such as (1 + x | g), in the units that their prior is stated in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import Clustering, RandomEffects
from priorbench.numerics.scaling import half_gaps, standardised


class Term(NamedTuple):
    clustering: Clustering
    multipliers: Floats  # effect x row: 1, and then the standardised columns
    to_user: Floats  # turns effects of those into effects of the user's columns
    first: int  # the place of its effects among those of all the terms, which go level by level

    @property
    def size(self) -> int:
        """The number of effects of one level."""
        return len(self.multipliers)

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.size * self.clustering.known)

    @property
    def places(self) -> Integers:
        """Effect x row."""
        return self.first + self.size * self.clustering.levels + np.arange(self.size)[:, None]

    @property
    def free_entries(self) -> tuple[Integers, Integers]:
        """The rows and columns of the unknowns in the lower triangular root of its covariance."""
        if self.clustering.slopes.correlated:
            rows, columns = np.tril_indices(self.size)
            return rows, columns
        return np.arange(self.size), np.arange(self.size)

    def shifts(self, effects: Floats) -> Floats:
        """Its part of each row's linear predictor, from the effects of all the terms."""
        return np.asarray(np.sum(effects[self.places] * self.multipliers, axis=0))

    def totals(self, values: Floats) -> Floats:
        """Level x effect: the sums of these values of the rows, times each multiplier."""
        levels, count = self.clustering.levels, self.clustering.known
        return np.column_stack([np.bincount(levels, z * values, count) for z in self.multipliers])

    def grams(self, weights: Floats) -> Floats:
        """Level x effect x effect: the weighted sums of the multipliers' products."""
        return np.stack([self.totals(weights * z) for z in self.multipliers], axis=1)


def make_terms(clusters: Sequence[Clustering], weights: Floats, is_linear: bool) -> list[Term]:
    terms: list[Term] = []
    for clustering in clusters:
        x = clustering.slope_columns
        scaled, centre, unit = standardised(x, weights)
        if not is_linear:
            unit = unit * np.nan_to_num(half_gaps(scaled), nan=1.0)
        unit = np.where(unit > 0, unit, 1.0)
        # Effects that are uncorrelated at x = 0 are not so at its mean.
        centre = centre * clustering.slopes.correlated
        to_user = np.diag(np.append(1.0, 1 / unit))
        to_user[0, 1:] = -centre / unit
        multipliers = np.vstack([np.ones(len(x)), ((x - centre) / unit).T])
        terms.append(Term(clustering, multipliers, to_user, terms[-1].span.stop if terms else 0))
    return terms


def roots_in(terms: Sequence[Term], entries: Floats) -> list[Floats]:
    """From the free entries of all the terms, along the first axis."""
    roots = []
    for term in terms:
        own, entries = np.split(entries, [len(term.free_entries[0])])
        roots.append(np.zeros((term.size, term.size, *own.shape[1:])))
        roots[-1][term.free_entries] = own
    return roots


def in_user_units(
    terms: Sequence[Term], entries: Floats, effects: Floats, unit: float
) -> list[RandomEffects]:
    """`unit` is that of the linear predictor."""
    found = []
    for term, root in zip(terms, roots_in(terms, entries), strict=True):
        by_level = effects[term.span].reshape(-1, term.size, *effects.shape[1:])
        values = np.tensordot(unit * term.to_user, by_level, (1, 1))
        root = np.tensordot(unit * term.to_user, root, 1)
        found.append(RandomEffects(term.clustering.name, root, values, term.clustering.slopes))
    return found

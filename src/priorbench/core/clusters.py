"""Groups of rows that share a random intercept, and the draws of those intercepts.

The manual says "groups". Here they are clusters, as `groups` are those of the group lasso.
"""

from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.seeds import named_rng


class Clustering(NamedTuple):
    """One term such as (1 | clinic)."""

    name: str
    levels: Integers  # of each row. Those that the fit has not seen are -1, -2 and so on
    known: int  # the number of levels that it has seen
    prior_scale: float | None = None  # of their sd, in place of the usual one

    def of_rows(self, rows: Any) -> "Clustering":
        return self._replace(levels=self.levels[rows])


class Intercepts(NamedTuple):
    """The posterior of one such term. The last two axes are chain and draw."""

    name: str
    sd: Floats
    values: Floats  # for each level


@lru_cache(8)
def _even_normals(count: int, term: int) -> Floats:
    """Evenly spaced quantiles in random order, which add almost no Monte Carlo error."""
    chances = (named_rng("new cluster", term).permutation(count) + 0.5) / count
    return np.array([NormalDist().inv_cdf(chance) for chance in chances])


def shifts_of(intercepts: Sequence[Intercepts], clusters: Sequence[Clustering]) -> Any:
    """What they add to the linear predictor, as row x pooled draw. A new level is integrated over,
    for each row by itself. Rows that name no groups get nothing."""
    total: Any = 0.0
    for term, (drawn, clustering) in enumerate(zip(intercepts, clusters, strict=False)):
        levels = clustering.levels
        of_new = drawn.sd.ravel() * _even_normals(drawn.sd.size, term)
        of_known = drawn.values[np.maximum(levels, 0)].reshape(len(levels), -1)
        total = total + np.where(levels[:, None] >= 0, of_known, of_new)
    return total


def drawn_shifts(
    intercepts: Sequence[Intercepts],
    clusters: Sequence[Clustering],
    draws: Integers,
    rng: np.random.Generator,
) -> Any:
    """Their part of the linear predictor, as draw x row. Rows of one new level share a value."""
    total: Any = 0.0
    for drawn, clustering in zip(intercepts, clusters, strict=True):
        of_known = drawn.values.reshape(len(drawn.values), -1)[:, draws]
        new_levels = max(-int(clustering.levels.min()), 0)
        of_new = drawn.sd.ravel()[draws] * rng.standard_normal((new_levels, len(draws)))
        total = total + np.vstack([of_known, of_new])[clustering.levels].T
    return total


def fold_units(clusters: Sequence[Clustering]) -> Clustering:
    """The term whose levels a fold holds whole: the first, or else one that it is nested in."""
    chosen = clusters[0]
    for other in clusters[1:]:
        pairs = np.unique(np.column_stack([chosen.levels, other.levels]), axis=0)
        if len(pairs) == len(np.unique(chosen.levels)):
            chosen = other
    return chosen

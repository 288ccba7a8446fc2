"""Groups of rows that share a random intercept and perhaps slopes, and the draws of those effects.

The manual says "groups". Here they are clusters, as `groups` are those of the group lasso.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.seeds import named_rng

MOST_SLOPES = 2  # of one term


class VaryingSlopes(NamedTuple):
    """The columns whose slopes differ between the levels of a term."""

    names: Sequence[str] = ()
    columns: Sequence[int] = ()  # their places in the design
    correlated: bool = True  # with one another and with the intercept


class Clustering(NamedTuple):
    """One term such as (1 | clinic). Its effects are the intercept, and then any slopes."""

    name: str
    levels: Integers  # of each row. Those that the fit has not seen are -1, -2 and so on
    known: int  # the number of levels that it has seen
    prior_scale: float | None = None  # of each effect's sd, in place of the usual one
    slopes: VaryingSlopes = VaryingSlopes()
    # Row x slope. It is a copy, as a method may recode the design's columns or leave some out.
    x: Floats | None = None

    @property
    def effects(self) -> int:
        return 1 + len(self.slopes.names)

    @property
    def slope_columns(self) -> Floats:
        return np.empty((len(self.levels), 0)) if self.x is None else self.x

    def at(self, x: Floats) -> "Clustering":
        """For rows with these columns of the design."""
        return self._replace(x=x[:, list(self.slopes.columns)])

    def of_rows(self, rows: Any) -> "Clustering":
        return self._replace(levels=self.levels[rows], x=self.slope_columns[rows])


class RandomEffects(NamedTuple):
    """The posterior of one such term. The last two axes are chain and draw."""

    name: str
    root: Floats  # effect x effect: a level's effects are this times standard normals
    values: Floats  # effect x level
    slopes: VaryingSlopes = VaryingSlopes()

    @property
    def sds(self) -> Floats:
        return np.asarray(np.hypot.reduce(self.root, axis=1, initial=0.0))

    @property
    def labels(self) -> list[str]:
        """Of each effect."""
        return [self.name, *(f"{slope} | {self.name}" for slope in self.slopes.names)]

    @property
    def scalars(self) -> dict[str, Floats]:
        """The sds and correlations, by their names in a summary."""
        found = {f"sd({label})": sd for label, sd in zip(self.labels, self.sds, strict=True)}
        names, directions = ["Intercept", *self.slopes.names], self.root / self.sds[:, None]
        for one, other in combinations(range(len(names)), 2) if self.slopes.correlated else ():
            name = f"cor({names[one]}, {names[other]} | {self.name})"
            found[name] = np.sum(directions[one] * directions[other], axis=0)
        return found

    def of_rows(self, levels: Integers, term: int) -> Floats:
        """Effect x row x pooled draw. A new level is integrated over, for each row by itself."""
        effects, draws = len(self.root), self.root[0, 0].size
        root = self.root.reshape(effects, effects, draws)
        of_new = np.sum(root * _even_normals(effects, draws, term), axis=1)
        of_known = self.values[:, np.maximum(levels, 0)].reshape(effects, len(levels), draws)
        return np.where(levels[:, None] >= 0, of_known, of_new[:, None])

    def drawn_for(self, levels: Integers, draws: Integers, rng: np.random.Generator) -> Floats:
        """Effect x row x one of these draws. Rows of one new level share their effects."""
        effects, new_levels = len(self.root), max(-int(levels.min()), 0)
        of_known = self.values.reshape(*self.values.shape[:2], -1)[..., draws]
        root = self.root.reshape(effects, effects, -1)[..., draws]
        normals = rng.standard_normal((effects, new_levels, len(draws)))
        of_new = np.einsum("efd,fld->eld", root, normals)
        return np.concatenate([of_known, of_new], axis=1)[:, levels]

    def variance_at(self, x: Floats) -> Floats:
        """Row x pooled draw: what it adds in a new level, for rows with these slope columns."""
        root = self.root.reshape(*self.root.shape[:2], -1)
        return np.asarray(np.sum((root[0] + np.tensordot(x, root[1:], 1)) ** 2, axis=1))


@lru_cache(8)
def _even_normals(effects: int, count: int, term: int) -> Floats:
    """Evenly spaced quantiles in random order, which add almost no Monte Carlo error."""
    quantiles = np.array([NormalDist().inv_cdf((place + 0.5) / count) for place in range(count)])
    rng = named_rng("new cluster", term)
    return np.array([quantiles[rng.permutation(count)] for _ in range(effects)])


def fold_units(clusters: Sequence[Clustering]) -> Clustering:
    """The term whose levels a fold holds whole: the first, or else one that it is nested in."""
    chosen = clusters[0]
    for other in clusters[1:]:
        pairs = np.unique(np.column_stack([chosen.levels, other.levels]), axis=0)
        if len(pairs) == len(np.unique(chosen.levels)):
            chosen = other
    return chosen

"""Strong heredity: an interaction enters only with every lower-order term of it that there is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln, logsumexp

from priorbench.core.arrays import Flags, Floats

_MOST_PRIOR_CELLS = 2**24


@dataclass(frozen=True)
class Heredity:
    """For each term, all the terms that it cannot enter without, the lowest in degree first. For
    `select` they must come before it."""

    parents: tuple[tuple[int, ...], ...]

    @classmethod
    def none(cls, terms: int) -> "Heredity":
        return cls(((),) * terms)

    @classmethod
    def strong(cls, factors: Sequence[frozenset[Any]]) -> "Heredity":
        """From what each term is the product of."""
        by_degree = sorted(range(len(factors)), key=lambda term: len(factors[term]))
        return cls(
            tuple(
                tuple(s for s in by_degree if factors[s] < own) if len(own) > 1 else ()
                for own in factors
            )
        )

    @property
    def interactions(self) -> list[int]:
        """The terms that have parents."""
        return [term for term, parents in enumerate(self.parents) if parents]

    @property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for term, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(term)
        return children

    def missing(self, model: Flags) -> Flags:
        """The terms that a model, or each row of models, needs and lacks."""
        needed = np.zeros_like(model)
        for term in self.interactions:
            needed[..., self.parents[term]] |= model[..., term, None]
        return needed & ~model

    def capped(self, inclusion: Floats) -> Floats:
        """Undo the rounding or Monte Carlo error that puts an interaction above a parent."""
        inclusion = inclusion.copy()
        for term in self.interactions:
            inclusion[term] = inclusion[[term, *self.parents[term]]].min()
        return inclusion

    def prior_inclusion(self, log_prior: Floats) -> Floats | None:
        """Under a prior by size, restricted and renormalised; None if the sum is out of reach.

        It runs over the sets of parents. Given one, the other terms that may enter are alike.
        """
        terms = len(self.parents)
        is_parent = np.array([bool(children) for children in self.children])
        sets = np.zeros((1, terms), bool)
        for term in np.flatnonzero(is_parent):
            grown = sets[sets[:, self.parents[term]].all(axis=1)]
            grown[:, term] = True
            sets = np.vstack([sets, grown])
            if sets.size > _MOST_PRIOR_CELLS:
                return None
        free = np.column_stack([sets[:, own].all(axis=1) for own in self.parents]) & ~is_parent
        kinds, kind = np.unique(sets.sum(1) * (terms + 1) + free.sum(1), return_inverse=True)
        log_mass, share = np.zeros((2, len(kinds)))
        for index, (size, count) in enumerate(zip(*np.divmod(kinds, terms + 1), strict=True)):
            more = np.arange(count + 1)
            log_ways = gammaln(count + 1) - gammaln(more + 1) - gammaln(count - more + 1)
            log_weights = log_ways + log_prior[size + more]
            log_mass[index] = logsumexp(log_weights)
            share[index] = np.exp(log_weights - log_mass[index]) @ more / max(count, 1)
        mass = np.exp(log_mass[kind] - logsumexp(log_mass[kind]))
        return np.asarray(mass @ sets + (mass * share[kind]) @ free)

"""A nearly independent draw of one local scale, for any prior that can be drawn from.

Among thousands of columns, an offer from the prior seldom has the size that a useful one needs, and
so, by symmetry, seldom retires one. Here many draws from the prior are sorted into bins of halving
probability. A column picks a bin by its likelihood, and exchanges its local for a member. The pool
is as if the locals of further columns with no data, so the move is exact and needs no density.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics import elementary
from priorbench.numerics.jit import entry_point, kernel, large_kernel

_BINS = 16
_TINY, _HUGE = 1e-90, 1e90


class Pool(NamedTuple):
    edges: Floats  # each bin's largest local
    centres: Floats
    members: Floats  # bin x member
    counts: Floats
    variances: Floats  # of the centres
    weights: Floats
    shared: Floats  # the chain's scale and cap
    local: Floats  # the chain's


@entry_point
def _draw(rng: np.random.Generator, draw_locals: Any, constants: Floats, draws: Floats) -> None:
    draw_locals(rng, draws, constants)


def make_pool(
    rng: np.random.Generator,
    size: int,
    draw_locals: Any,
    constants: Floats,
    shared: Floats,
    local: Floats,
) -> Pool:
    """Of size 0 if it is not to be used."""
    edges, centres = np.ones((2, _BINS))
    if size:
        _draw(rng, draw_locals, constants, sample := np.empty(2 * size))
        tails = np.outer([0.5, 0.7], 0.5 ** np.arange(_BINS))
        edges, centres = np.quantile(sample, 1 - tails, method="lower")
        edges[-1] = np.inf
    counts, variances, weights = np.zeros((3, _BINS))
    members = np.zeros((_BINS, size + 1))
    return Pool(edges, centres, members, counts, variances, weights, shared, local)


@kernel
def _add(pool: Pool, local: float) -> int:
    place = 0
    while local > pool.edges[place]:
        place += 1
    pool.members[place, int(pool.counts[place])] = local
    pool.counts[place] += 1.0
    return place


@kernel
def _variance(pool: Pool, local: float) -> float:
    uncapped = pool.shared[0] * min(max(local, _TINY), _HUGE)
    return float(uncapped / (1.0 + uncapped / pool.shared[1]))


@large_kernel
def refill(pool: Pool, draws: Floats) -> None:
    for place in range(_BINS):
        pool.counts[place], pool.variances[place] = 0.0, _variance(pool, pool.centres[place])
    for row in range(len(draws)):
        for local in draws[row]:
            _add(pool, min(max(local, _TINY), _HUGE))


@large_kernel
def exchange(rng: np.random.Generator, pool: Pool, j: int, precision: float, score: float) -> float:
    """Column j's new variance v, of likelihood exp(score² v / 2u) / √u, for u = 1 + v precision."""
    weights, counts, half_square = pool.weights, pool.counts, 0.5 * score * score
    own, top = _add(pool, pool.local[j]), _BINS - 1
    while not counts[top]:
        top -= 1
    peak = half_square * pool.variances[top] / (1.0 + pool.variances[top] * precision)
    total = 0.0
    for place in range(len(weights)):
        shrinkage = 1.0 / (1.0 + pool.variances[place] * precision)
        gain = half_square * pool.variances[place] * shrinkage - peak
        weights[place] = elementary.exp(0.0 if gain > 0.0 else gain) * math.sqrt(shrinkage)
        total += weights[place] * counts[place]
    mark, place = rng.random() * total, 0
    while place < top and mark >= weights[place] * counts[place]:
        mark -= weights[place] * counts[place]
        place += 1
    member = int(rng.random() * counts[place])
    old, new = _variance(pool, pool.local[j]), _variance(pool, pool.members[place, member])
    before, after = 1.0 + old * precision, 1.0 + new * precision
    odds = math.exp(half_square * (new - old) / (before * after)) * math.sqrt(before / after)
    if rng.random() * weights[place] < odds * weights[own]:
        pool.local[j] = pool.members[place, member]
        counts[place] -= 1.0
        pool.members[place, member] = pool.members[place, int(counts[place])]
        return new
    counts[own] -= 1.0
    return old

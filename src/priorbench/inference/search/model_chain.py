"""A Markov chain over models: each scan tries to flip every term, then to swap some.

Under heredity it also moves each interaction together with its parents. Single flips could reach a
strong interaction of weak main effects only through models of very low probability.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.inference.search.scorers import Scorer, accept, add_means, propose
from priorbench.numerics.jit import entry_point, kernel, large_kernel


class Relatives(NamedTuple):
    """Those of term t are terms[starts[t] : starts[t + 1]]."""

    starts: Integers
    terms: Integers

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Relatives":
        terms = np.array([term for own in lists for term in own], np.int64)
        return cls(np.cumsum([0, *map(len, lists)]), terms)


class Chain(NamedTuple):
    most_columns: int
    starts: Integers
    log_prior: Floats
    model: Flags  # shared with the scorer, which flips its terms
    parents: Relatives
    children: Relatives
    interactions: Integers


class Record(NamedTuple):
    joint: Integers
    sizes: Integers
    means: Floats
    best: Flags
    best_scores: Floats
    best_visits: Integers


@entry_point
def run_scans(
    rng: np.random.Generator,
    scorer: Scorer,
    chain: Chain,
    record: Record,
    scans: int,
    inclusion: Floats,
    sampled: Flags,
) -> None:
    """Add each term's conditional inclusion probability to `inclusion`, once a scan.

    The scorer must be ready for the null model. Terms of the starting model that cannot enter are
    left out.
    """
    model, terms, most = chain.model, len(chain.model), chain.most_columns
    k, size, members, flips = 0, 0, np.zeros(terms, np.int64), np.zeros(terms, np.int64)
    unchanged, start = flips[:0], model.copy()
    model[:] = False
    for term in range(terms):
        flips[0] = term
        if (
            start[term]
            and k + _width(chain, term) <= most
            and _keeps_heredity(chain, flips[:1])
            and propose(scorer, k, k + _width(chain, term), flips[:1]) > -math.inf
        ):
            accept(scorer, k, flips[:1])
            k, size = k + _width(chain, term), size + 1
    current = propose(scorer, k, k, unchanged) + chain.log_prior[size]
    first_swap, swaps, stored = terms + len(chain.interactions), terms // 3 + 1, 0
    for scan in range(scans):
        for step in range(first_swap + swaps):
            lazy, log_hastings = False, 0.0
            if step < terms:
                flips[0], count = step, 1
                # Staying put now and then keeps an even choice from flipping in lockstep.
                lazy = rng.random() < 0.05
            elif step < first_swap:
                count, log_hastings = _family(rng, chain, chain.interactions[step - terms], flips)
            elif 0 < size < terms:
                flips[0], flips[1], count = _pick(rng, model, True), _pick(rng, model, False), 2
            else:
                break
            move, new_k, new_size, proposed = flips[:count], k, size, -math.inf
            for index in range(count):
                sign = -1 if model[move[index]] else 1
                new_k, new_size = new_k + sign * _width(chain, move[index]), new_size + sign
            if new_k <= most and _keeps_heredity(chain, move):
                proposed = propose(scorer, k, new_k, move) + chain.log_prior[new_size]
            gap = proposed - current
            if step < terms:
                inclusion[step] += 1.0 / (1.0 + math.exp(gap if model[step] else -gap))
            if not lazy and gap > -rng.standard_exponential() - log_hastings:
                accept(scorer, k, move)
                k, size, current = new_k, new_size, proposed
        add_means(scorer, k, record.means)
        _record(chain, record, members, current)
        while stored < len(sampled) and (stored + 1) * scans <= (scan + 1) * len(sampled):
            _copy(sampled[stored], model)
            stored += 1


@kernel
def _copy(target: Flags, source: Flags) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def _width(chain: Chain, term: int) -> int:
    return int(chain.starts[term + 1] - chain.starts[term])


@kernel
def _family(
    rng: np.random.Generator, chain: Chain, term: int, flips: Integers
) -> tuple[int, float]:
    """An interaction enters with the parents it lacks, or leaves with each on the toss of a coin.

    Returns the number of flips, and the log of the chance of the way back over that of this way.
    """
    parents, leaving = chain.parents, chain.model[term]
    flips[0], count = term, 1
    for index in range(parents.starts[term], parents.starts[term + 1]):
        if rng.random() < 0.5 if leaving else not chain.model[parents.terms[index]]:
            flips[count] = parents.terms[index]
            count += 1
    log_ways = math.log(2.0) * (parents.starts[term + 1] - parents.starts[term])
    return count, log_ways if leaving else -log_ways


@kernel
def _keeps_heredity(chain: Chain, move: Integers) -> bool:
    """After the move, a term that entered has all its parents, and one that left has no child."""
    if len(chain.interactions) == 0:
        return True
    model, kept = chain.model, True
    for term in move:
        model[term] = not model[term]
    for term in move:
        relatives = chain.parents if model[term] else chain.children
        for index in range(relatives.starts[term], relatives.starts[term + 1]):
            kept &= model[relatives.terms[index]] == model[term]
    for term in move:
        model[term] = not model[term]
    return kept


@kernel
def _pick(rng: np.random.Generator, model: Flags, inside: bool) -> int:
    while True:
        term = int(rng.random() * len(model))
        if model[term] == inside:
            return term


@large_kernel
def _record(chain: Chain, record: Record, members: Integers, value: float) -> None:
    size = 0
    for term in range(len(chain.model)):
        members[size] = term
        size += chain.model[term]
    record.sizes[size] += 1
    for i in range(size):
        for j in range(i):
            record.joint[members[i], members[j]] += 1
    worst = 0
    for slot in range(len(record.best)):
        if abs(record.best_scores[slot] - value) < 1e-6 + 1e-9 * abs(value):
            same = True
            for term in range(len(chain.model)):
                same &= record.best[slot, term] == chain.model[term]
            if same:
                record.best_visits[slot] += 1
                return
        worst = slot if record.best_scores[slot] < record.best_scores[worst] else worst
    if value > record.best_scores[worst]:
        record.best_scores[worst], record.best_visits[worst] = value, 1
        _copy(record.best[worst], chain.model)

"""A Markov chain over models: each scan tries to flip every term, then to swap some.

Under heredity it also moves each interaction together with its parents. Single flips could reach a
strong interaction of weak main effects only through models of very low probability.

The data are kept rotated so that the model's columns form a triangle in the first rows. Proposals
are scored from that, and an accepted one rotates the data again; all steps are orthogonal.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.inference.search.problem import DEPENDENT
from priorbench.inference.search.score_table import ScoreTable, score
from priorbench.numerics.elimination import add_multiple, dot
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
    data: Floats  # one row for each candidate column, and the last for y
    starts: Integers
    log_prior: Floats
    model: Flags
    parents: Relatives
    children: Relatives
    interactions: Integers
    order: Integers  # the model's columns, in the triangle's order
    directions: Floats
    trial: Floats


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
    table: ScoreTable,
    chain: Chain,
    record: Record,
    scans: int,
    inclusion: Floats,
    sampled: Flags,
) -> None:
    """Add each term's conditional inclusion probability to `inclusion`, once a scan.

    `chain.data` must be unrotated; terms of the starting model that cannot enter are left out.
    """
    model, terms, most = chain.model, len(chain.model), len(table.rules.first) - 2
    k, size, members, flips = 0, 0, np.zeros(terms, np.int64), np.zeros(terms, np.int64)
    unchanged, start = flips[:0], model.copy()
    model[:] = False
    for term in range(terms):
        flips[0] = term
        if (
            start[term]
            and k + _width(chain, term) <= most
            and _keeps_heredity(chain, flips[:1])
            and _proposed_q(chain, k, flips[:1]) >= 0.0
        ):
            k, size = _flip(chain, k, term), size + 1
    current = score(table, k, _proposed_q(chain, k, unchanged))[0] + chain.log_prior[size]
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
                q = _proposed_q(chain, k, move)
                if q >= 0.0:
                    proposed = score(table, new_k, q)[0] + chain.log_prior[new_size]
            gap = proposed - current
            if step < terms:
                inclusion[step] += 1.0 / (1.0 + math.exp(gap if model[step] else -gap))
            if not lazy and gap > -rng.standard_exponential() - log_hastings:
                for index in range(count):
                    k = _flip(chain, k, move[index])
                size, current = new_size, proposed
        shrinkage = score(table, k, _proposed_q(chain, k, unchanged))[1]
        _record(chain, record, k, members, current, shrinkage)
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


@kernel
def _place(chain: Chain, column: int) -> int:
    place = 0
    while chain.order[place] != column:
        place += 1
    return place


@kernel
def _orthogonalise(vectors: Floats, index: int, length: int) -> float:
    """Remove the unit vectors before `index` from that one, normalise it and return its norm."""
    vector = vectors[index, :length]
    for earlier in range(index):
        add_multiple(vector, -dot(vector, vectors[earlier]), vectors[earlier])
    norm = math.sqrt(dot(vector, vector))
    inverse = 1.0 / norm if norm > 0.0 else 0.0
    for i in range(length):
        vector[i] *= inverse
    return norm


@large_kernel
def _proposed_q(chain: Chain, k: int, move: Integers) -> float:
    """Q after these terms flip, or -1 if the model would be rank-deficient."""
    data, freed, added = chain.data, 0, 0
    for term in move:
        if chain.model[term]:
            for column in range(chain.starts[term], chain.starts[term + 1]):
                _free(chain, k, column, freed)
                freed += 1
    for term in move:
        if not chain.model[term]:
            for column in range(chain.starts[term], chain.starts[term + 1]):
                if _residual(chain, k, data[column], freed, added) < DEPENDENT:
                    return -1.0
                added += 1
    norm = _residual(chain, k, data[len(data) - 1], freed, added)
    return norm * norm


@kernel
def _free(chain: Chain, k: int, leaving: int, index: int) -> None:
    """Only the leaving column reaches along its row of the triangle's inverse."""
    direction, place = chain.directions[index], _place(chain, leaving)
    for i in range(place):
        direction[i] = 0.0
    for i in range(place, k):
        column = chain.data[chain.order[i]]
        direction[i] = ((i == place) - dot(direction[place:i], column[place:])) / column[i]
    _orthogonalise(chain.directions, index, k)


@kernel
def _residual(chain: Chain, k: int, column: Floats, freed: int, added: int) -> float:
    """The norm of a column outside those that stay and those added so far."""
    vector, below = chain.trial[added], column[k:]
    tail = len(below)
    for i in range(tail):
        vector[i] = below[i]
    for i in range(freed):
        vector[tail + i] = dot(column[:k], chain.directions[i])
    return _orthogonalise(chain.trial, added, tail + freed)


@large_kernel
def _flip(chain: Chain, k: int, term: int) -> int:
    """Returns the new number of columns."""
    data, order, leaving = chain.data, chain.order, chain.model[term]
    chain.model[term] = not leaving
    for index in range(_width(chain, term) if leaving else 0):
        k -= 1
        for i in range(_place(chain, chain.starts[term] + index), k):
            order[i] = order[i + 1]
            upper, lower = data[order[i], i], data[order[i], i + 1]
            norm = math.sqrt(upper * upper + lower * lower)
            cosine, sine = upper / norm, lower / norm
            for j in range(len(data)):
                pair = data[j, i:]
                pair[0], pair[1] = (
                    cosine * pair[0] + sine * pair[1],
                    cosine * pair[1] - sine * pair[0],
                )
    for index in range(0 if leaving else _width(chain, term)):
        order[k] = chain.starts[term] + index
        below = data[order[k], k:]
        mirror = chain.trial[0, : len(below)]
        for i in range(len(below)):
            mirror[i] = below[i]
        mirror[0] += math.copysign(math.sqrt(dot(below, below)), below[0])
        factor = -2.0 / dot(mirror, mirror)
        for j in range(len(data)):
            add_multiple(data[j, k:], factor * dot(mirror, data[j, k:]), mirror)
        k += 1
    return k


@large_kernel
def _record(
    chain: Chain, record: Record, k: int, members: Integers, value: float, shrinkage: float
) -> None:
    size = 0
    for term in range(len(chain.model)):
        members[size] = term
        size += chain.model[term]
    record.sizes[size] += 1
    for i in range(size):
        for j in range(i):
            record.joint[members[i], members[j]] += 1
    beta, response = chain.trial[0], chain.data[-1]
    for i in range(k):
        beta[i] = response[i]
    for i in range(k - 1, -1, -1):
        column = chain.data[chain.order[i]]
        beta[i] /= column[i]
        add_multiple(beta[:i], -beta[i], column)
        record.means[chain.order[i]] += shrinkage * beta[i]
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

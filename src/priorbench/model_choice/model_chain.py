"""A Markov chain over models: each scan tries to flip every term, then to swap some.

The data are kept rotated so that the model's columns form a triangle in the first rows. Proposals
are scored from that, and an accepted one rotates the data again; all steps are orthogonal.
"""

import math
from typing import NamedTuple

import numpy as np

from priorbench.model_choice.problem import DEPENDENT
from priorbench.model_choice.score_table import ScoreTable, score
from priorbench.numerics.arrays import Flags, Floats, Integers
from priorbench.numerics.elimination import add_multiple, dot
from priorbench.numerics.jit import entry_point, kernel, large_kernel

NONE = -1


class Chain(NamedTuple):
    data: Floats  # one row for each candidate column, and the last for y
    starts: Integers
    log_prior: Floats
    model: Flags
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
    k, size, members = 0, 0, np.zeros(terms, np.int64)
    for term in range(terms):
        if model[term]:
            model[term] = False
            if k + _width(chain, term) <= most and _proposed_q(chain, k, NONE, term) >= 0.0:
                k, size = _apply(chain, k, NONE, term), size + 1
    current = score(table, k, _proposed_q(chain, k, NONE, NONE))[0] + chain.log_prior[size]
    swaps, stored = terms // 3 + 1, 0
    for scan in range(scans):
        for step in range(terms + swaps):
            if step < terms:
                leaving, entering = (step, NONE) if model[step] else (NONE, step)
                # Staying put now and then keeps an even choice from flipping in lockstep.
                lazy = rng.random() < 0.05
            elif 0 < size < terms:
                leaving, entering, lazy = _pick(rng, model, True), _pick(rng, model, False), False
            else:
                break
            new_k = k - _width(chain, leaving) + _width(chain, entering)
            new_size = size - (leaving != NONE) + (entering != NONE)
            q = _proposed_q(chain, k, leaving, entering) if new_k <= most else -1.0
            proposed = (
                score(table, new_k, q)[0] + chain.log_prior[new_size] if q >= 0.0 else -math.inf
            )
            if step < terms:
                gap = proposed - current
                inclusion[step] += 1.0 / (1.0 + math.exp(gap if model[step] else -gap))
            if not lazy and proposed - current > -rng.standard_exponential():
                k, size, current = _apply(chain, k, leaving, entering), new_size, proposed
        shrinkage = score(table, k, _proposed_q(chain, k, NONE, NONE))[1]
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
    return 0 if term == NONE else int(chain.starts[term + 1] - chain.starts[term])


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
def _proposed_q(chain: Chain, k: int, leaving: int, entering: int) -> float:
    """Q after the change, or -1 if the model would be rank-deficient."""
    data, freed, added = chain.data, _width(chain, leaving), _width(chain, entering)
    for index in range(freed):
        # Only the leaving column reaches along its row of the triangle's inverse.
        direction, place = chain.directions[index], _place(chain, chain.starts[leaving] + index)
        for i in range(place):
            direction[i] = 0.0
        for i in range(place, k):
            column = data[chain.order[i]]
            direction[i] = ((i == place) - dot(direction[place:i], column[place:])) / column[i]
        _orthogonalise(chain.directions, index, k)
    tail, norm = data.shape[1] - k, 0.0
    for index in range(added + 1):
        column = data[chain.starts[entering] + index if index < added else len(data) - 1]
        vector, below = chain.trial[index], column[k:]
        for i in range(tail):
            vector[i] = below[i]
        for i in range(freed):
            vector[tail + i] = dot(column[:k], chain.directions[i])
        norm = _orthogonalise(chain.trial, index, tail + freed)
        if index < added and norm < DEPENDENT:
            return -1.0
    return norm * norm


@large_kernel
def _apply(chain: Chain, k: int, leaving: int, entering: int) -> int:
    data, order = chain.data, chain.order
    for index in range(_width(chain, leaving)):
        k, chain.model[leaving] = k - 1, False
        for i in range(_place(chain, chain.starts[leaving] + index), k):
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
    for index in range(_width(chain, entering)):
        order[k], chain.model[entering] = chain.starts[entering] + index, True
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

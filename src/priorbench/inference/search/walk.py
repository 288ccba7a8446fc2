"""A depth-first walk over all subsets of some columns, for many starting models side by side.

Each node holds the QR triangle of the undecided columns and y. Taking the first column costs
nothing, and leaving it out costs Givens rotations, so every model is as accurate as a fresh QR.
Coefficients follow from back-substitution, which is linear: their posterior sums are carried up the
tree at a constant cost for each model. The last axis of each array runs over the starting models.
A branch that heredity forbids in all of them is never entered.
"""

import math
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.search.problem import DEPENDENT
from priorbench.inference.search.score_table import ScoreTable, score
from priorbench.numerics.jit import entry_point, kernel

# Each level's sums: the weight, the shrunk weight, then an inclusion and a coefficient a column.
WEIGHT, SHRUNK, FIRST_COLUMN = range(3)
_REFERENCE, _TOTAL, _NEXT_DRAW, _THRESHOLD, _EXCLUDED, _MODELS = range(6)


class Walk(NamedTuple):
    starts: Integers  # of the walked terms
    triangles: Floats  # level x row x column x lane; level 0 is given
    barred: Floats  # level x lane: negative if rank-deficient, minus infinity if against heredity
    parent_codes: Integers  # for each walked term, the code of the terms it needs
    start_codes: Integers
    start_columns: Integers
    start_terms: Integers
    log_prior: Floats
    sums: Floats
    joint: Floats
    by_size: Floats
    best_scores: Floats
    best_codes: Integers
    sampled_codes: Integers


@entry_point
def walk(rng: np.random.Generator, table: ScoreTable, w: Walk) -> tuple[float, int, int]:
    """Returns the log weight that the sums are relative to, the count of models that heredity
    allows, and how many of those are excluded for their rank.

    A model's code has one bit for each term, the first term's highest.
    """
    terms, columns, lanes = len(w.starts) - 1, w.starts[-1], len(w.start_codes)
    holder = np.zeros(columns + 1, np.int64)  # the level that holds each node's triangle
    counts = np.zeros((2, terms + 1), np.int64)
    work, carry = np.zeros((3, lanes)), np.zeros((columns + 1, lanes))
    running = np.array([-math.inf, 0.0, 0.0, -math.inf, 0.0, 0.0])
    code, changed, in_any_lane = 0, 0, w.start_codes[-1]
    while True:
        for term in range(changed, terms):
            taken = (code >> (terms - 1 - term)) & 1
            for column in range(w.starts[term], w.starts[term + 1]):
                triangle = w.triangles[holder[column]]
                holder[column + 1] = holder[column] if taken else column + 1
                if not taken:
                    _leave_out(triangle, w.triangles[column + 1], column, carry, work)
                pivots, before, after = (
                    triangle[column, column],
                    w.barred[column],
                    w.barred[column + 1],
                )
                least = DEPENDENT * taken
                for lane in range(lanes):
                    after[lane] = before[lane] - (1.0 if abs(pivots[lane]) < least else 0.0)
            if taken and w.parent_codes[term]:
                _bar_orphans(w, w.parent_codes[term] & ~code, w.barred[w.starts[term + 1]])
            counts[0, term + 1] = counts[0, term] + taken
            counts[1, term + 1] = counts[1, term] + taken * (w.starts[term + 1] - w.starts[term])
        residuals = w.triangles[holder[columns], columns, columns]
        _visit(rng, table, w, residuals, code, counts[0, terms], counts[1, terms], work[0], running)
        for changed in range(terms - 1, -1, -1):
            taken = (code >> (terms - 1 - changed)) & 1
            for column in range(w.starts[changed + 1] - 1, w.starts[changed] - 1, -1):
                second = taken == 1 and column == w.starts[changed]
                _ascend(w, w.triangles[holder[column], column], column, taken, second, work[0])
            if not taken and not w.parent_codes[changed] & ~(code | in_any_lane):
                break
        else:
            return running[_REFERENCE], int(running[_MODELS]), int(running[_EXCLUDED])
        later = terms - 1 - changed
        code = (code >> later | 1) << later


@kernel
def _bar_orphans(w: Walk, needed: int, barred: Floats) -> None:
    for lane in range(len(barred)):
        if needed & ~w.start_codes[lane]:
            barred[lane] = -math.inf


@kernel
def _leave_out(source: Floats, target: Floats, column: int, carry: Floats, work: Floats) -> None:
    """Rotate the left-out column's row into the triangle below it."""
    size, lanes, cosines, sines = len(carry), carry.shape[1], work[0], work[1]
    for i in range(column + 1, size):
        extra = source[column] if i == column + 1 else carry
        old, new, spare = source[i, i], target[i, i], extra[i]
        for lane in range(lanes):
            new[lane] = math.sqrt(old[lane] ** 2 + spare[lane] ** 2)
        if i == size - 1:
            return
        for lane in range(lanes):
            empty = new[lane] < 1e-140
            inverse = 1.0 / (1.0 if empty else new[lane])
            cosines[lane], sines[lane] = (
                1.0 if empty else old[lane] * inverse,
                spare[lane] * inverse,
            )
        for j in range(i + 1, size):
            old, new, spare, left = source[i, j], target[i, j], extra[j], carry[j]
            for lane in range(lanes):
                new[lane] = cosines[lane] * old[lane] + sines[lane] * spare[lane]
            rotated = work[2]
            for lane in range(lanes):
                rotated[lane] = cosines[lane] * spare[lane] - sines[lane] * old[lane]
            for lane in range(lanes):
                left[lane] = rotated[lane]


@kernel
def _visit(
    rng: np.random.Generator,
    table: ScoreTable,
    w: Walk,
    residuals: Floats,
    code: int,
    terms: int,
    columns: int,
    scores: Floats,
    running: Floats,
) -> None:
    level, most = len(w.sums) - 1, len(table.rules.first) - 2
    weights, shrunk, barred = w.sums[level, WEIGHT], w.sums[level, SHRUNK], w.barred[level]
    peak = -math.inf
    running[_MODELS] += len(scores)
    for lane in range(len(scores)):
        k = columns + w.start_columns[lane]
        if k > most or barred[lane] < 0.0:
            scores[lane], shrunk[lane] = -math.inf, 0.0
            if barred[lane] == -math.inf:
                running[_MODELS] -= 1.0
            else:
                running[_EXCLUDED] += 1.0
            continue
        log_b, shrunk[lane] = score(table, k, residuals[lane] ** 2)
        scores[lane] = log_b + w.log_prior[terms + w.start_terms[lane]]
        peak = scores[lane] if scores[lane] > peak else peak
    if peak == -math.inf:
        for lane in range(len(scores)):
            weights[lane] = 0.0
        return
    if peak > running[_REFERENCE] + 100.0:
        _rescale(w, running, peak)
    total, reference, by_size = 0.0, running[_REFERENCE], w.by_size[terms]
    for lane in range(len(scores)):
        gap = scores[lane] - reference
        weights[lane] = math.exp(gap) if gap > -600.0 else 0.0
    for lane in range(len(scores)):
        shrunk[lane] *= weights[lane]
        by_size[lane] += weights[lane]
        total += weights[lane]
    if peak > running[_THRESHOLD]:
        for lane in range(len(scores)):
            if scores[lane] > running[_THRESHOLD]:
                running[_THRESHOLD] = _rank(w, scores[lane], w.start_codes[lane] + code)
    if running[_TOTAL] + total <= running[_NEXT_DRAW]:
        running[_TOTAL] += total
        return
    for lane in range(len(scores)):
        _offer(rng, w.sampled_codes, running, weights[lane], w.start_codes[lane] + code)


@kernel
def _rescale(w: Walk, running: Floats, reference: float) -> None:
    factor, running[_REFERENCE] = math.exp(running[_REFERENCE] - reference), reference
    running[_TOTAL] *= factor
    running[_NEXT_DRAW] *= factor
    for lane in range(w.sums.shape[2]):
        for level in range(len(w.sums)):
            # The deepest level holds this visit's shrinkage, and no weight yet.
            for row in range(w.sums.shape[1] if level < len(w.sums) - 1 else 0):
                w.sums[level, row, lane] *= factor
            for column in range(len(w.joint)):
                w.joint[level, column, lane] *= factor
        for size in range(len(w.by_size)):
            w.by_size[size, lane] *= factor


@kernel
def _rank(w: Walk, value: float, code: int) -> float:
    """Insert into the sorted list of the best models; returns the score of its last."""
    place = len(w.best_scores) - 1
    while place > 0 and w.best_scores[place - 1] < value:
        w.best_scores[place], w.best_codes[place] = (
            w.best_scores[place - 1],
            w.best_codes[place - 1],
        )
        place -= 1
    w.best_scores[place], w.best_codes[place] = value, code
    return float(w.best_scores[-1])


@kernel
def _offer(
    rng: np.random.Generator, slots: Integers, running: Floats, weight: float, code: int
) -> None:
    """Keep each slot an independent draw from the models so far.

    A slot changes hands at the events of a Poisson process of rate one in the log of the total.
    """
    running[_TOTAL] += weight
    if running[_TOTAL] > 2.0 * running[_NEXT_DRAW]:
        # A long way to go: settle the event that is due, then the rest slot by slot.
        slots[int(rng.random() * len(slots))] = code
        for slot in range(len(slots)):
            if rng.random() * running[_TOTAL] >= running[_NEXT_DRAW]:
                slots[slot] = code
        running[_NEXT_DRAW] = running[_TOTAL] * math.exp(rng.standard_exponential() / len(slots))
    while running[_TOTAL] > running[_NEXT_DRAW]:
        slots[int(rng.random() * len(slots))] = code
        running[_NEXT_DRAW] *= math.exp(rng.standard_exponential() / len(slots))


@kernel
def _pass_up(target: Floats, source: Floats, second: bool) -> None:
    if second:
        for lane in range(len(target)):
            target[lane] += source[lane]
    else:
        for lane in range(len(target)):
            target[lane] = source[lane]


@kernel
def _ascend(w: Walk, row: Floats, column: int, taken: int, second: bool, solved: Floats) -> None:
    """Give a finished branch's sums to its parent: to start them, or as its `second` branch."""
    parent, child, columns = w.sums[column], w.sums[column + 1], len(w.sums) - 1
    lanes, own = len(solved), FIRST_COLUMN + 2 * column
    for index in range(FIRST_COLUMN):
        _pass_up(parent[index], child[index], second)
    for index in range(own + 2, len(parent)):
        _pass_up(parent[index], child[index], second)
    inclusion, coefficient = parent[own], parent[own + 1]
    if not taken:
        for lane in range(lanes):
            inclusion[lane], coefficient[lane] = 0.0, 0.0
        return
    response, shrunk = row[columns], child[SHRUNK]
    for lane in range(lanes):
        solved[lane] = response[lane] * shrunk[lane]
    for later in range(column + 1, columns):
        entries, together = row[later], w.joint[column, later]
        inclusion, coefficient = (
            child[FIRST_COLUMN + 2 * later],
            child[FIRST_COLUMN + 2 * later + 1],
        )
        for lane in range(lanes):
            solved[lane] -= entries[lane] * coefficient[lane]
            together[lane] += inclusion[lane]
    inclusion, coefficient, weight, pivots = (
        parent[own],
        parent[own + 1],
        child[WEIGHT],
        row[column],
    )
    for lane in range(lanes):
        inclusion[lane] = weight[lane]
        coefficient[lane] = solved[lane] / (pivots[lane] if weight[lane] > 0.0 else 1.0)

"""Moves with all the large parts integrated out, which are then drawn together.

Given many large parts the variances can hardly move, and k changes only by a short random walk.
These moves cross between sparse and dense fits, and the joint draw undoes collinearity. They need
a factorisation: of k x k if few slopes are large, and else of rows x rows.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.state import Model, State
from priorbench.numerics.elimination import (
    TILE_ROWS,
    add_multiple,
    back_substitute,
    dot,
    eliminate,
    forward_substitute,
    padded,
    subtract_products,
)
from priorbench.numerics.jit import kernel, large_kernel

_NEW_BUNDLE, _NEW_COUNT, _NEW_TOTAL, _NEW_SPLIT, _KINDS = range(5)
_FEW = 0.4  # large parts for each row, up to which the k x k form is cheaper
_LARGEST_MATRIX, _COLUMNS_AT_ONCE = 1500, 64
BUDGET = 2.5  # the multiplications that these moves may take, over a sweep's
_LEAST_PIVOT = 1e-11  # of its diagonal entry; a smaller one is mostly rounding error


class Workspace(NamedTuple):
    """Where there are two of a thing, one is for the present state and one for a trial."""

    members: Integers  # the columns, those with a large part first
    chunk: Floats
    grams: Floats  # minus the sum of the members' outer products
    matrix: Floats
    multipliers: Floats
    pivots: Floats
    weights: Floats
    solution: Floats
    chances: Floats  # of trying these moves, for each k


def make_workspace(model: Model, budget: float, least: float = 0.0) -> Workspace:
    p, rows = len(model.columns), model.rank
    size, k = min(rows, _LARGEST_MATRIX), np.arange(p + 1.0)
    few = k <= _FEW * rows
    # The rows x rows form has tiled kernels, which multiply about three times as fast.
    work = np.where(few, 2 * k * k * rows + k**3, (rows * rows * k + rows**3) / 3)
    chances = np.minimum(max(budget * p * (rows + 50), least) / (work + 1), 1.0)
    chances[np.where(few, k, rows) > _LARGEST_MATRIX] = 0.0
    return Workspace(
        members=np.zeros((2, p), np.int64),
        chunk=padded(_COLUMNS_AT_ONCE, size),
        grams=padded(2, size, size),
        matrix=padded(size, size),
        multipliers=padded(2, size, size),
        pivots=np.zeros((2, size)),
        weights=np.zeros((2, len(model.squares))),
        solution=np.zeros(size),
        chances=chances,
    )


@kernel
def _is_few(model: Model, count: int) -> bool:
    return count <= _FEW * model.rank


@large_kernel
def _find_gram(model: Model, work: Workspace, members: Integers, gram: Floats) -> None:
    count = len(members)
    if _is_few(model, count):
        return
    rows = model.rank
    for row in range(len(gram)):
        for column in range(gram.shape[1]):
            gram[row, column] = 0.0
    for first in range(0, count, _COLUMNS_AT_ONCE):
        size = min(_COLUMNS_AT_ONCE, count - first)
        for a in range(size):
            source, target = model.columns[members[first + a]], work.chunk[a]
            for i in range(rows):
                target[i] = source[i]
        for row in range(0, rows, TILE_ROWS):
            subtract_products(gram, work.chunk, work.chunk, 0, size, row, rows)


@large_kernel
def _factorise(
    model: Model,
    state: State,
    work: Workspace,
    slot: int,
    gram: Floats,
    members: Integers,
    each: float,
) -> float:
    """The log determinant that the large parts add, or NaN if rounding would spoil it."""
    count = len(members)
    weights, pivots, few = work.weights[slot], work.pivots[slot], _is_few(model, count)
    size, scaled, matrix = count if few else model.rank, state.by_row, work.matrix
    for a in range(size):
        row = matrix[a]
        for b in range(len(row)):
            row[b] = 0.0
        if few:
            column = model.columns[members[a]]
            for i in range(len(weights)):
                scaled[i] = each * weights[i] * column[i]
            for b in range(a, size):
                row[b] = dot(scaled, model.columns[members[b]])
            row[a] += 1.0
        else:
            add_multiple(row, -each, gram[a])
            row[a] += 1.0 / weights[a]
        pivots[a] = row[a]
    eliminate(matrix, work.multipliers[slot], 0, size, size)
    total = 0.0
    for a in range(size):
        if not matrix[a, a] > _LEAST_PIVOT * pivots[a]:
            return math.nan
        pivots[a] = matrix[a, a]
        total += math.log(pivots[a] if few else pivots[a] * weights[a])
    return total


@large_kernel
def _solve(
    model: Model, work: Workspace, slot: int, members: Integers, each: float, target: Floats
) -> None:
    """If few are large, find their posterior mean for a response; else its precision times it."""
    few, weights = _is_few(model, len(members)), work.weights[slot]
    solution = work.solution[: len(members) if few else model.rank]
    for a in range(len(solution)):
        if few:
            column, score = model.columns[members[a]], 0.0
            for i in range(len(target)):
                score += column[i] * weights[i] * target[i]
            solution[a] = each * score
        else:
            solution[a] = target[a]
    forward_substitute(work.multipliers[slot], solution)
    for a in range(len(solution)):
        solution[a] /= work.pivots[slot, a]
    back_substitute(work.multipliers[slot], solution)


@large_kernel
def _sum_of_squares(
    model: Model, state: State, work: Workspace, slot: int, members: Integers, each: float
) -> float:
    count = len(members)
    _solve(model, work, slot, members, each, state.response)
    if not _is_few(model, count):
        return model.leftover + dot(work.solution[: model.rank], state.response)
    solution = work.solution[:count]
    # From the residuals, as a difference of two sums would lose a close fit to rounding.
    residual, total = state.by_row, model.leftover + dot(solution, solution) / each
    for i in range(len(residual)):
        residual[i] = state.response[i]
    for a in range(count):
        add_multiple(residual, -solution[a], model.columns[members[a]])
    for i in range(len(residual)):
        total += work.weights[slot, i] * residual[i] ** 2
    return total


@large_kernel
def _draw_large_parts(
    rng: np.random.Generator,
    model: Model,
    state: State,
    work: Workspace,
    slot: int,
    members: Integers,
) -> None:
    """A draw from the prior, plus the posterior mean for what it leaves of a perturbed response."""
    shared, gap, large = state.shared, state.by_row, state.large
    count, sigma = int(shared[s.COUNT]), math.sqrt(shared[s.NOISE])
    each = s.large_variance(shared, shared[s.LARGE], count)
    for i in range(len(gap)):
        state.weights[i], state.fitted[i] = work.weights[slot, i], 0.0
        gap[i] = state.response[i] - sigma * s.normal(rng) / math.sqrt(state.weights[i])
    for j in range(len(large)):
        large[j] = 0.0
    for j in members:
        large[j] = sigma * math.sqrt(each) * s.normal(rng)
        add_multiple(gap, -large[j], model.columns[j])
    _solve(model, work, slot, members, each, gap)
    solution = work.solution[: model.rank]
    for a in range(count):
        j = members[a]
        large[j] += solution[a] if _is_few(model, count) else each * dot(solution, model.columns[j])
        add_multiple(state.fitted, large[j], model.columns[j])


@large_kernel
def _propose_count(rng: np.random.Generator, work: Workspace, subset: int, count: int) -> int:
    """Add or remove members at random, by a step in log k. Returns 0 if the prior refuses it."""
    members, p = work.members[1 - subset], work.members.shape[1]
    # k is taken to be the nearest whole number to a real one, whose log takes the step.
    real = count + rng.random() - 0.5
    new_real = real * math.exp(s.draw_step(rng, 0.3, 1.5))
    new = int(min(new_real, p + 1.0) + 0.5)
    if not 1 <= new <= p or new == count:
        return 0
    odds = (new_real / new) / (real / count) * work.chances[new] / work.chances[count]
    if not rng.random() < odds:
        return 0
    for place in range(p):
        members[place] = work.members[subset, place]
    for step in range(abs(new - count)):
        place = count + step if new > count else count - 1 - step
        first, choices = (place, p - place) if new > count else (0, place + 1)
        other = first + int(rng.random() * choices)
        members[place], members[other] = members[other], members[place]
    return new


@large_kernel
def _propose_bundle(
    rng: np.random.Generator, model: Model, work: Workspace, subset: int, count: int
) -> int:
    """Each column of a bundle joins the members, or leaves them. Returns 0 if none is left."""
    members, p, bundles = work.members[1 - subset], work.members.shape[1], len(model.bundles)
    if not bundles:
        return 0
    for place in range(p):
        members[place] = work.members[subset, place]
    bundle = model.bundles[int(bundles * rng.random() ** 2)]  # the best come first
    # Some may be members already, so half the time a few are passed over.
    chance = 1.0 if rng.random() < 0.5 else 0.7
    for column in bundle:
        if column >= 0 and rng.random() < chance:
            place = 0
            while members[place] != column:
                place += 1
            edge = count - 1 if place < count else count
            members[place], members[edge] = members[edge], members[place]
            count += -1 if place < count else 1
    return count


@kernel
def _log_prior_of_set(p: int, count: int) -> float:
    """P(k) ∝ 1/k, shared among the sets of that size."""
    return math.lgamma(count) + math.lgamma(p - count + 1)


@large_kernel
def move_collapsed(
    rng: np.random.Generator, model: Model, state: State, work: Workspace, backwards: bool
) -> None:
    """Tried less often where it costs more. A change of k makes up for that in its odds."""
    shared, count, p = state.shared, int(state.shared[s.COUNT]), len(state.large)
    if not rng.random() < work.chances[count]:
        return
    front = 0
    for j in range(p):
        work.members[1, front if state.large[j] else p - 1 - (j - front)] = j
        front += state.large[j] != 0.0
    slot: Any = np.int64(0)
    subset: Any = np.int64(0)
    log_density, squares = 0.0, 0.0
    least_step = 4.0 / math.sqrt(model.rank)
    # The first round only finds the present density.
    for attempt in range(-1, _KINDS):
        kind = _KINDS - 1 - attempt if backwards and attempt >= 0 else attempt
        small, large, new_count = shared[s.SMALL], shared[s.LARGE], count
        log_odds = 0.0  # of the sets, where the proposal has not allowed for them
        if kind == _NEW_BUNDLE:
            new_count = _propose_bundle(rng, model, work, subset, count)
            if new_count:
                large += s.draw_step(rng, 2.0, 12.0)  # such slopes are far larger than the others
                log_odds = _log_prior_of_set(p, new_count) - _log_prior_of_set(p, count)
                log_odds += math.log(work.chances[new_count] / work.chances[count])
        elif kind == _NEW_COUNT:
            new_count = _propose_count(rng, work, subset, count)
        elif kind == _NEW_TOTAL:
            step = s.draw_step(rng, least_step, 4.0)
            small, large = small + step, large + step
        elif kind == _NEW_SPLIT:
            logit = large - small + s.draw_step(rng, 1.5, 10.0)
            total = math.log(math.exp(small) + math.exp(large))
            small = total - math.log(1.0 + math.exp(logit))
            large = small + logit
        new_height = s.log_prior(model.constants, small, large)
        if attempt >= 0 and not (new_count and new_height + log_odds > -math.inf):
            continue
        trial, new_subset = 1 - slot, 1 - subset if kind <= _NEW_COUNT else subset
        members, gram = work.members[new_subset, :new_count], work.grams[new_subset]
        if new_subset != subset:
            _find_gram(model, work, members, gram)
        each = s.large_variance(shared, large, new_count)
        new_height -= 0.5 * s.find_weights(model, shared, small, work.weights[trial])
        new_height -= 0.5 * _factorise(model, state, work, trial, gram, members, each)
        if math.isnan(new_height):
            if attempt < 0:
                return
            continue
        new_squares = _sum_of_squares(model, state, work, trial, members, each)
        if attempt >= 0:
            gain, noise = s.gain_in_fit(model, shared[s.NOISE], squares, new_squares, 0.0)
            if not s.accept(rng, gain + log_odds + new_height - log_density):
                continue
            shared[s.SMALL], shared[s.LARGE] = small, large
            shared[s.COUNT], shared[s.NOISE] = new_count, noise
        slot, subset, count = trial, new_subset, new_count
        log_density, squares = new_height, new_squares
    _draw_large_parts(rng, model, state, work, slot, work.members[subset, :count])

"""Exchange the columns that have a large part, with all those parts integrated out.

In a spectrum, a few large parts of opposite signs cancel almost exactly. Given the others, none can
move even to a neighbouring column. With the others free to adjust, it can go anywhere that suits.
"""

import math
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.membership import draw_candidates, pick, score_and_information
from priorbench.inference.adaptive.state import Model, State
from priorbench.numerics import elementary
from priorbench.numerics.elimination import add_multiple, copy, dot
from priorbench.numerics.jit import large_kernel

_MOST_MEMBERS = 24
# Of a part's variance times the information on it. Beyond it, what the others leave is rounding.
_MOST_PRECISE = 1e12


class Exchange(NamedTuple):
    """Workspace. A member's place is its index among the candidates."""

    places: Integers
    products: Floats  # member x candidate, of their weighted columns
    factor: Floats  # the same, as rows of the Cholesky factor of the parts' precision
    whitened: Floats  # each member's score, given those before it, over its sd
    alone: Floats  # each candidate's score, and its information
    given: Floats  # those two, given the members


def make_exchange(model: Model) -> Exchange:
    """The move pays only where some columns matter together, so it has no room elsewhere."""
    most, p = (_MOST_MEMBERS, len(model.columns)) if len(model.bundles) else (0, 0)
    products, factor, alone, given = (np.zeros((rows, p)) for rows in (most, most, 2, 2))
    return Exchange(np.zeros(most, np.int64), products, factor, np.zeros(most), alone, given)


@large_kernel
def _find_products(model: Model, state: State, candidates: Integers, j: int, row: Floats) -> None:
    for i in range(len(state.by_row)):
        state.by_row[i] = state.weights[i] * model.columns[j, i]
    for c in range(len(candidates)):
        row[c] = dot(state.by_row, model.columns[candidates[c]])


@large_kernel
def _condition(work: Exchange, members: int, candidates: int, each: float) -> None:
    """On so many of the members, the first ones."""
    scores, information = work.given[0, :candidates], work.given[1, :candidates]
    copy(scores, work.alone[0, :candidates], 1.0)
    copy(information, work.alone[1, :candidates], 1.0)
    for a in range(members):
        place, row, products = work.places[a], work.factor[a, :candidates], work.products[a]
        root = math.sqrt(max(information[place], 0.0) + 1.0 / each)
        copy(row, products[:candidates], 1.0 / root)
        for b in range(a):
            add_multiple(row, -work.factor[b, place] / root, work.factor[b])
        whitened = work.whitened[a] = scores[place] / root
        for c in range(candidates):
            scores[c] -= whitened * row[c]
            information[c] -= row[c] * row[c]
        row[place] = root


@large_kernel
def _draw_place(
    rng: np.random.Generator,
    model: Model,
    state: State,
    work: Exchange,
    candidates: Integers,
    each: float,
) -> int:
    """Of the last member, given where the others are."""
    others, chances = int(state.shared[s.COUNT]) - 1, state.by_column[0, : len(candidates)]
    _condition(work, others, len(candidates), each)
    scores, precisions = work.given[0], work.given[1]
    for c in range(len(candidates)):
        precisions[c] = max(precisions[c], 0.0) + 1.0 / each
        chances[c] = 0.5 * scores[c] ** 2 / (precisions[c] * state.shared[s.NOISE])
    for place in work.places[:others]:
        chances[place] = -math.inf
    peak = -math.inf
    for gain in chances:
        peak = max(peak, gain)
    for c in range(len(candidates)):
        chances[c] = elementary.exp(chances[c] - peak) / math.sqrt(precisions[c])
        chances[c] /= model.candidate_probabilities[candidates[c]]
    for place in work.places[:others]:
        chances[place] = 0.0
    return pick(rng, chances)


@large_kernel
def exchange_members(rng: np.random.Generator, model: Model, state: State, work: Exchange) -> None:
    """As many Gibbs steps as there are members, each for one at random, and then their parts."""
    shared, large, count = state.shared, state.large, int(state.shared[s.COUNT])
    each, last = s.large_variance(shared, shared[s.LARGE], count), count - 1
    most_information = dot(state.weights, model.squares)
    if not 2 <= count <= len(work.places) or each * most_information > _MOST_PRECISE * len(large):
        return
    candidates, found = state.candidates[: draw_candidates(rng, model, state)], 0
    for i in range(len(state.by_row)):
        state.by_row[i], state.fitted[i] = state.weights[i] * state.response[i], 0.0
    for c in range(len(candidates)):
        column = model.columns[candidates[c]]
        work.alone[0, c], work.alone[1, c] = score_and_information(
            column, state.by_row, state.weights
        )
        if large[candidates[c]] != 0.0:
            work.places[found], found, large[candidates[c]] = c, found + 1, 0.0
    for a in range(count):
        _find_products(model, state, candidates, candidates[work.places[a]], work.products[a])
    for _ in range(count):
        lifted = int(count * rng.random())
        work.places[lifted], work.places[last] = work.places[last], work.places[lifted]
        one, other = work.products[lifted], work.products[last]
        for c in range(len(candidates)):
            one[c], other[c] = other[c], one[c]
        place = _draw_place(rng, model, state, work, candidates, each)
        if place != work.places[last]:
            work.places[last] = place
            _find_products(model, state, candidates, candidates[place], other)
    _condition(work, count, len(candidates), each)
    for a in range(last, -1, -1):
        part = work.whitened[a] + math.sqrt(shared[s.NOISE]) * s.normal(rng)
        for place in work.places[a + 1 : count]:
            part -= work.factor[a, place] * large[candidates[place]]
        j = candidates[work.places[a]]
        large[j] = part / work.factor[a, work.places[a]]
        add_multiple(state.fitted, large[j], model.columns[j])

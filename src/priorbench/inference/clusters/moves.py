"""Moves of the random effects, given the coefficients. Each takes a fixed number of passes over the
rows."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.layout import Draws
from priorbench.inference.clusters import state as s
from priorbench.inference.clusters.covariance import find_precision, move_root
from priorbench.inference.clusters.state import Grouping, State
from priorbench.inference.glm.likelihood import Rows
from priorbench.numerics.elimination import add_multiple, dot, multiply
from priorbench.numerics.jit import kernel, large_kernel

_TABLE_ROWS = 3


@kernel
def _times_precision(
    state: State, rows: Rows, term: int, e: int, values: Floats, place: int
) -> float:
    """Entry e of the term's precision times one level's values."""
    total = 0.0
    for f in range(rows.sizes[term]):
        total += state.precisions[term, e, f] * values[place + f]
    return total


@kernel  # as a call, passing its arguments would take 20 times as long as its work
def _of_level(
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    term: int,
    place: int,
    step: Floats,
    gradient: Floats,
) -> float:
    """The log posterior after a step of one level's effects. It leaves that level's linear
    predictors in `trial`, and the gradient as `square` whitens it."""
    start, end, size = grouping.starts[place], grouping.starts[place + 1], rows.sizes[term]
    eta, scores, members = state.trial[: end - start], state.scores[: end - start], grouping.members
    for i in range(end - start):
        eta[i] = state.eta[members[start + i]] + step[0]
    for e in range(1, size):
        for i in range(end - start):
            eta[i] += step[e] * grouping.multipliers[term, e, members[start + i]]
    table = grouping.tables[_TABLE_ROWS * start : _TABLE_ROWS * end].reshape(
        (_TABLE_ROWS, end - start)
    )
    height: float = likelihood(eta, table, dispersion, rows.constants, scores)
    for e in range(size):
        slope = -_times_precision(state, rows, term, e, state.values, place)
        slope -= _times_precision(state, rows, term, e, step, 0)
        height += 0.5 * slope * (state.values[place + e] + step[e])
        for i in range(end - start):
            slope += scores[i] * grouping.multipliers[term, e, members[start + i]]
        gradient[e] = slope
    s.solve_lower(state.square, gradient, size)
    return height


@kernel
def _factorise_curvature(
    grouping: Grouping, state: State, rows: Rows, sharpness: float, term: int, place: int
) -> None:
    """By Cholesky's method, for the log posterior of one level's effects, into `square`."""
    triangle = state.square
    for e in range(rows.sizes[term]):
        for f in range(e + 1):
            rest = sharpness * grouping.information[place + e, f] + state.precisions[term, e, f]
            for g in range(f):
                rest -= triangle[e, g] * triangle[f, g]
            triangle[e, f] = math.sqrt(rest) if e == f else rest / triangle[f, f]


@large_kernel
def _move_each(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    term: int,
) -> None:
    size, sharpness, triangle = (
        rows.sizes[term],
        dispersion**grouping.dispersion_power,
        state.square,
    )
    step, whitened = state.by_effect[0], state.by_effect[1]
    before, after = state.by_effect[2], state.by_effect[3]
    for place in range(rows.firsts[term], rows.firsts[term + 1], size):
        _factorise_curvature(grouping, state, rows, sharpness, term, place)
        for e in range(size):
            step[e] = 0.0
        reach = s.draw_reach(rng)
        gain = -_of_level(grouping, state, rows, likelihood, dispersion, term, place, step, before)
        for e in range(size - 1, -1, -1):
            whitened[e] = step[e] = s.draw_step(rng, before[e], 1.0, reach)
            for f in range(e + 1, size):
                step[e] -= triangle[f, e] * step[f]
            step[e] /= triangle[e, e]
        gain += _of_level(grouping, state, rows, likelihood, dispersion, term, place, step, after)
        for e in range(size):
            gain += s.proposal_gain(whitened[e], before[e], after[e], 1.0, reach)
        if gain > -rng.standard_exponential():
            for e in range(size):
                state.values[place + e] += step[e]
            start = grouping.starts[place]
            for i in range(grouping.starts[place + 1] - start):
                state.eta[grouping.members[start + i]] = state.trial[i]


@large_kernel
def _trade(
    rng: np.random.Generator, grouping: Grouping, state: State, rows: Rows, pair: int
) -> None:
    """Raise a school's effect and lower those of all its classes, which no row notices. For
    crossed terms that is all the levels of one against all those of the other."""
    components = grouping.components[pair]
    pulls, precisions = state.by_component[0], state.by_component[1]
    for component in range(len(pulls)):
        pulls[component] = precisions[component] = 0.0
    for side in range(2):
        term, e = grouping.pairs[pair, side, 0], grouping.pairs[pair, side, 1]
        for place in range(rows.firsts[term], rows.firsts[term + 1], rows.sizes[term]):
            pull = _times_precision(state, rows, term, e, state.values, place)
            pulls[components[place]] += (2 * side - 1) * pull
            precisions[components[place]] += state.precisions[term, e, e]
    steps = pulls
    for component in range(len(pulls)):
        if precisions[component]:
            steps[component] = s.draw_step(rng, pulls[component], precisions[component], 1.0)
    for side in range(2):
        term, e = grouping.pairs[pair, side, 0], grouping.pairs[pair, side, 1]
        for place in range(rows.firsts[term], rows.firsts[term + 1], rows.sizes[term]):
            state.values[place + e] += (1 - 2 * side) * steps[components[place]]


@large_kernel
def _trade_with_coefficient(
    rng: np.random.Generator, grouping: Grouping, state: State, rows: Rows, partner: int
) -> None:
    """Raise a coefficient and lower the effects to match, which no row notices. With few levels
    their sd ranges widely, and the coefficients' sampler has steps of only one length."""
    j, term = grouping.partners[partner, 0], grouping.partners[partner, 1]
    matching, precision = grouping.partner_values[partner], grouping.partner_priors[partner, 1]
    pull = precision * (grouping.partner_priors[partner, 0] - state.beta[j] - state.moved[j])
    for place in range(rows.firsts[term], rows.firsts[term + 1], rows.sizes[term]):
        for e in range(rows.sizes[term]):
            weighted = _times_precision(state, rows, term, e, matching, place)
            pull += weighted * state.values[place + e]
            precision += weighted * matching[place + e]
    step = s.draw_step(rng, pull, precision, 1.0)
    add_multiple(state.values, -step, matching)
    _move_coefficient(grouping, state, j, step)


@kernel
def _move_coefficient(grouping: Grouping, state: State, j: int, step: float) -> None:
    state.moved[j] += step
    add_multiple(state.centred_eta, step, grouping.columns[j])


@large_kernel
def _take_over(grouping: Grouping, state: State, rows: Rows) -> None:
    """Find the effects, from what the coefficients' sampler has held fixed."""
    n, identity = len(rows.offsets), state.square
    for i in range(n):
        state.eta[i] = state.centred_eta[i] + rows.offsets[i]
    for term in range(len(rows.sizes)):
        size, typical = rows.sizes[term], grouping.typical[term]
        for place in range(rows.firsts[term], rows.firsts[term + 1], size):
            for e in range(size):
                state.values[place + e] = 0.0
                for f in range(e + 1):
                    whitened = rows.targets[place + f] - state.centred_eta[n + place + f]
                    state.values[place + e] += typical[e, f] * whitened
        for e in range(size):
            for f in range(size):
                identity[e, f] = e == f
        find_precision(state, term, size, identity, state.precisions[term])


@large_kernel
def _hand_over(grouping: Grouping, state: State, rows: Rows) -> None:
    """Set what the coefficients' sampler holds fixed."""
    n, sums = len(rows.offsets), state.normals
    for i in range(n):
        rows.offsets[i] = 0.0
    for term in range(len(rows.sizes)):
        size, typical, places = rows.sizes[term], grouping.typical[term], grouping.places[term]
        find_precision(state, term, size, typical, rows.precisions[term])
        for place in range(rows.firsts[term], rows.firsts[term + 1], size):
            for e in range(size):
                rows.targets[place + e] = state.values[place + e]
            s.solve_lower(typical, rows.targets[place:], size)
            for e in range(size):
                rows.targets[place + e] += state.centred_eta[n + place + e]
                sums[place + e] = dot(typical[e, : e + 1], rows.targets[place:])
        for e in range(size):
            for i in range(n):
                rows.offsets[i] += sums[places[i] + e] * grouping.multipliers[term, e, i]


@large_kernel
def _write(grouping: Grouping, state: State, rows: Rows, draws: Draws, column: int) -> None:
    entry = 0
    for term in range(len(rows.sizes)):
        root = state.roots[term]
        for e in range(rows.sizes[term]):
            for f in range(0 if grouping.correlated[term] else e, e + 1):
                # Turning a column's signs leaves the covariance as it is.
                draws.group_roots[entry, column] = root[e, f] * math.copysign(1.0, root[f, f])
                entry += 1
    for j in range(len(state.moved)):
        draws.coefficients[j, column] += state.moved[j]
    for place in range(len(state.values)):
        draws.random_effects[place, column] = state.values[place]


@large_kernel
def move_effects(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    draw_offsets: Any,
    draws: Draws,
    column: int,
) -> None:
    """Complete a draw, of which the coefficients and the dispersion have just been written."""
    terms, dispersion = len(rows.sizes), draws.dispersion[0, column]
    for j in range(len(state.beta)):
        state.beta[j], state.moved[j] = draws.coefficients[j, column], 0.0
    multiply(grouping.columns, state.beta, state.centred_eta)
    _take_over(grouping, state, rows)
    draw_offsets(rng, state.eta, rows.table)
    anchored = dot(grouping.anchor, state.eta)
    for term in range(terms):
        _move_each(rng, grouping, state, rows, likelihood, dispersion, term)
    for pair in range(len(grouping.pairs)):
        _trade(rng, grouping, state, rows, pair)
    for partner in range(len(grouping.partners)):
        _trade_with_coefficient(rng, grouping, state, rows, partner)
    for term in range(terms):
        move_root(rng, grouping, state, rows, likelihood, dispersion, term)
    # The intercept keeps an anchored mean where it was, so these moves need not allow for it.
    _move_coefficient(grouping, state, 0, anchored - dot(grouping.anchor, state.eta))
    _write(grouping, state, rows, draws, column)
    _hand_over(grouping, state, rows)

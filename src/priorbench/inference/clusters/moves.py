"""Moves of the random intercepts and of their sds, given the coefficients. Each takes a fixed
number of passes over the rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.layout import Draws
from priorbench.inference.glm.likelihood import Rows
from priorbench.numerics.elimination import add_multiple, multiply
from priorbench.numerics.jit import kernel, large_kernel

_TABLE_ROWS = 3


class Grouping(NamedTuple):
    """Levels are numbered on through all the terms."""

    columns: Floats  # of the centred problem
    levels: Integers  # term x row
    firsts: Integers  # each term's first level, and then the number of levels
    members: Integers  # the rows of each level in turn
    starts: Integers  # where each level's begin
    tables: Floats  # the family's table for each level's rows, one after another
    information: Floats  # on each level's intercept, at a dispersion of 1
    dispersion_power: float
    prior_scales: Floats
    pairs: Integers  # of terms
    components: Integers  # pair x level: those of the two that shared rows join have one number
    # Fixed coefficients whose columns are constant within a term's levels, as the intercept's is.
    partners: Integers  # rows of (coefficient, term)
    partner_values: Floats  # partner x level
    partner_priors: Floats  # rows of (mean, precision)


class State(NamedTuple):
    sds: Floats
    values: Floats
    moved: Floats  # each coefficient's change in these moves, for its sampler to take up
    beta: Floats  # workspace, as are the rest
    centred_eta: Floats
    eta: Floats
    trial: Floats
    scores: Floats
    by_component: Floats


@kernel
def _log_prior(sd: float, scale: float) -> float:
    """Half Student t, on 3 degrees of freedom."""
    return -2.0 * math.log(3.0 + (sd / scale) ** 2)


@kernel
def _draw_reach(rng: np.random.Generator) -> float:
    """The share of a Newton step to take. A whole one gives a fresh draw from a normal posterior,
    and short ones serve where the information is far from the usual."""
    mark = rng.random()
    return 1.0 if mark < 0.8 else 0.3 if mark < 0.95 else 0.03


@kernel
def _proposal_gain(
    step: float, before: float, after: float, precision: float, reach: float
) -> float:
    """The log chance of the step back over that of the step, from the gradients at its ends."""
    forth, back = step - reach * before / precision, step + reach * after / precision
    return 0.5 * (forth**2 - back**2) * precision / (reach * (2.0 - reach))


@kernel
def _draw_step(rng: np.random.Generator, gradient: float, precision: float, reach: float) -> float:
    spread = math.sqrt(reach * (2.0 - reach) / precision)
    return float(reach * gradient / precision + spread * rng.standard_normal())


@kernel  # as a call, passing its arguments would take 20 times as long as its work
def _of_level(
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    level: int,
    step: float,
) -> tuple[float, float]:
    """The log likelihood of one level's rows after a step of its intercept, and its derivative."""
    start, end = grouping.starts[level], grouping.starts[level + 1]
    eta, scores = state.trial[: end - start], state.scores[: end - start]
    for place in range(end - start):
        eta[place] = state.eta[grouping.members[start + place]] + step
    table = grouping.tables[_TABLE_ROWS * start : _TABLE_ROWS * end].reshape(
        (_TABLE_ROWS, end - start)
    )
    height, slope = likelihood(eta, table, dispersion, rows.constants, scores), 0.0
    for score in scores:
        slope += score
    return height, slope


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
    of_prior, sharpness = state.sds[term] ** -2, dispersion**grouping.dispersion_power
    for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
        old, reach = state.values[level], _draw_reach(rng)
        precision = sharpness * grouping.information[level] + of_prior
        height, before = _of_level(grouping, state, rows, likelihood, dispersion, level, 0.0)
        before -= of_prior * old
        step = _draw_step(rng, before, precision, reach)
        new_height, after = _of_level(grouping, state, rows, likelihood, dispersion, level, step)
        after -= of_prior * (old + step)
        gain = new_height - height - of_prior * step * (old + 0.5 * step)
        gain += _proposal_gain(step, before, after, precision, reach)
        if gain > -rng.standard_exponential():
            state.values[level] += step
            for place in range(grouping.starts[level], grouping.starts[level + 1]):
                state.eta[grouping.members[place]] += step


@large_kernel
def _move_sd_alone(rng: np.random.Generator, grouping: Grouping, state: State, term: int) -> None:
    """Quick where the data tell much about each intercept."""
    count, squares = grouping.firsts[term + 1] - grouping.firsts[term], 0.0
    for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
        squares += state.values[level] ** 2
    # Exact under p(τ) ∝ 1/τ. The true prior then accepts or rejects it.
    old, scale = state.sds[term], grouping.prior_scales[term]
    new = math.sqrt(0.5 * squares / rng.standard_gamma(0.5 * count))
    gain = _log_prior(new, scale) - _log_prior(old, scale) + math.log(new / old)
    if gain > -rng.standard_exponential():
        state.sds[term] = new


@large_kernel
def _of_sd(
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    term: int,
    step: float,
) -> tuple[float, float]:
    """The log posterior if the sd took a step and its intercepts grew with it, and its slope."""
    sd, levels, slope = state.sds[term], grouping.levels[term], 0.0
    for i in range(len(levels)):
        state.trial[i] = state.eta[i] + step / sd * state.values[levels[i]]
    height = likelihood(state.trial, rows.table, dispersion, rows.constants, state.scores)
    for i in range(len(levels)):
        slope += state.scores[i] * state.values[levels[i]]
    return height + _log_prior(sd + step, grouping.prior_scales[term]), slope / sd


@large_kernel
def _move_sd_with_intercepts(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    term: int,
) -> None:
    """Quick where they tell little (Yu and Meng 2011). A step past 0 turns every sign."""
    sd, reach, precision = state.sds[term], _draw_reach(rng), 0.0
    for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
        precision += grouping.information[level] * (state.values[level] / sd) ** 2
    precision = (
        precision * dispersion**grouping.dispersion_power + grouping.prior_scales[term] ** -2
    )
    height, before = _of_sd(grouping, state, rows, likelihood, dispersion, term, 0.0)
    step = _draw_step(rng, before, precision, reach)
    new_height, after = _of_sd(grouping, state, rows, likelihood, dispersion, term, step)
    gain = new_height - height + _proposal_gain(step, before, after, precision, reach)
    if gain > -rng.standard_exponential():
        state.sds[term] = abs(sd + step)
        for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
            state.values[level] *= (sd + step) / sd
        for i in range(len(state.eta)):
            state.eta[i] = state.trial[i]


@large_kernel
def _trade(rng: np.random.Generator, grouping: Grouping, state: State, pair: int) -> None:
    """Raise a school's intercept and lower those of all its classes, which no row notices. For
    crossed terms that is all the levels of one against all those of the other."""
    components, pulls, precisions = (
        grouping.components[pair],
        state.by_component[0],
        state.by_component[1],
    )
    for component in range(len(pulls)):
        pulls[component] = precisions[component] = 0.0
    for side in range(2):
        term = grouping.pairs[pair, side]
        for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
            pulls[components[level]] += (2 * side - 1) * state.values[level] / state.sds[term] ** 2
            precisions[components[level]] += state.sds[term] ** -2
    steps = pulls
    for component in range(len(pulls)):
        if precisions[component]:
            steps[component] = _draw_step(rng, pulls[component], precisions[component], 1.0)
    for side in range(2):
        term = grouping.pairs[pair, side]
        for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
            state.values[level] += (1 - 2 * side) * steps[components[level]]


@large_kernel
def _trade_with_coefficient(
    rng: np.random.Generator, grouping: Grouping, state: State, partner: int
) -> None:
    """Raise a coefficient and lower the intercepts to match, which no row notices. With few levels
    their sd ranges widely, and the coefficients' sampler has steps of only one length."""
    j, term = grouping.partners[partner, 0], grouping.partners[partner, 1]
    column, of_prior = grouping.partner_values[partner], state.sds[term] ** -2
    precision = grouping.partner_priors[partner, 1]
    pull = precision * (grouping.partner_priors[partner, 0] - state.beta[j] - state.moved[j])
    for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
        pull += of_prior * column[level] * state.values[level]
        precision += of_prior * column[level] ** 2
    step = _draw_step(rng, pull, precision, 1.0)
    for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
        state.values[level] -= step * column[level]
    state.moved[j] += step
    add_multiple(state.centred_eta, step, grouping.columns[j])


@large_kernel
def hand_over(grouping: Grouping, state: State, rows: Rows) -> None:
    """Set what the coefficients' sampler holds fixed."""
    n = len(rows.offsets)
    for i in range(n):
        rows.offsets[i] = 0.0
    for term in range(len(state.sds)):
        for level in range(grouping.firsts[term], grouping.firsts[term + 1]):
            rows.targets[level] = state.values[level] + state.centred_eta[n + level]
            rows.precisions[level] = state.sds[term] ** -2
        for i in range(n):
            rows.offsets[i] += rows.targets[grouping.levels[term, i]]


@large_kernel
def move_intercepts(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    draws: Draws,
    column: int,
) -> None:
    """Complete a draw, of which the coefficients and the dispersion have just been written."""
    terms, size, n = len(state.sds), len(state.beta), len(state.eta)
    for j in range(size):
        state.beta[j], state.moved[j] = draws.coefficients[j, column], 0.0
    dispersion = draws.dispersion[0, column]
    multiply(grouping.columns, state.beta, state.centred_eta)
    for i in range(n):
        state.eta[i] = state.centred_eta[i] + rows.offsets[i]
    for level in range(len(state.values)):
        state.values[level] = rows.targets[level] - state.centred_eta[n + level]
    for term in range(terms):
        _move_each(rng, grouping, state, rows, likelihood, dispersion, term)
    for pair in range(len(grouping.pairs)):
        _trade(rng, grouping, state, pair)
    for partner in range(len(grouping.partners)):
        _trade_with_coefficient(rng, grouping, state, partner)
    for j in range(size):
        draws.coefficients[j, column] += state.moved[j]
    for term in range(terms):
        _move_sd_alone(rng, grouping, state, term)
        _move_sd_with_intercepts(rng, grouping, state, rows, likelihood, dispersion, term)
        draws.group_sds[term, column] = state.sds[term]
    for level in range(len(state.values)):
        draws.random_intercepts[level, column] = state.values[level]
    hand_over(grouping, state, rows)

"""Moves of a term's covariance, by way of its root L, which turns standard normals into effects.

Each entry of L moves twice (Yu and Meng 2011): with the effects fixed, which is quick where the
data tell much about each level, and with the normals fixed, which is quick where they tell little.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.clusters import state as s
from priorbench.inference.clusters.state import Grouping, State
from priorbench.inference.glm.likelihood import Rows
from priorbench.numerics.elimination import add_multiple, dot
from priorbench.numerics.jit import kernel, large_kernel

LKJ_SHAPE = 2.0


@large_kernel
def log_prior(root: Floats, size: int, correlated: bool, scale: float) -> float:
    """The density of the root's free entries, if each sd is half Student t on 3 degrees of freedom
    and the correlations are LKJ."""
    total = 0.0
    for e in range(size):
        variance = 0.0
        for f in range(e + 1):
            variance += root[e, f] ** 2
        total -= 2.0 * math.log(3.0 + variance / scale**2)
        if correlated and e:
            # This ratio's square is a factor of the correlations' determinant. The rest is the
            # Jacobian from the sds and correlations to the root.
            log_ratio = 0.5 * math.log(root[e, e] ** 2 / variance)
            total += (2.0 * (LKJ_SHAPE - 1.0) + size - e) * log_ratio - 0.5 * e * math.log(variance)
    return total


@kernel
def _log_prior_of(grouping: Grouping, rows: Rows, term: int, root: Floats) -> float:
    return log_prior(root, rows.sizes[term], grouping.correlated[term], grouping.prior_scales[term])


@large_kernel
def _move_given_effects(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    term: int,
    e: int,
    f: int,
) -> None:
    """Stretch column e of the root, or add a multiple of it to column f. The proposal is exact
    under a prior that such a change leaves alone, and the true prior accepts or rejects it."""
    root, trial, normals, size = state.roots[term], state.square, state.normals, rows.sizes[term]
    first, last, squares, products = rows.firsts[term], rows.firsts[term + 1], 0.0, 0.0
    for place in range(first, last, size):
        squares += normals[place + f] ** 2
        products += normals[place + e] * normals[place + f]
    if e == f:
        stretch = math.sqrt(0.5 * squares / rng.standard_gamma(0.5 * (last - first) / size))
        of_root, of_normals = stretch - 1.0, 1.0 / stretch - 1.0
        gain = (size - e if grouping.correlated[term] else 1) * math.log(stretch)
    else:
        of_root = s.draw_step(rng, products, squares, 1.0)
        of_normals, gain = -of_root, 0.0
    for a in range(size):
        for b in range(size):
            trial[a, b] = root[a, b]
        trial[a, f] += of_root * root[a, e]
    gain += _log_prior_of(grouping, rows, term, trial) - _log_prior_of(grouping, rows, term, root)
    if gain > -rng.standard_exponential():
        for a in range(size):
            root[a, f] = trial[a, f]
        for place in range(first, last, size):
            normals[place + e] += of_normals * normals[place + f]


@large_kernel
def _move_with_effects(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    term: int,
    e: int,
    f: int,
) -> None:
    """Step the root's entry (e, f). The linear predictor is linear in it."""
    root, normals, direction = state.roots[term], state.normals, state.direction
    levels = range(rows.firsts[term], rows.firsts[term + 1], rows.sizes[term])
    reach, information, old = s.draw_reach(rng), 0.0, root[e, f]
    for place in levels:
        information += grouping.information[place + e, e] * normals[place + f] ** 2
    precision = information * dispersion**grouping.dispersion_power
    precision += grouping.prior_scales[term] ** -2
    for i in range(len(direction)):
        direction[i] = grouping.multipliers[term, e, i] * normals[grouping.places[term, i] + f]
    gain = -likelihood(state.eta, grouping.table, dispersion, rows.constants, state.scores)
    gain -= _log_prior_of(grouping, rows, term, root)
    before = dot(state.scores, direction)
    step = s.draw_step(rng, before, precision, reach)
    root[e, f] = old + step
    for i in range(len(direction)):
        state.trial[i] = state.eta[i] + step * direction[i]
    gain += likelihood(state.trial, grouping.table, dispersion, rows.constants, state.scores)
    gain += _log_prior_of(grouping, rows, term, root)
    gain += s.proposal_gain(step, before, dot(state.scores, direction), precision, reach)
    if gain > -rng.standard_exponential():
        add_multiple(state.eta, step, direction)
        for place in levels:
            state.values[place + e] += step * normals[place + f]
    else:
        root[e, f] = old


@large_kernel
def move_root(
    rng: np.random.Generator,
    grouping: Grouping,
    state: State,
    rows: Rows,
    likelihood: Any,
    dispersion: float,
    term: int,
) -> None:
    size = rows.sizes[term]
    for place in range(rows.firsts[term], rows.firsts[term + 1], size):
        for e in range(size):
            state.normals[place + e] = state.values[place + e]
        s.solve_lower(state.roots[term], state.normals[place:], size)
    for e in range(size):
        for f in range(0 if grouping.correlated[term] else e, e + 1):
            _move_given_effects(rng, grouping, state, rows, term, e, f)
            _move_with_effects(rng, grouping, state, rows, likelihood, dispersion, term, e, f)


@large_kernel
def find_precision(state: State, term: int, size: int, basis: Floats, precision: Floats) -> None:
    """That of the effects' coordinates along the columns of `basis`."""
    solved = state.by_effect  # its rows are the columns of L⁻¹ times the basis
    for e in range(size):
        for f in range(size):
            solved[e, f] = basis[f, e]
        s.solve_lower(state.roots[term], solved[e], size)
    for e in range(size):
        for f in range(size):
            precision[e, f] = dot(solved[e, :size], solved[f, :size])

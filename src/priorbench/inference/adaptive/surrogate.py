"""Any likelihood, by way of the normal one.

A transition draws a normal surrogate of the likelihood about the present point, runs the normal
family's moves on it, and accepts their outcome by the true likelihood. This is the auxiliary
gradient method of Titsias and Papaspiliopoulos (2018), with the average curvature built in: where
the likelihood is nearly normal, so is the surrogate, and one transition gives a fresh draw.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.layout import Draws
from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.collapsed import Workspace
from priorbench.inference.adaptive.hamiltonian import move_by_dynamics
from priorbench.inference.adaptive.point import (
    CAUTION,
    DISPERSION,
    EVERYTHING,
    SLOPES,
    Data,
    Point,
    chance_of,
    copy_state,
    evaluate,
)
from priorbench.inference.adaptive.state import Model, State
from priorbench.inference.adaptive.switches import switch_large_parts
from priorbench.inference.adaptive.transition import (
    begin_slopes,
    draw_small_fitted,
    finish_slopes,
    transition,
    write_hyperparameters,
)
from priorbench.inference.clusters.moves import move_effects
from priorbench.inference.clusters.state import Block
from priorbench.numerics.elimination import add_multiple, copy, dot, multiply, multiply_transposed
from priorbench.numerics.jit import entry_point, large_kernel

_SURROGATE_ACCEPTANCE, _STEP_ACCEPTANCE = 0.5, 0.4
_DISPERSION_STEPS_IN_GROUPS, _GREAT_CAUTION = 4, 2.0
_SURROGATE_SHARE = 0.3  # of the transitions that have the other moves


@large_kernel
def _move_along_a_line(
    rng: np.random.Generator,
    model: Model,
    state: State,
    data: Data,
    point: Point,
    likelihood: Any,
    of_dispersion: Any,
    move: int,
    rate: float,
) -> None:
    """Multiply the dispersion; or the slopes and their prior sd; or those and the rest.

    The last is the direction in which a separated posterior runs off. A change of σ leaves the
    slopes' prior variances as they are, since they would otherwise pin it.
    """
    shared, now, fixed = state.shared, point.current[0], len(data.precisions)
    step = point.tuning[move] * s.normal(rng)
    dispersion, stretch, shift, gain = point.dispersion[0], math.exp(step), 2.0 * step, 0.0
    if move == DISPERSION:
        gain -= of_dispersion(data.rows.tally, dispersion)
        gain -= s.log_sigma_prior(data.sigma_scale, dispersion**2)
        dispersion, stretch, shift = dispersion * stretch, 1.0, 0.0 if data.latent_sd else -shift
        gain += of_dispersion(data.rows.tally, dispersion)
        gain += s.log_sigma_prior(data.sigma_scale, dispersion**2)
    coordinates, eta = point.coordinates[1 - now], point.eta[1 - now]
    copy(coordinates, point.coordinates[now], stretch)
    copy(eta, point.eta[now], stretch)
    if move == SLOPES:
        for j in range(fixed):
            add_multiple(eta, point.coordinates[now, j] - coordinates[j], data.basis[j])
            coordinates[j] = point.coordinates[now, j]
    elif move == EVERYTHING:
        gain += fixed * step
    gain += evaluate(data, point, 1 - now, likelihood, dispersion) - point.log_densities[now]
    gain += s.log_prior(model.constants, shared[s.SMALL] + shift, shared[s.LARGE] + shift)
    gain -= s.log_prior(model.constants, shared[s.SMALL], shared[s.LARGE])
    if s.accept(rng, gain):
        copy_state(state, state, stretch)
        shared[s.SMALL] += shift
        shared[s.LARGE] += shift
        point.current[0], point.dispersion[0] = 1 - now, dispersion
    tuned = point.tuning[move] * math.exp(rate * (chance_of(gain) - _STEP_ACCEPTANCE))
    point.tuning[move] = min(tuned, 4.0)


@large_kernel
def _move_by_surrogate(
    rng: np.random.Generator,
    model: Model,
    state: State,
    saved: State,
    work: Workspace,
    data: Data,
    point: Point,
    likelihood: Any,
    rate: float,
) -> None:
    now, fixed, dispersion = point.current[0], len(data.precisions), point.dispersion[0]
    here, there, pull = point.coordinates[now], point.coordinates[1 - now], point.pull
    curvature = dispersion**data.dispersion_power
    # Now and then the surrogate is far more cautious, for places where the likelihood is stiff.
    careful = rng.random() < 0.05
    added = curvature * point.tuning[CAUTION] * math.exp(0.5 * s.normal(rng))
    added = 30.0 * (added + curvature) * rng.random() + added if careful else added
    precision = curvature + added
    multiply_transposed(data.basis, point.scores[now], point.gradient[now])
    for a in range(len(here)):
        pull[a] = point.gradient[now, a] + math.sqrt(added) * s.normal(rng)
        there[a] = here[a] + pull[a] / precision
    copy(state.response, there[fixed:], 1.0)
    state.shared[s.NOISE] = 1.0 / precision
    state.shared[s.UNIT] = precision * (data.latent_sd or dispersion) ** 2
    copy_state(saved, state, 1.0)
    transition(rng, model, state, work, rng.random() < 0.5)
    draw_small_fitted(rng, model, state)
    for a in range(len(there)):
        if a < fixed:
            there[a] += s.normal(rng) / math.sqrt(precision)
        else:
            there[a] = state.fitted[a - fixed] + state.small_fitted[a - fixed]
    multiply(data.basis, there, point.eta[1 - now])
    gain = evaluate(data, point, 1 - now, likelihood, dispersion) - point.log_densities[now]
    multiply_transposed(data.basis, point.scores[1 - now], point.gradient[1 - now])
    for a in range(len(here)):
        # Less the surrogate's own gain; and the chance of this surrogate from there and from here.
        change = there[a] - here[a]
        gain -= change * (pull[a] - 0.5 * precision * change)
        noise_here = pull[a] - point.gradient[now, a]
        noise_there = pull[a] - precision * change - point.gradient[1 - now, a]
        gain += 0.5 * (noise_here**2 - noise_there**2) / added
    if s.accept(rng, gain):
        point.current[0] = 1 - now
    else:
        copy_state(state, saved, 1.0)
    if not careful:
        tuned = point.tuning[CAUTION] * math.exp(rate * (_SURROGATE_ACCEPTANCE - chance_of(gain)))
        point.tuning[CAUTION] = min(max(tuned, 1e-2), 1e8)


@entry_point
def advance(
    rng: np.random.Generator,
    model: Model,
    state: State,
    saved: State,
    work: Workspace,
    data: Data,
    point: Point,
    likelihood: Any,
    of_dispersion: Any,
    draws: Draws,
    first: int,
    last: int,
    transitions: int,
    age: int,
) -> None:
    """Fill these columns of the draws. The moves are tuned only at a positive `age`, so
    the draws that are kept come from a fixed kernel."""
    fixed = len(data.precisions)
    n = data.basis.shape[1] - fixed
    evaluate(data, point, point.current[0], likelihood, point.dispersion[0])
    # Beside the moves of random effects, further steps of the dispersion cost little.
    dispersion_steps = _DISPERSION_STEPS_IN_GROUPS if len(data.rows.targets) else 1
    for column in range(first, last):
        for step in range(transitions):
            rate = 2.0 / math.sqrt(age + (column - first) * transitions + step) if age else 0.0
            for move in range(DISPERSION if data.has_dispersion else SLOPES, EVERYTHING + 1):
                for _ in range(dispersion_steps if move == DISPERSION else 1):
                    _move_along_a_line(
                        rng, model, state, data, point, likelihood, of_dispersion, move, rate
                    )
            # The further the likelihood is from normal, the less the surrogate can do by itself.
            need = min(point.tuning[CAUTION] / _GREAT_CAUTION, 1.0) if len(data.columns) else 0.0
            if need and rng.random() < need:
                switch_large_parts(rng, model, state, data, point, likelihood)
                move_by_dynamics(rng, model, state, saved, data, point, likelihood, rate)
                if rng.random() > _SURROGATE_SHARE:
                    continue
            _move_by_surrogate(rng, model, state, saved, work, data, point, likelihood, rate)
        begin_slopes(rng, model, state, draws.coefficients[fixed:], column, 0)
        finish_slopes(model, state, draws.coefficients[fixed:], column, column + 1)
        for j in range(fixed):
            draws.coefficients[j, column] = point.eta[point.current[0], n + j]
        draws.dispersion[0, column] = point.dispersion[0]
        write_hyperparameters(state.shared, draws, column)


@entry_point
def advance_with_effects(
    block: Block,
    of_rows: Any,
    draw_offsets: Any,
    rng: np.random.Generator,
    model: Model,
    state: State,
    saved: State,
    work: Workspace,
    data: Data,
    point: Point,
    likelihood: Any,
    of_dispersion: Any,
    draws: Draws,
    first: int,
    last: int,
    transitions: int,
    age: int,
) -> None:
    """An entry point of its own, so that a fit without them need not compile their moves."""
    for step in range((last - first) * transitions):
        column = first + step // transitions
        advance(
            rng,
            model,
            state,
            saved,
            work,
            data,
            point,
            likelihood,
            of_dispersion,
            draws,
            column,
            column + 1,
            np.int64(1),  # type: ignore[arg-type]  # a literal would compile it again
            age + step if age else age,
        )
        move_effects(
            rng, block.grouping, block.state, data.rows, of_rows, draw_offsets, draws, column
        )
        for a in range(len(data.to_fixed)):
            change = dot(data.to_fixed[a], block.state.moved)
            point.coordinates[point.current[0], a] += change
            add_multiple(point.eta[point.current[0]], change, data.basis[a])

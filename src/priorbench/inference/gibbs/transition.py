"""One Markov chain for any prior of the form in `prior`.

An iteration updates the locals and then the global parameters with β integrated out (Johndrow,
Orenstein and Bhattacharya 2020), draws β, and ends with moves given β. On very wide data the first
step would take nine tenths of the time, so most iterations are light and leave it out.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.layout import GLOBAL_SCALE, VARIANCE_CAP, Draws
from priorbench.inference.gibbs.gaussian import (
    SMALLEST_PIVOT,
    Evidence,
    Gaussian,
    draw_coefficients,
    factorise,
    prepare,
)
from priorbench.inference.gibbs.pool import refill
from priorbench.inference.gibbs.swaps import Partners, swap_partners
from priorbench.inference.gibbs.sweep import Sweep, sweep_variances
from priorbench.numerics.elimination import dot, log_product
from priorbench.numerics.jit import entry_point, kernel
from priorbench.priors.parts.steps import log_half_cauchy

SCALE, CAP, SIGMA = range(3)
LEVEL_MOVE, SHAPE_MOVE, CENTRED_MOVE, CAP_MOVE = range(4)
_TARGET_ACCEPTANCE = 0.3
_TINY, _HUGE = 1e-90, 1e90


class Model(NamedTuple):
    constants: Floats
    groups: Integers
    degrees: float  # n - 1
    sigma_scale: float  # 0 for p(σ) ∝ 1/σ
    sweeps: bool
    free_scale: bool
    free_cap: bool
    sigma_power: int
    level_moves: int
    period: int  # from one full iteration to the next


class State(NamedTuple):
    shared: Floats  # scale, cap, σ
    local: Floats
    steps: Floats
    beta: Floats
    variances: Floats
    trial_variances: Floats
    trial_local: Floats
    offers: Floats
    saved: Floats  # shared and local as of the last good factorisation
    phase: Integers  # iterations since the last full one


@entry_point
def advance(
    rng: np.random.Generator,
    gaussian: Gaussian,
    sweep: Sweep,
    partners: Partners,
    model: Model,
    state: State,
    log_density: Any,
    update_locals: Any,
    draw_locals: Any,
    draws: Draws,
    first: int,
    last: int,
    thin: int,
    tuning: bool,
) -> int:
    """Fill these columns of the draws, and count steps at the limit of precision.

    Step sizes adapt only while `tuning`, so the draws that are kept come from a fixed kernel.
    """
    shared, local, beta, p = state.shared, state.local, state.beta, len(state.beta)
    strained = 0
    for iteration in range((last - first) * thin):
        rate = 2.0 / math.sqrt(iteration + 4.0) if tuning else 0.0
        find_variances(state.variances, local, model.groups, shared[SCALE], shared[CAP])
        # Sweeps are what finds the signals, so a warm-up has many.
        period = min(model.period, 2) if tuning else model.period
        full, state.phase[0] = not state.phase[0], (state.phase[0] + 1) % period
        if model.sweeps and full:
            _sweep_locals(rng, gaussian, sweep, model, state, draw_locals)
        else:
            prepare(gaussian, state.variances)
        evidence = factorise(gaussian, state.variances, 1.0, 0)
        strained += evidence.smallest_pivot < 100 * SMALLEST_PIVOT
        if evidence.log_determinant < math.inf:
            slot = _move_globals(rng, gaussian, model, state, log_density, evidence, rate, full)
            _copy(state.saved, shared)
            _copy(state.saved[len(shared) :], local)
            draw_coefficients(rng, gaussian, state.variances, shared[SIGMA], slot, beta)
            swap_partners(rng, gaussian, partners, beta, local, shared[SIGMA])
        else:
            _copy(shared, state.saved)
            _copy(local, state.saved[len(shared) :])
        if (iteration + 1) % thin == 0:
            column = first + iteration // thin
            for j in range(p):
                draws.coefficients[j, column] = beta[j]
            draws.dispersion[0, column] = shared[SIGMA]
            draws.hyperparameters[GLOBAL_SCALE, column] = shared[SCALE]
            draws.hyperparameters[VARIANCE_CAP, column] = shared[CAP]
        if evidence.log_determinant < math.inf:
            if model.free_cap and not full:
                _move_cap(rng, model, state, log_density, rate)
            _move_given_coefficients(rng, model, state, log_density, update_locals, rate)
    return strained


@kernel
def _copy(target: Floats, source: Floats) -> None:
    for i in range(min(len(target), len(source))):
        target[i] = source[i]


@kernel
def find_variances(
    variances: Floats, local: Floats, groups: Integers, scale: float, cap: float
) -> None:
    inverse_cap = 1.0 / cap
    for j in range(len(variances)):
        uncapped = scale * min(max(local[groups[j]], _TINY), _HUGE)
        variances[j] = uncapped / (1.0 + uncapped * inverse_cap)


@kernel
def _sweep_locals(
    rng: np.random.Generator,
    gaussian: Gaussian,
    sweep: Sweep,
    model: Model,
    state: State,
    draw_locals: Any,
) -> None:
    shared, offers = state.shared, state.offers
    for attempt in range(len(offers)):
        draw_locals(rng, offers[attempt], model.constants)
        find_variances(
            sweep.proposals[attempt], offers[attempt], model.groups, shared[SCALE], shared[CAP]
        )
    if sweep.pooled:
        refill(sweep.pool, offers)
    sweep_variances(rng, gaussian, sweep, state.variances, shared[SIGMA])
    for j in range(len(state.local)):
        if sweep.chosen[j] >= 0:
            state.local[j] = min(max(offers[sweep.chosen[j], j], _TINY), _HUGE)


@kernel
def log_prior(
    model: Model, log_density: Any, local: Floats, scale: float, cap: float, sigma: float
) -> float:
    if not _TINY < scale < _HUGE:
        return -math.inf
    result: float = log_density(local, scale, cap, sigma, model.constants)
    return result + log_half_cauchy(sigma, model.sigma_scale) if model.sigma_scale else result


@kernel
def draw_step(rng: np.random.Generator, size: float) -> float:
    """A factor away from 1 (Yang and Rodríguez 2013), now and then far, for the long tails."""
    choice = rng.random()
    length = size * (0.95 + 0.31 * rng.standard_normal()) * (3.0 if 0.4 < choice < 0.6 else 1.0)
    return math.exp(length if choice < 0.5 else -length)


@kernel
def accept(rng: np.random.Generator, gain: float, steps: Floats, move: int, rate: float) -> bool:
    accepted = gain > -rng.standard_exponential()
    if rate:
        chance = math.exp(min(gain, 0.0)) if gain > -math.inf else 0.0
        steps[move] = min(steps[move] * math.exp(rate * (chance - _TARGET_ACCEPTANCE)), 8.0)
    return accepted


@kernel
def _move_sigma(
    rng: np.random.Generator,
    model: Model,
    state: State,
    local: Floats,
    log_density: Any,
    evidence: Evidence,
    prior: float,
) -> None:
    """Propose σ from its conditional under p(σ) ∝ 1/σ.

    A cap's prior can be steep in σ and strand that proposal, so there a random walk follows.
    """
    shared = state.shared
    for attempt in range(1 + model.free_cap):
        sigma = shared[SIGMA]
        if attempt == 0:
            proposal = math.sqrt(0.5 * evidence.quadratic / rng.standard_gamma(0.5 * model.degrees))
            gain = 0.0
        else:
            proposal = sigma * draw_step(rng, 1.0 / math.sqrt(model.degrees))
            gain = log_evidence(model, evidence, proposal, True)
            gain -= log_evidence(model, evidence, sigma, True)
        new_prior = log_prior(model, log_density, local, shared[SCALE], shared[CAP], proposal)
        if gain + new_prior - prior > -rng.standard_exponential():
            shared[SIGMA], prior = proposal, new_prior


@kernel
def log_evidence(model: Model, evidence: Evidence, sigma: float, tied: bool) -> float:
    """The log likelihood, less terms that a move keeps: unless σ is tied, it keeps quadratic/σ²."""
    if tied:
        misfit = evidence.quadratic / sigma**2 + 2.0 * model.degrees * math.log(sigma)
    else:
        misfit = model.degrees * math.log(evidence.quadratic)
    return -0.5 * (evidence.log_determinant + misfit)


@kernel
def _move_globals(
    rng: np.random.Generator,
    gaussian: Gaussian,
    model: Model,
    state: State,
    log_density: Any,
    evidence: Evidence,
    rate: float,
    full: bool,
) -> int:
    """Update scale, cap and σ with β integrated out. Returns the slot of the final factorisation.

    Level moves multiply all variances by one factor. The shape move trades scale against cap.
    """
    shared, variances = state.shared, state.variances
    # Locals that can be swept are independent of what moves here, so their density cancels.
    local = state.local[: len(state.local) if full else 1]
    scale, cap, sigma = shared[SCALE], shared[CAP], shared[SIGMA]
    tied = not model.free_scale and model.sigma_power != 0
    prior = log_prior(model, log_density, local, scale, cap, sigma)
    likelihood = log_evidence(model, evidence, sigma, tied)
    slot, multiple = 0, 1.0
    for index in range(model.level_moves + (model.free_cap and full)):
        move = LEVEL_MOVE if index < model.level_moves else SHAPE_MOVE
        factor = draw_step(rng, state.steps[move])
        new_scale, new_cap = scale * factor, cap * factor
        if move == SHAPE_MOVE and model.free_scale:
            # Keeps 1/scale + 1/cap, with unit Jacobian on the log scale.
            new_scale = scale * (cap + scale / factor) / (cap + scale)
            new_cap = new_scale * factor * cap / scale
        elif move == SHAPE_MOVE:
            new_scale = scale
        elif not model.free_scale:
            new_cap = cap
        proportional = move == LEVEL_MOVE and (model.free_scale or cap == math.inf)
        if proportional:
            trial = factorise(gaussian, variances, multiple * factor, 1 - slot)
        else:
            find_variances(state.trial_variances, local, model.groups, new_scale, new_cap)
            prepare(gaussian, state.trial_variances)
            trial = factorise(gaussian, state.trial_variances, 1.0, 1 - slot)
        if tied:
            new_sigma = sigma * math.sqrt(new_scale / scale) ** model.sigma_power
        else:
            new_sigma = sigma * math.sqrt(trial.quadratic / evidence.quadratic)
        new_prior = log_prior(model, log_density, local, new_scale, new_cap, new_sigma)
        new_likelihood = log_evidence(model, trial, new_sigma, tied)
        if accept(rng, new_prior + new_likelihood - prior - likelihood, state.steps, move, rate):
            scale, cap, sigma, prior = new_scale, new_cap, new_sigma, new_prior
            evidence, likelihood, slot = trial, new_likelihood, 1 - slot
            multiple *= factor
    shared[SCALE], shared[CAP], shared[SIGMA] = scale, cap, sigma
    if not tied:
        _move_sigma(rng, model, state, local, log_density, evidence, prior)
    find_variances(variances, state.local, model.groups, scale, cap)
    return slot


@kernel
def _move_cap(
    rng: np.random.Generator, model: Model, state: State, log_density: Any, rate: float
) -> None:
    """Given β, in place of the shape move, which would form X diag(variances) X' again."""
    shared, before, variances = state.shared, 0.0, state.trial_variances
    scale, sigma, squares = shared[SCALE], shared[SIGMA], dot(state.beta, state.beta)
    for attempt in range(3):
        cap = shared[CAP] * (draw_step(rng, state.steps[CAP_MOVE]) if attempt else 1.0)
        find_variances(variances, state.local, model.groups, scale, cap)
        after = log_prior(model, log_density, state.local[:1], scale, cap, sigma)
        after -= 0.5 * (squares / (cap * sigma * sigma) + log_product(variances, 0.0))
        if not attempt or accept(rng, after - before, state.steps, CAP_MOVE, rate):
            shared[CAP], before = cap, after


@kernel
def _move_given_coefficients(
    rng: np.random.Generator,
    model: Model,
    state: State,
    log_density: Any,
    update_locals: Any,
    rate: float,
) -> None:
    """The Gibbs step for the locals, then a move of the scale that keeps every variance.

    The second mixes well where the data pin the variances, which is where level moves do not.
    """
    shared, local, work = state.shared, state.local, state.trial_local
    scale, cap, sigma = shared[SCALE], shared[CAP], shared[SIGMA]
    for group in range(len(work)):
        work[group] = 0.0
    unit = 1.0 / (sigma * sigma * scale)
    for j in range(len(state.beta)):
        work[model.groups[j]] += state.beta[j] ** 2 * unit
    update_locals(rng, local, work, scale, cap, model.constants)
    if model.free_scale:
        factor = draw_step(rng, state.steps[CENTRED_MOVE])
        for group in range(len(work)):
            work[group] = local[group] / factor
        gain = log_prior(model, log_density, work, scale * factor, cap, sigma)
        gain -= log_prior(model, log_density, local, scale, cap, sigma)
        if accept(rng, gain - len(local) * math.log(factor), state.steps, CENTRED_MOVE, rate):
            shared[SCALE] = scale * factor
            _copy(local, work)

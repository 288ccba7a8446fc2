"""Moves of the prior's scales and of the family's dispersion."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.gibbs.transition import accept, draw_step
from priorbench.inference.glm import state as s
from priorbench.inference.glm.state import Curvature, Data, Model, State
from priorbench.numerics.elimination import log_product, multiply
from priorbench.numerics.jit import kernel, large_kernel

_TRIES = 2


@large_kernel
def move_given_coefficients(
    rng: np.random.Generator,
    model: Model,
    state: State,
    log_density: Any,
    update_locals: Any,
    rate: float,
) -> None:
    """The Gibbs step for the locals; the scale against them; and the scale and cap alone."""
    shared, local, work = state.shared, state.local, state.by_group[0]
    scale, cap, dispersion = shared[s.SCALE], shared[s.CAP], shared[s.DISPERSION]
    sigma = s.sigma_of(model, dispersion)
    for group in range(len(work)):
        work[group] = 0.0
    for j in range(len(model.groups)):
        work[model.groups[j]] += state.beta[model.fixed + j] ** 2 / (sigma * sigma * scale)
    update_locals(rng, local, work, scale, cap, model.constants)
    for group in range(len(work)):
        local[group] = min(max(local[group], 1e-90), 1e90)
    if model.free_scale and model.has_locals:
        before = log_density(local, scale, cap, sigma, model.constants)
        for _ in range(_TRIES):
            factor = draw_step(rng, state.steps[s.CENTRED])
            for group in range(len(work)):
                work[group] = local[group] / factor
            after = log_density(work, scale * factor, cap, sigma, model.constants)
            gain = after - before - len(local) * math.log(factor)
            if accept(rng, gain, state.steps, s.CENTRED, rate):
                scale, before = scale * factor, after
                for group in range(len(work)):
                    local[group] = work[group]
    if model.free_scale:
        before = s.log_prior(model, state, log_density, state.beta, scale, cap, dispersion)
        for index in range(_TRIES * (1 + model.free_cap)):
            move = s.CAP_ALONE if model.free_cap and index % 2 else s.SCALE_ALONE
            factor = draw_step(rng, state.steps[move])
            new_scale, new_cap = (
                (scale, cap * factor) if move == s.CAP_ALONE else (scale * factor, cap)
            )
            after = s.log_prior(
                model, state, log_density, state.beta, new_scale, new_cap, dispersion
            )
            if accept(rng, after - before, state.steps, move, rate):
                scale, cap, before = new_scale, new_cap, after
    shared[s.SCALE], shared[s.CAP] = scale, cap


@kernel
def _log_chance_of(marks: Floats, curvature: Curvature, model: Model, state: State) -> float:
    """That just these slopes were marked, at the variances that `log_prior` has left."""
    odds, unit = (
        state.by_slope,
        s.sharpness(model, state) * s.sigma_of(model, state.shared[s.DISPERSION]) ** 2,
    )
    for j in range(len(odds)):
        informed = odds[j] * unit * curvature.centred[model.fixed + j]
        odds[j] = informed if marks[model.fixed + j] else 1.0 / informed
    return -log_product(odds, 1.0)


@large_kernel
def rescale(
    rng: np.random.Generator,
    data: Data,
    curvature: Curvature,
    model: Model,
    state: State,
    likelihood: Any,
    log_density: Any,
    move: int,
    rate: float,
) -> None:
    """Multiply the prior's variances and some coefficients together.

    Given the slopes, many small ones pin the scale. So the level move takes along those that the
    data say little about, marked at random. The radial move takes along the whole linear predictor,
    which is the direction in which a separated posterior runs off.
    """
    shared, beta, line, sharpness = (
        state.shared,
        state.beta,
        state.by_row,
        s.sharpness(model, state),
    )
    marks, moving, trial_beta = (
        state.by_coefficient[0],
        state.by_coefficient[1],
        state.by_coefficient[2],
    )
    count, dispersion = 0.0, shared[s.DISPERSION]
    for j in range(len(beta)):
        odds = sharpness * curvature.centred[j] / state.precisions[j]
        marks[j] = move == s.RADIAL or (j >= model.fixed and rng.random() * (1.0 + odds) < 1.0)
        moving[j], count = marks[j] * beta[j], count + marks[j]
        if move == s.LEVEL:
            moving[0] -= curvature.shifts[j] * moving[j]
    if move == s.LEVEL:
        multiply(data.columns, moving, line)
    else:
        for i in range(len(line)):
            line[i] = state.eta[state.current[0], i]
    size, before = 1.0, 0.0
    # The first round only finds the present density.
    for attempt in range(_TRIES + 1):
        factor = draw_step(rng, state.steps[move]) if attempt else 1.0
        change, growth = size * (factor - 1.0), factor * factor if model.free_scale else 1.0
        for j in range(len(beta)):
            trial_beta[j] = beta[j] + change * moving[j]
        scale, cap = shared[s.SCALE] * growth, shared[s.CAP] * growth
        after = s.log_prior(model, state, log_density, trial_beta, scale, cap, dispersion)
        if move == s.LEVEL:
            after += _log_chance_of(marks, curvature, model, state)
        if not attempt:
            before = after
            continue
        eta, trial_eta = state.eta[state.current[0]], state.eta[1 - state.current[0]]
        for i in range(len(line)):
            trial_eta[i] = eta[i] + change * line[i]
        trial = s.trial_likelihood(data, state, likelihood, dispersion)
        gain = trial - shared[s.LIKELIHOOD] + after - before + count * math.log(factor)
        if accept(rng, gain, state.steps, move, rate):
            s.take_trial(state, trial)
            shared[s.SCALE], shared[s.CAP], size, before = scale, cap, size * factor, after
            for j in range(len(beta)):
                beta[j] = trial_beta[j]
    s.refresh_precisions(model, state)


@large_kernel
def move_dispersion(
    rng: np.random.Generator,
    data: Data,
    model: Model,
    state: State,
    likelihood: Any,
    of_dispersion: Any,
    log_density: Any,
    rate: float,
) -> None:
    """Where it can, it keeps the slopes' prior variances, which would otherwise pin σ."""
    shared, before = state.shared, 0.0
    for attempt in range(_TRIES + 1):
        factor = draw_step(rng, state.steps[s.SPREAD]) if attempt else 1.0
        dispersion, growth = (
            shared[s.DISPERSION] * factor,
            factor**-2 if model.absorbs_sigma else 1.0,
        )
        scale, cap = shared[s.SCALE] * growth, shared[s.CAP] * growth
        after = s.log_prior(model, state, log_density, state.beta, scale, cap, dispersion)
        after += of_dispersion(data.rows.tally, dispersion)
        if not attempt:
            before = after
            continue
        eta, trial_eta = state.eta[state.current[0]], state.eta[1 - state.current[0]]
        for i in range(len(eta)):
            trial_eta[i] = eta[i]
        trial = s.trial_likelihood(data, state, likelihood, dispersion)
        if accept(rng, trial - shared[s.LIKELIHOOD] + after - before, state.steps, s.SPREAD, rate):
            s.take_trial(state, trial)
            shared[s.SCALE], shared[s.CAP], shared[s.DISPERSION], before = (
                scale,
                cap,
                dispersion,
                after,
            )

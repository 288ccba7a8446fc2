"""All the coefficients at once, given their prior variances, by Hamiltonian Monte Carlo.

The metric is X'WX plus the prior's precisions, so it follows the variances over many orders of
magnitude. Kicks of tan(ε/2) and drifts of sin ε make the leapfrog exact for a normal posterior with
that precision. One step then suffices for tall data, and the warm-up finds how many others need.
Coefficients that the prior pins near zero stand apart in the metric, which keeps wide data cheap.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.glm import state as s
from priorbench.inference.glm.state import Curvature, Data, Model, State
from priorbench.numerics.elimination import (
    back_substitute,
    dot,
    eliminate,
    forward_substitute,
    multiply,
    multiply_transposed,
)
from priorbench.numerics.jit import kernel, large_kernel

_TARGET_ACCEPTANCE = 0.75
_MOST_STEPS, _MOST_TURNS = 20, 16.0
_LEAST_STEP, _LARGEST_STEP = 1e-4, 3.0
_JITTER = 1e-12  # on the diagonal, so that dependent columns leave a pivot


@kernel
def _choose_block(curvature: Curvature, model: Model, state: State, sharpness: float) -> int:
    """Put the coefficients of the dense block first in `order`, and count them."""
    order, room, least = state.order, state.matrices.shape[1] - 4, curvature.negligible / sharpness
    while True:
        front, back = 0, len(order)
        for j in range(len(order)):
            if j < model.fixed or curvature.diagonal[j] > least * state.precisions[j]:
                order[front] = j
                front += 1
            else:
                back -= 1
                order[back] = j
        if front <= room:
            return front
        least *= 1.5


@large_kernel
def _factorise(data: Data, curvature: Curvature, model: Model, state: State, roots: Floats) -> int:
    """The metric as L D L', with 1/√D in `roots`. Returns the size of the dense block."""
    sharpness, order, matrix = s.sharpness(model, state), state.order, state.matrices[0]
    size = _choose_block(curvature, model, state, sharpness)
    for a in range(size):
        row = matrix[a]
        if len(curvature.gram):
            source = curvature.gram[order[a]]
            for b in range(a, size):
                row[b] = sharpness * source[order[b]]
        else:
            column = data.columns[order[a]]
            for i in range(len(column)):
                state.by_row[i] = sharpness * curvature.weights[i] * column[i]
            for b in range(a, size):
                row[b] = dot(state.by_row, data.columns[order[b]])
        row[a] += _JITTER * row[a] + state.precisions[order[a]]
    eliminate(matrix, state.matrices[1], 0, size, size)
    for a in range(len(order)):
        alone = sharpness * curvature.diagonal[order[a]] + state.precisions[order[a]]
        roots[a] = 1.0 / math.sqrt(matrix[a, a] if a < size else alone)
    return size


@large_kernel
def _find_force(
    data: Data, model: Model, state: State, beta: Floats, scores: Floats, size: int
) -> float:
    """The log posterior's gradient, as the metric whitens it. Returns the log prior."""
    roots, force, gradient = (
        state.by_coefficient[0],
        state.by_coefficient[1],
        state.by_coefficient[2],
    )
    multiply_transposed(data.columns, scores, gradient)
    squares = 0.0
    for a in range(len(beta)):
        j = state.order[a]
        distance = beta[j] - model.location if j == 0 else beta[j]
        force[a] = gradient[j] - state.precisions[j] * distance
        squares += state.precisions[j] * distance * distance
    forward_substitute(state.matrices[1], force[:size])
    for a in range(len(beta)):
        force[a] *= roots[a]
    return -0.5 * squares


@kernel
def _turns(model: Model, state: State) -> float:
    """Far out under separation the likelihood is flat, and the metric's steps are too short by
    about the prior's sd of the linear predictor."""
    variance = 0.0
    for j in range(model.fixed, len(state.beta)):
        variance += 1.0 / state.precisions[j]
    return min(max(0.5 * math.sqrt(variance), 1.0), _MOST_TURNS)


@large_kernel
def move_coefficients(
    rng: np.random.Generator,
    data: Data,
    curvature: Curvature,
    model: Model,
    state: State,
    likelihood: Any,
    rate: float,
) -> None:
    work, now = state.by_coefficient, state.current[0]
    roots, force, drift, momentum, beta = work[0], work[1], work[2], work[3], work[4]
    size = _factorise(data, curvature, model, state, roots)
    # A quarter turn gives an independent draw. Now and then the steps are short, for stiff places.
    length, careful = 0.5 * math.pi * (0.8 + 0.3 * rng.random()), rng.random() < 0.05
    longest = state.steps[s.HAMILTONIAN] * (0.7 + 0.6 * rng.random()) * (0.25 if careful else 1.0)
    turns = _turns(model, state) if model.runs_off else 1.0
    if turns > 1.0:
        length, longest = length * turns, min(longest, 0.8)
    count = math.ceil(length / longest)
    kick, stride = math.tan(0.5 * length / count), math.sin(length / count)
    for a in range(len(beta)):
        momentum[a], beta[a] = rng.standard_normal(), state.beta[a]
    prior = _find_force(data, model, state, beta, state.scores[now], size)
    gain = 0.5 * dot(momentum, momentum) - prior - state.shared[s.LIKELIHOOD]
    trial = 0.0
    for _ in range(min(count, _MOST_STEPS * (3 if turns > 1.0 else 1))):
        for a in range(len(beta)):
            momentum[a] += kick * force[a]
            drift[a] = momentum[a] * roots[a]
        back_substitute(state.matrices[1], drift[:size])
        for a in range(len(beta)):
            beta[state.order[a]] += stride * drift[a]
        multiply(data.columns, beta, state.eta[1 - now])
        trial = s.trial_likelihood(data, state, likelihood, state.shared[s.DISPERSION])
        prior = _find_force(data, model, state, beta, state.scores[1 - now], size)
        for a in range(len(beta)):
            momentum[a] += kick * force[a]
    gain += trial + prior - 0.5 * dot(momentum, momentum)
    if gain > -rng.standard_exponential():
        s.take_trial(state, trial)
        for j in range(len(beta)):
            state.beta[j] = beta[j]
    if rate and not careful:
        chance = math.exp(min(gain, 0.0)) if gain > -math.inf else 0.0
        step = state.steps[s.HAMILTONIAN] * math.exp(0.7 * rate * (chance - _TARGET_ACCEPTANCE))
        state.steps[s.HAMILTONIAN] = min(max(step, _LEAST_STEP), _LARGEST_STEP)

"""Moves of the two variances and of σ, given the large parts. Each is one pass over the rows."""

import math

import numpy as np

from priorbench.inference.adaptive import state as s
from priorbench.inference.adaptive.state import Model, State
from priorbench.numerics.elimination import dot
from priorbench.numerics.jit import large_kernel

_SMALL_ALONE, _LARGE_ALONE, _WITH_LARGE_PARTS, _BOTH, _KINDS = range(5)
_ROUNDS = 2


@large_kernel
def _sum_of_squares(model: Model, state: State, stretch: float) -> float:
    """Of the rows, under the present weights, if the large parts were multiplied by `stretch`."""
    total = model.leftover
    for i in range(len(state.weights)):
        total += state.weights[i] * (state.response[i] - stretch * state.fitted[i]) ** 2
    return total


@large_kernel
def move_variances(rng: np.random.Generator, model: Model, state: State, backwards: bool) -> None:
    """Weak data let LARGE move only if the large parts go with it, and strong data only if not."""
    shared, count, stretch = state.shared, state.shared[s.COUNT], 1.0
    of_parts = dot(state.large, state.large) / s.large_variance(shared, shared[s.LARGE], count)
    log_size = s.find_weights(model, shared, shared[s.SMALL], state.weights)
    squares = _sum_of_squares(model, state, 1.0) + of_parts
    prior = s.log_prior(model.constants, shared[s.SMALL], shared[s.LARGE])
    by_rows, by_parts = 3.0 / math.sqrt(model.rank), 3.0 / math.sqrt(count)
    for attempt in range(_ROUNDS * _KINDS):
        kind = (_ROUNDS * _KINDS - 1 - attempt if backwards else attempt) % _KINDS
        of_small = of_large = of_stretch = 0.0  # steps, in logs of variances
        if kind == _SMALL_ALONE:
            of_small = s.draw_step(rng, by_rows, 12.0)
        elif kind == _LARGE_ALONE:
            of_large = by_parts * s.normal(rng)
        elif kind == _WITH_LARGE_PARTS:
            of_large = of_stretch = s.draw_step(rng, 0.2, 6.0)
        else:
            of_small = of_large = s.draw_step(rng, min(by_rows, by_parts), by_parts)
        small, large = shared[s.SMALL] + of_small, shared[s.LARGE] + of_large
        new_stretch = stretch * math.exp(0.5 * of_stretch)
        new_of_parts = of_parts * math.exp(of_stretch - of_large)
        new_log_size = s.find_weights(model, shared, small, state.weights)
        new_squares = _sum_of_squares(model, state, new_stretch) + new_of_parts
        new_prior = s.log_prior(model.constants, small, large)
        gain, noise = s.gain_in_fit(model, shared[s.NOISE], squares, new_squares, count)
        gain += (
            new_prior - prior - 0.5 * (new_log_size - log_size + count * (of_large - of_stretch))
        )
        if s.accept(rng, gain):
            shared[s.SMALL], shared[s.LARGE], shared[s.NOISE] = small, large, noise
            stretch, of_parts, log_size = new_stretch, new_of_parts, new_log_size
            squares, prior = new_squares, new_prior
    s.find_weights(model, shared, shared[s.SMALL], state.weights)
    for j in range(len(state.large)):
        state.large[j] *= stretch
    for i in range(len(state.fitted)):
        state.fitted[i] *= stretch
    if model.degrees:
        # Exact under p(σ) ∝ 1/σ. Any other prior then accepts or rejects it.
        noise = 0.5 * squares / rng.standard_gamma(0.5 * (model.degrees + count))
        gain = s.log_sigma_prior(model.sigma_scale, noise)
        if s.accept(rng, gain - s.log_sigma_prior(model.sigma_scale, shared[s.NOISE])):
            shared[s.NOISE] = noise

"""Moves of one slope, or of a pair. Each costs one pass over the rows."""

import math
from typing import Any

import numpy as np

from priorbench.inference.gibbs.swaps import Partners
from priorbench.inference.gibbs.transition import draw_step
from priorbench.inference.glm import state as s
from priorbench.inference.glm.state import Curvature, Data, Model, State
from priorbench.numerics.jit import kernel, large_kernel

TRIES = 3
# Of a prior variance times the data's precision. A move is tried only if it crosses from a variance
# that can hold a slope near zero to one that can let it go; the Gibbs step does the rest.
_SPIKE_MAX, _SLAB_MIN, _LEAST_RATIO = 3.0, 1.0, 5.0


@kernel
def _crosses(first: float, second: float) -> bool:
    low, high = min(first, second), max(first, second)
    return low < _SPIKE_MAX and high > max(_SLAB_MIN, _LEAST_RATIO * low)


@large_kernel
def _try_changes(
    data: Data,
    state: State,
    likelihood: Any,
    shift: float,
    j: int,
    by: float,
    k: int,
    and_by: float,
) -> float:
    """The log likelihood if the intercept and coefficients j and k change by this much."""
    eta, trial = state.eta[state.current[0]], state.eta[1 - state.current[0]]
    constant, first, second = data.columns[0], data.columns[j], data.columns[k]
    for i in range(len(eta)):
        trial[i] = eta[i] + shift * constant[i] + by * first[i] + and_by * second[i]
    return s.trial_likelihood(data, state, likelihood, state.shared[s.DISPERSION])


@large_kernel
def _slope_along(data: Data, curvature: Curvature, state: State, j: int, which: int) -> float:
    column, scores, shift, total = data.columns[j], state.scores[which], curvature.shifts[j], 0.0
    for i in range(len(scores)):
        total += (column[i] - shift * data.columns[0, i]) * scores[i]
    return total


@kernel
def _log_evidence(score: float, information: float, precision: float) -> float:
    both = information + precision
    return 0.5 * (score * score / both + math.log(precision / both))


@large_kernel
def switch_slopes(
    rng: np.random.Generator,
    data: Data,
    curvature: Curvature,
    model: Model,
    state: State,
    likelihood: Any,
    draw_locals: Any,
) -> None:
    """Offer each slope a local from the prior, and a new value to suit it.

    A parabola through the present slope of the likelihood screens the offers and proposes the
    value. The likelihood itself then decides (delayed acceptance: Christen and Fox 2005).
    """
    beta, shared, sharpness = state.beta, state.shared, s.sharpness(model, state)
    unit = s.sigma_of(model, shared[s.DISPERSION]) ** -2
    for attempt in range(TRIES):
        draw_locals(rng, state.by_group[attempt], model.constants)
    for group in range(len(state.local)):
        j, score = model.fixed + group, math.nan
        information = sharpness * curvature.centred[j]
        for attempt in range(TRIES):
            offer = min(max(state.by_group[attempt, group], 1e-90), 1e90)
            old = state.precisions[j]
            new = unit * (1.0 / (shared[s.SCALE] * offer) + 1.0 / shared[s.CAP])
            if not _crosses(information / old, information / new):
                continue
            if math.isnan(score):
                score = (
                    _slope_along(data, curvature, state, j, state.current[0])
                    + information * beta[j]
                )
            ahead = _log_evidence(score, information, new) - _log_evidence(score, information, old)
            if not ahead > -rng.standard_exponential():
                continue
            noise = rng.standard_normal()
            value = score / (information + new) + noise / math.sqrt(information + new)
            shift = curvature.shifts[j] * (beta[j] - value)
            trial = _try_changes(data, state, likelihood, shift, j, value - beta[j], j, 0.0)
            later = (
                _slope_along(data, curvature, state, j, 1 - state.current[0]) + information * value
            )
            back = _log_evidence(later, information, old) - _log_evidence(later, information, new)
            return_noise = (beta[j] - later / (information + old)) ** 2 * (information + old)
            gain = trial - shared[s.LIKELIHOOD] + s.intercept_gain(model, state, beta[0] + shift)
            gain += 0.5 * (old * beta[j] ** 2 - new * value**2 + noise**2 - return_noise)
            gain += 0.5 * math.log(new * (information + old) / (old * (information + new)))
            if gain + min(back, 0.0) - min(ahead, 0.0) > -rng.standard_exponential():
                s.take_trial(state, trial)
                beta[0], beta[j], score = beta[0] + shift, value, later
                state.local[group], state.precisions[j] = offer, new


@large_kernel
def swap_slopes(
    rng: np.random.Generator,
    data: Data,
    curvature: Curvature,
    partners: Partners,
    model: Model,
    state: State,
    likelihood: Any,
) -> None:
    """Between near-copies of a predictor, as in gibbs.swaps."""
    beta, precisions, local = state.beta, state.precisions, state.local
    sharpness = s.sharpness(model, state)
    for first in range(len(partners.number)):
        if partners.number[first] == 0:
            continue
        choice = int(rng.random() * partners.number[first])
        second, sign = partners.column[first, choice], partners.sign[first, choice]
        j, k = model.fixed + first, model.fixed + second
        change = sign * beta[k] - beta[j]
        if sharpness * curvature.centred[j] * change * change < 1.0:
            continue
        shift = change * (sign * curvature.shifts[k] - curvature.shifts[j])
        trial = _try_changes(data, state, likelihood, shift, j, change, k, -sign * change)
        gain = trial - state.shared[s.LIKELIHOOD] + s.intercept_gain(model, state, beta[0] + shift)
        if gain > -rng.standard_exponential():
            s.take_trial(state, trial)
            beta[0], beta[j], beta[k] = beta[0] + shift, sign * beta[k], sign * beta[j]
            local[first], local[second] = local[second], local[first]
            precisions[j], precisions[k] = precisions[k], precisions[j]


@large_kernel
def stretch_slope(
    rng: np.random.Generator,
    data: Data,
    curvature: Curvature,
    model: Model,
    state: State,
    likelihood: Any,
) -> None:
    """Multiply one slope, most often a large one. Under separation the likelihood is flat on one
    side, and steps of a fixed length would take for ever to cross the prior's tail."""
    beta, total = state.beta, 0.0
    for j in range(1, len(beta)):
        total += beta[j] ** 2
    if not total > 0.0:
        return
    j, mark = 1, rng.random() * total - beta[1] ** 2
    while mark > 0.0 and j + 1 < len(beta):
        j += 1
        mark -= beta[j] ** 2
    factor = draw_step(rng, 0.7)
    change, growth = beta[j] * (factor - 1.0), beta[j] ** 2 * (factor * factor - 1.0)
    shift = -curvature.shifts[j] * change
    trial = _try_changes(data, state, likelihood, shift, j, change, j, 0.0)
    gain = trial - state.shared[s.LIKELIHOOD] + s.intercept_gain(model, state, beta[0] + shift)
    # The Jacobian, and the chance of choosing this slope again.
    gain += 3.0 * math.log(factor) - math.log1p(growth / total) - 0.5 * state.precisions[j] * growth
    if gain > -rng.standard_exponential():
        s.take_trial(state, trial)
        beta[0], beta[j] = beta[0] + shift, beta[j] + change

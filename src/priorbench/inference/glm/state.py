"""What the moves share: the data, the prior, a fixed picture of the curvature, and a chain's state.

Coefficients are the intercept, the kept slopes and then the shrunk ones.
"""

import math
from typing import Any, NamedTuple

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.gibbs.transition import find_variances
from priorbench.inference.glm.likelihood import Rows, log_likelihood
from priorbench.numerics.elimination import log_product
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.priors.parts.steps import log_half_cauchy

SCALE, CAP, DISPERSION, LIKELIHOOD = range(4)
HAMILTONIAN, LEVEL, RADIAL, SCALE_ALONE, CAP_ALONE, CENTRED, SPREAD, MOVES = range(8)
_TINY, _HUGE = 1e-90, 1e90


class Data(NamedTuple):
    columns: Floats
    rows: Rows


class Model(NamedTuple):
    constants: Floats  # the prior's
    groups: Integers
    fixed: int
    location: float
    sigma_scale: float
    has_locals: bool
    sweeps: bool
    free_scale: bool
    free_cap: bool
    has_dispersion: bool
    dispersion_power: int
    uses_sigma: bool  # the dispersion is the σ of the prior; otherwise that is 1
    absorbs_sigma: bool  # scale and cap can make up for a change in σ
    runs_off: bool


class Curvature(NamedTuple):
    """X'WX at a dispersion of 1, for weights W that are fixed after warm-up."""

    weights: Floats
    gram: Floats  # empty if it would be too large to keep
    diagonal: Floats
    shifts: Floats  # a slope moves with the intercept, as if its column were centred here
    centred: Floats  # the diagonal, for columns so centred
    negligible: float  # a prior variance, times the diagonal, that needs no place in the metric


class State(NamedTuple):
    shared: Floats
    local: Floats
    beta: Floats
    precisions: Floats  # of every coefficient's prior
    steps: Floats
    current: Integers  # which row of eta and scores is the chain's; the other is for trials
    eta: Floats
    scores: Floats
    by_row: Floats
    by_coefficient: Floats  # several rows of workspace
    by_slope: Floats
    by_group: Floats
    order: Integers
    matrices: Floats


@kernel
def trial_likelihood(data: Data, state: State, likelihood: Any, dispersion: float) -> float:
    other = 1 - state.current[0]
    return log_likelihood(data.rows, likelihood, state.eta[other], dispersion, state.scores[other])


@kernel
def take_trial(state: State, height: float) -> None:
    state.current[0] = 1 - state.current[0]
    state.shared[LIKELIHOOD] = height


@kernel
def intercept_gain(model: Model, state: State, new: float) -> float:
    before, after = state.beta[0] - model.location, new - model.location
    return float(0.5 * state.precisions[0] * (before * before - after * after))


@kernel
def sigma_of(model: Model, dispersion: float) -> float:
    return dispersion if model.uses_sigma else 1.0


@kernel
def sharpness(model: Model, state: State) -> float:
    """What the curvature is to be multiplied by, at the present dispersion."""
    return float(state.shared[DISPERSION] ** model.dispersion_power)


@large_kernel
def refresh_precisions(model: Model, state: State) -> None:
    shared, own = state.shared, state.precisions[model.fixed :]
    find_variances(own, state.local, model.groups, shared[SCALE], shared[CAP])
    square = sigma_of(model, shared[DISPERSION]) ** 2
    for j in range(len(own)):
        own[j] = 1.0 / (square * own[j])


@large_kernel
def log_prior(
    model: Model,
    state: State,
    log_density: Any,
    beta: Floats,
    scale: float,
    cap: float,
    dispersion: float,
) -> float:
    """Of these coefficients, the locals, and the logs of scale, cap and σ. It leaves the shrunk
    slopes' variances over σ² in `by_slope`."""
    if not (_TINY < scale < _HUGE and _TINY < dispersion < _HUGE and cap > _TINY):
        return -math.inf
    sigma, variances, slopes = sigma_of(model, dispersion), state.by_slope, beta[model.fixed :]
    find_variances(variances, state.local, model.groups, scale, cap)
    squares = 0.0
    for j in range(len(slopes)):
        squares += slopes[j] ** 2 / variances[j]
    squares = squares / sigma**2 + state.precisions[0] * (beta[0] - model.location) ** 2
    for j in range(1, model.fixed):
        squares += state.precisions[j] * beta[j] ** 2
    result: float = log_density(state.local, scale, cap, sigma, model.constants)
    result -= 0.5 * (squares + log_product(variances, 0.0)) + len(slopes) * math.log(sigma)
    return result + log_half_cauchy(dispersion, model.sigma_scale) if model.sigma_scale else result

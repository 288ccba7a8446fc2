"""What a prior tells the sampler.

Every built-in prior has the form

    β_j ~ N(0, σ² v_j),   1 / v_j = 1 / (scale · local_j) + 1 / cap,

with a global `scale`, a `local` factor for each group of predictors (usually each predictor), and
a `cap` that is infinite for most. A prior supplies up to three compiled functions:

- log_density(local, scale, cap, sigma, constants): the joint prior density of the locals and of
  log scale and log cap, given σ, up to a constant;
- update_locals(rng, local, squares, scale, cap, constants): a Gibbs step, where `squares` holds
  each group's sum of β² / (σ² scale);
- draw_locals(rng, local, constants): independent draws from the prior. Heavy-tailed priors give
  it, and their locals are then also updated with β integrated out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types

from priorbench.core.arrays import Floats
from priorbench.numerics.jit import callback, kernel
from priorbench.priors.parts.prior import Setting

_REAL, _VECTOR, _RNG = types.float64, types.float64[::1], types.npy_rng
log_density = callback(_REAL(_VECTOR, _REAL, _REAL, _REAL, _VECTOR))
gibbs_step = callback(types.none(_RNG, _VECTOR, _VECTOR, _REAL, _REAL, _VECTOR))
prior_draws = callback(types.none(_RNG, _VECTOR, _VECTOR))


@dataclass(frozen=True)
class Sampler:
    constants: Callable[[Setting], list[float]]
    log_density: Callable[[], Any]
    update_locals: Callable[[], Any] | None  # without it, every local is 1
    draw_locals: Callable[[], Any] | None = None
    capped: bool = False
    free_scale: bool = True
    # With the prior's own global parameter held fixed, scale is proportional to σ² to this power.
    sigma_power: int = 0


@dataclass(frozen=True)
class Direct:
    """In place of a `Sampler`, for a normal model that can be drawn from exactly. See ridge."""

    start: Callable[..., Any]
    otherwise: Sampler  # outside the normal family


@kernel
def log_half_cauchy(value: float, scale: float) -> float:
    """The density of log(value) when value ~ C⁺(scale), up to a constant."""
    return -math.log(value / scale + scale / value)


@kernel
def draw_laplace_local(rng: np.random.Generator, square: float) -> float:
    """Draw w with density ∝ w^(-1/2) exp(-square/2w - w/2), the inverse of an inverse Gaussian.

    This is the method of Michael, Schucany and Haas (1976), arranged so that nothing cancels when
    `square` is tiny.
    """
    root, half = math.sqrt(square), 0.5 * rng.standard_normal() ** 2
    larger = root + half + math.sqrt(half * (half + 2.0 * root))
    return larger if rng.random() * (larger + root) <= larger else square / larger


@kernel
def total(values: Floats) -> float:
    result = 0.0
    for value in values:
        result += value
    return result


@kernel
def draw_chi_square(rng: np.random.Generator, degrees: float) -> float:
    # The general gamma method is several times slower at the default of one degree.
    if degrees == 1.0:
        return rng.standard_normal() ** 2
    return 2.0 * rng.standard_gamma(0.5 * degrees)


@log_density
def no_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    """For a prior with no global parameter: no move that uses a density changes its locals."""
    return 0.0


@gibbs_step
def no_update(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    """Fills the argument for priors without `update_locals`."""


@prior_draws
def no_draws(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    """Fills the argument for priors without `draw_locals`; it is never called."""

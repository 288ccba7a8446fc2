"""Horseshoe (Carvalho, Polson and Scott 2010). Here scale = (λ/σ)² and √local ~ C⁺(1)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.jit import kernel
from priorbench.numerics.pymc_bridge import pm
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, normal
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Horseshoe",
        "βⱼ ~ N(0, τⱼ²), τⱼ ~ C⁺(λ), λ ~ C⁺(σ·lambda_scale)",
        position=7,
    ),
    defaults={"lambda_scale": 1.0},
    tuned={"λ/σ": (1, 2)},
)


@kernel
def log_horseshoe(local: Floats, scale: float, lambda_scale: float) -> float:
    of_locals = -0.5 * log_product(local, 0.0) - log_product(local, 1.0)
    return of_locals + steps.log_half_cauchy(math.sqrt(scale), lambda_scale)


@kernel
def draw_precision_rate(rng: np.random.Generator, local: float, square: float) -> float:
    """The rate of 1/local given the auxiliary variable of Makalic and Schmidt (2016)."""
    return rng.standard_exponential() * local / (1.0 + local) + 0.5 * square


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    return log_horseshoe(local, scale, constants[0])


@steps.gibbs_step
def update_locals(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    for j in range(len(local)):
        local[j] = draw_precision_rate(rng, local[j], squares[j]) / rng.standard_exponential()


@steps.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    for j in range(len(local)):
        local[j] = (rng.standard_normal() / rng.standard_normal()) ** 2


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda_scale"]], log_density, update_locals, draw_locals
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    local = pm.HalfCauchy("local", 1.0, shape=setting.p)
    return normal(sigma * global_scale(setting) * local, setting, centred)


def draw(d: Draws) -> Floats:
    return d.normal((d.sigma * d.global_scale() * d.half_cauchy(d.each)) ** 2)

"""Hyperlasso (Griffin and Brown 2011). Here scale = 1/(λσ)², and a local w is Exp(1)/Gamma(ν),
with density ν (1 + w)^-(ν+1)."""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.priors.parts import steps as prior

ABOUT = {
    "label": "Hyperlasso",
    "position": 6,
    "statement": (
        "βⱼ ~ N(0, φⱼ²), φⱼ² ~ Exp(rate τⱼ), τⱼ ~ Gamma(ν, rate 1/λ²), λ ~ C⁺(lambda_scale)"
    ),
    "defaults": {"nu": 0.5, "lambda_scale": 1.0},
    "tuned": {"λ": (1, -2)},
    "needs_proper_sigma": True,
}


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    lambda_scale, nu = constants[0], constants[1]
    of_global = prior.log_half_cauchy(1.0 / (sigma * math.sqrt(scale)), lambda_scale)
    return of_global - (nu + 1.0) * log_product(local, 1.0)


@prior.gibbs_step
def update_locals(
    rng: np.random.Generator, local: Floats, squares: Floats, ratio: float, constants: Floats
) -> None:
    nu = constants[1]
    for j in range(len(local)):
        twice_rate = 2.0 * rng.standard_gamma(nu + 1.0) / (1.0 + local[j])
        local[j] = prior.draw_laplace_local(rng, squares[j] * twice_rate) / twice_rate


@prior.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    for j in range(len(local)):
        local[j] = 2.0 * rng.standard_exponential() / prior.draw_chi_square(rng, 2.0 * constants[1])


SAMPLER = prior.Sampler(
    lambda setting: [setting.options["lambda_scale"], setting.options["nu"]],
    log_density,
    update_locals,
    draw_locals,
    sigma_power=-1,
)

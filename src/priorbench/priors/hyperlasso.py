"""Hyperlasso (Griffin and Brown 2011). Here scale = 1/(λσ)², and a local w is Exp(1)/Gamma(ν),
with density ν (1 + w)^-(ν+1)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, scaled
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Hyperlasso",
        "βⱼ ~ N(0, φⱼ²), φⱼ² ~ Exp(rate τⱼ), τⱼ ~ Gamma(ν, rate 1/λ²), λ ~ C⁺(lambda_scale)",
        position=6,
    ),
    defaults={"nu": 0.5, "lambda_scale": 1.0},
    tuned={"λ": (1, -2)},
    needs_proper_sigma=True,
)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    lambda_scale, nu = constants[0], constants[1]
    of_global = steps.log_half_cauchy(1.0 / (sigma * math.sqrt(scale)), lambda_scale)
    return of_global - (nu + 1.0) * log_product(local, 1.0)


@steps.gibbs_step
def update_locals(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    nu = constants[1]
    for j in range(len(local)):
        twice_rate = 2.0 * rng.standard_gamma(nu + 1.0) / (1.0 + local[j])
        local[j] = steps.draw_laplace_local(rng, squares[j] * twice_rate) / twice_rate


@steps.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    for j in range(len(local)):
        local[j] = 2.0 * rng.standard_exponential() / steps.draw_chi_square(rng, 2.0 * constants[1])


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda_scale"], setting.options["nu"]],
    log_density,
    update_locals,
    draw_locals,
    sigma_power=-1,
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    rate = (
        pm.Gamma("rate", setting.options["nu"], 1.0, shape=setting.p) * global_scale(setting) ** 2
    )
    return scaled(pm.Laplace, "b", 1 / pt.sqrt(2 * rate), setting.p, centred)


def draw(d: Draws) -> Floats:
    rates = d.rng.gamma(d.setting.options["nu"], d.global_scale() ** 2, d.each)
    return d.normal(d.rng.exponential(1 / rates))

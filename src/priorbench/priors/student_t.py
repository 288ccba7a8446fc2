"""Local Student t. Here scale = 1/λ and local ~ IG(ν/2, ν/2)."""

from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, normal
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Student t",
        "βⱼ ~ N(0, σ²τⱼ²), τⱼ² ~ IG(ν/2, ν/(2λ)), λ ~ C⁺(lambda_scale)",
        position=2,
    ),
    defaults={"nu": 1.0, "lambda_scale": 1.0},
    tuned={"λ": (1, -1)},
)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    lambda_scale, nu = constants[0], constants[1]
    precisions = 0.0
    for value in local:
        precisions += 1.0 / value
    of_locals = -(0.5 * nu + 1.0) * log_product(local, 0.0) - 0.5 * nu * precisions
    return of_locals + steps.log_half_cauchy(1.0 / scale, lambda_scale)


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
        local[j] = (nu + squares[j]) / steps.draw_chi_square(rng, nu + 1.0)


@steps.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    nu = constants[1]
    for j in range(len(local)):
        local[j] = nu / steps.draw_chi_square(rng, nu)


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda_scale"], setting.options["nu"]],
    log_density,
    update_locals,
    draw_locals,
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    half_nu = setting.options["nu"] / 2
    mixing = pm.InverseGamma("mixing", half_nu, half_nu, shape=setting.p)
    return normal(sigma * pt.sqrt(mixing / global_scale(setting)), setting, centred)


def draw(d: Draws) -> Floats:
    return d.normal(d.sigma**2 * d.inverse_gamma(d.each) / d.global_scale())

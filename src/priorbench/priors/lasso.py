"""Bayesian lasso (Park and Casella 2008). Here scale = 1/λ² and local ~ Exp(rate 1/2)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.pymc_bridge import pm
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, scaled
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Lasso",
        "βⱼ ~ N(0, σ²τⱼ²), τⱼ² ~ Exp(rate λ²/2), λ ~ C⁺(lambda_scale)",
        position=3,
    ),
    defaults={"lambda_scale": 1.0},
    tuned={"λ": (1, -2)},
)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    return steps.log_half_cauchy(1.0 / math.sqrt(scale), constants[0]) - 0.5 * steps.total(local)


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
        local[j] = steps.draw_laplace_local(rng, squares[j])


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda_scale"]], log_density, update_locals
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    return scaled(pm.Laplace, "b", sigma / global_scale(setting), setting.p, centred)


def draw(d: Draws) -> Floats:
    return d.normal((d.sigma / d.global_scale()) ** 2 * d.rng.exponential(2.0, d.each))

"""Bayesian lasso (Park and Casella 2008). Here scale = 1/λ² and local ~ Exp(rate 1/2)."""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.priors.parts import steps as prior

ABOUT = {
    "label": "Lasso",
    "position": 3,
    "statement": "βⱼ ~ N(0, σ²τⱼ²), τⱼ² ~ Exp(rate λ²/2), λ ~ C⁺(lambda_scale)",
    "defaults": {"lambda_scale": 1.0},
    "tuned": {"λ": (1, -2)},
}


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    return prior.log_half_cauchy(1.0 / math.sqrt(scale), constants[0]) - 0.5 * prior.total(local)


@prior.gibbs_step
def update_locals(
    rng: np.random.Generator, local: Floats, squares: Floats, ratio: float, constants: Floats
) -> None:
    for j in range(len(local)):
        local[j] = prior.draw_laplace_local(rng, squares[j])


SAMPLER = prior.Sampler(
    lambda setting: [setting.options["lambda_scale"]], log_density, update_locals
)

"""Local Student t. Here scale = 1/λ and local ~ IG(ν/2, ν/2)."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.priors.parts import steps as prior

ABOUT = {
    "label": "Student t",
    "position": 2,
    "statement": "βⱼ ~ N(0, σ²τⱼ²), τⱼ² ~ IG(ν/2, ν/(2λ)), λ ~ C⁺(lambda_scale)",
    "defaults": {"nu": 1.0, "lambda_scale": 1.0},
    "tuned": {"λ": (1, -1)},
}


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    lambda_scale, nu = constants[0], constants[1]
    precisions = 0.0
    for value in local:
        precisions += 1.0 / value
    of_locals = -(0.5 * nu + 1.0) * log_product(local, 0.0) - 0.5 * nu * precisions
    return of_locals + prior.log_half_cauchy(1.0 / scale, lambda_scale)


@prior.gibbs_step
def update_locals(
    rng: np.random.Generator, local: Floats, squares: Floats, ratio: float, constants: Floats
) -> None:
    nu = constants[1]
    for j in range(len(local)):
        local[j] = (nu + squares[j]) / prior.draw_chi_square(rng, nu + 1.0)


@prior.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    nu = constants[1]
    for j in range(len(local)):
        local[j] = nu / prior.draw_chi_square(rng, nu)


SAMPLER = prior.Sampler(
    lambda setting: [setting.options["lambda_scale"], setting.options["nu"]],
    log_density,
    update_locals,
    draw_locals,
)

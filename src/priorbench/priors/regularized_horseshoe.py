"""Regularized horseshoe (Piironen and Vehtari 2017): the horseshoe with cap = c²/σ²."""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.priors import horseshoe
from priorbench.priors.parts import steps as prior
from priorbench.priors.parts.prior import Setting

ABOUT = {
    "label": "Regularized horseshoe",
    "position": 8,
    "statement": (
        "βⱼ ~ N(0, λ²c²τⱼ²/(c² + λ²τⱼ²)), τⱼ ~ C⁺(1), "
        "λ ~ C⁺(σ·lambda_scale·p0/((p − p0)√n)), c² ~ IG(ν/2, νs²/2)"
    ),
    "defaults": {"nu": 4.0, "s": 2.0, "p0": None, "lambda_scale": 1.0},
    "tuned": {"λ/σ": (1, 2)},
}


def constants(setting: Setting) -> list[float]:
    options = setting.options
    global_scale = options["p0"] / (setting.p - options["p0"]) / math.sqrt(setting.n)
    return [options["lambda_scale"] * global_scale, options["nu"], options["s"]]


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    nu, slab_scale, slab_variance = constants[1], constants[2], cap * sigma * sigma
    of_slab = -0.5 * nu * (math.log(slab_variance) + slab_scale**2 / slab_variance)
    return of_slab + horseshoe.log_horseshoe(local, scale, constants[0])


@prior.gibbs_step
def update_locals(
    rng: np.random.Generator, local: Floats, squares: Floats, ratio: float, constants: Floats
) -> None:
    # The precision h has density ∝ √(1 + ratio/h) exp(-rate h). Rejection from the envelope
    # (1 + √(ratio/h)) exp(-rate h), a mixture of two gammas, accepts over 70%.
    for j in range(len(local)):
        rate = horseshoe.draw_precision_rate(rng, local[j], squares[j])
        relative = ratio * rate
        odds = math.sqrt(math.pi * relative)
        while True:
            if rng.random() * (1.0 + odds) < 1.0:
                scaled = rng.standard_exponential()
            else:
                scaled = 0.5 * rng.standard_normal() ** 2
            envelope = scaled + relative + 2.0 * math.sqrt(scaled * relative)
            if not rng.random() ** 2 * envelope > scaled + relative:
                break
        local[j] = rate / scaled


SAMPLER = prior.Sampler(constants, log_density, update_locals, horseshoe.draw_locals, capped=True)

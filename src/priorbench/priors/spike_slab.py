"""Spike-and-slab (George and McCulloch 1993) with a Student t slab.

There is no global parameter: scale = 1/σ², so a local is the variance of its coefficient.
"""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.priors.parts import steps as prior

ABOUT = {
    "label": "Spike-and-slab",
    "position": 9,
    "statement": (
        "βⱼ ~ inclusion·N(0, τⱼ²) + (1 − inclusion)·N(0, spike_variance), τⱼ² ~ IG(ν/2, νs²/2)"
    ),
    "defaults": {"inclusion": 0.5, "spike_variance": 0.001, "nu": 1.0, "s": 1.0},
    "needs_proper_sigma": True,
}


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    # No move that uses this density changes the locals.
    return 0.0


@prior.gibbs_step
def update_locals(
    rng: np.random.Generator, local: Floats, squares: Floats, ratio: float, constants: Floats
) -> None:
    inclusion, spike, nu, slab_scale = constants[0], constants[1], constants[2], constants[3]
    spread = nu * slab_scale**2
    odds_at_zero = inclusion / (1.0 - inclusion) * math.sqrt(2.0 * spike / spread)
    log_odds_at_zero = math.log(odds_at_zero) + math.lgamma(0.5 * nu + 0.5) - math.lgamma(0.5 * nu)
    for j in range(len(local)):
        slab_decay = 0.5 * (nu + 1.0) * math.log(1.0 + squares[j] / spread)
        odds_of_spike = math.exp(slab_decay - log_odds_at_zero - 0.5 * squares[j] / spike)
        if rng.random() * (1.0 + odds_of_spike) < 1.0:
            local[j] = (spread + squares[j]) / prior.draw_chi_square(rng, nu + 1.0)
        else:
            local[j] = spike


@prior.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    inclusion, spike, nu, slab_scale = constants[0], constants[1], constants[2], constants[3]
    for j in range(len(local)):
        in_slab = rng.random() < inclusion
        local[j] = nu * slab_scale**2 / prior.draw_chi_square(rng, nu) if in_slab else spike


SAMPLER = prior.Sampler(
    lambda setting: [setting.options[name] for name in ("inclusion", "spike_variance", "nu", "s")],
    log_density,
    update_locals,
    draw_locals,
    free_scale=False,
    sigma_power=-1,
)

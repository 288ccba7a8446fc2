"""Spike-and-slab (George and McCulloch 1993) with a Student t slab.

There is no global parameter: scale = 1/σ², so a local is the variance of its coefficient.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.prior import Prior, Setting, Words


def check(setting: Setting) -> None:
    if setting.options["inclusion"] >= 1:
        raise InputError("Option inclusion is a probability and must be below 1.")


PRIOR = Prior(
    Words(
        "Spike-and-slab",
        "βⱼ ~ inclusion·N(0, τⱼ²) + (1 − inclusion)·N(0, spike_variance), τⱼ² ~ IG(ν/2, νs²/2)",
        position=9,
    ),
    defaults={"inclusion": 0.5, "spike_variance": 0.001, "nu": 1.0, "s": 1.0},
    check=check,
    needs_proper_sigma=True,
)


@steps.gibbs_step
def update_locals(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    inclusion, spike, nu, slab_scale = constants[0], constants[1], constants[2], constants[3]
    spread = nu * slab_scale**2
    odds_at_zero = inclusion / (1.0 - inclusion) * math.sqrt(2.0 * spike / spread)
    log_odds_at_zero = math.log(odds_at_zero) + math.lgamma(0.5 * nu + 0.5) - math.lgamma(0.5 * nu)
    for j in range(len(local)):
        slab_decay = 0.5 * (nu + 1.0) * math.log(1.0 + squares[j] / spread)
        odds_of_spike = math.exp(slab_decay - log_odds_at_zero - 0.5 * squares[j] / spike)
        if rng.random() * (1.0 + odds_of_spike) < 1.0:
            local[j] = (spread + squares[j]) / steps.draw_chi_square(rng, nu + 1.0)
        else:
            local[j] = spike


@steps.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    inclusion, spike, nu, slab_scale = constants[0], constants[1], constants[2], constants[3]
    for j in range(len(local)):
        in_slab = rng.random() < inclusion
        local[j] = nu * slab_scale**2 / steps.draw_chi_square(rng, nu) if in_slab else spike


SAMPLER = steps.Sampler(
    lambda setting: [setting.options[name] for name in ("inclusion", "spike_variance", "nu", "s")],
    steps.no_density,
    update_locals,
    draw_locals,
    free_scale=False,
    sigma_power=-1,
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    """The indicators are summed out. There being no scale to divide by, the non-centred form
    stretches the spike instead: β = (spike sd) sinh(z)."""
    options = setting.options
    spike_sd = math.sqrt(options["spike_variance"])
    free = pm.Flat("standardised", shape=setting.p)
    beta = free if centred else spike_sd * pt.sinh(free)
    spike = pm.logp(pm.Normal.dist(0.0, spike_sd), beta) + math.log1p(-options["inclusion"])
    slab = pm.logp(pm.StudentT.dist(nu=options["nu"], mu=0.0, sigma=options["s"]), beta)
    density = pt.logaddexp(spike, slab + math.log(options["inclusion"]))
    pm.Potential("mixture", pt.sum(density if centred else density + pt.log(pt.cosh(free))))
    return beta


def draw(d: Draws) -> Floats:
    options = d.setting.options
    in_slab = d.rng.random(d.each) < options["inclusion"]
    slab = d.inverse_gamma(d.each, options["s"])
    return d.normal(np.where(in_slab, slab, options["spike_variance"]))

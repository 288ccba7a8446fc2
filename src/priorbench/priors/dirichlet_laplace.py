"""Dirichlet-Laplace (Bhattacharya, Pati, Pillai and Dunson 2015), in its form with independent
scales. There is no global parameter: scale = 1, and a local is ψ² times an Exp(rate 1/2)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.pymc_bridge import pm
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import scaled
from priorbench.priors.parts.inverse_gaussian import draw_inverse_gaussian
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words("Dirichlet-Laplace", "βⱼ ~ Laplace(scale σψⱼ), ψⱼ ~ Gamma(a, rate 1/2)", position=12),
    defaults={"a": 0.5},
    light_tails=True,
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
    for j in range(len(local)):
        square = draw_inverse_gaussian(rng, constants[0] - 1.0, math.sqrt(squares[j]), 0.5) ** 2
        local[j] = square * steps.draw_laplace_local(rng, squares[j] / square)


@steps.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    for j in range(len(local)):
        psi = steps.draw_chi_square(rng, 2.0 * constants[0])
        local[j] = 2.0 * psi * psi * rng.standard_exponential()


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["a"]],
    steps.no_density,
    update_locals,
    draw_locals,
    free_scale=False,
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    psi = pm.Gamma("psi", setting.options["a"], 0.5, shape=setting.p)
    return scaled(pm.Laplace, "b", sigma * psi, setting.p, centred)


def draw(d: Draws) -> Floats:
    return d.rng.laplace(0.0, d.sigma * d.rng.gamma(d.setting.options["a"], 2.0, d.each))

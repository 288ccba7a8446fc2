"""R2D2 (Zhang, Naughton, Bondell and Reich 2022), with normal slopes. Here the locals are
Gamma(c), so that their shares are φ, and scale times their sum is R²/(1 - R²)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.jit import kernel
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import normal
from priorbench.priors.parts.inverse_gaussian import draw_inverse_gaussian
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "R2D2", "βⱼ ~ N(0, σ²φⱼR²/(1 − R²)), R² ~ Beta(a, b), φ ~ Dirichlet(c, …, c)", position=11
    ),
    defaults={"a": 1.0, "b": 1.0, "c": 0.5},
)


@kernel
def log_odds_density(odds: float, constants: Floats) -> float:
    """Of log(R²/(1 - R²))."""
    return constants[0] * math.log(odds) - (constants[0] + constants[1]) * math.log1p(odds)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    total = steps.total(local)
    of_locals = (constants[2] - 1.0) * log_product(local, 0.0) - total
    return of_locals + log_odds_density(scale * total, constants)


@steps.gibbs_step
def update_locals(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    # The proposal is exact but for the prior of R², which one local seldom moves much.
    total = steps.total(local)
    before = log_odds_density(scale * total, constants)
    for j in range(len(local)):
        proposal = draw_inverse_gaussian(rng, constants[2] - 0.5, 0.5 * squares[j], 1.0)
        new_total = max(total - local[j], 0.0) + proposal
        after = log_odds_density(scale * new_total, constants)
        if after - before > -rng.standard_exponential():
            local[j], total, before = proposal, new_total, after


SAMPLER = steps.Sampler(
    lambda setting: [setting.options[name] for name in "abc"], log_density, update_locals
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    explained = pm.Beta("r_squared", setting.options["a"], setting.options["b"])
    parts = pm.Gamma("parts", setting.options["c"], 1.0, shape=setting.p)
    odds = explained / (1 - explained)
    return normal(sigma * pt.sqrt(odds * parts / pt.sum(parts)), setting, centred)


def draw(d: Draws) -> Floats:
    a, b, c = (d.setting.options[name] for name in "abc")
    explained = 0.5 if d.unit_global else d.rng.beta(a, b, d.sigma.shape)
    shares = d.rng.dirichlet(np.full(d.setting.p, c), len(d.sigma))
    return d.normal(d.sigma**2 * shares * explained / (1 - explained))

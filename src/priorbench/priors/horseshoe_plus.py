"""Horseshoe+ (Bhadra, Datta, Polson and Willard 2017). Here scale = (λ/σ)², and a local w is the
square of two half-Cauchys' product, with density ∝ log w / ((w - 1)√w)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.pymc_bridge import pm
from priorbench.priors import horseshoe
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, normal
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Horseshoe+",
        "βⱼ ~ N(0, τⱼ²ηⱼ²), τⱼ ~ C⁺(λ), ηⱼ ~ C⁺(1), λ ~ C⁺(σ·lambda_scale)",
        position=10,
    ),
    defaults={"lambda_scale": 1.0},
    tuned={"λ/σ": (1, 2)},
)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    result = steps.log_half_cauchy(math.sqrt(scale), constants[0]) - 0.5 * log_product(local, 0.0)
    for value in local:
        if value != 1.0:
            result += math.log(math.log(value) / (value - 1.0))
    return result


@steps.gibbs_step
def update_locals(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    # Given w, η² has density ∝ 1/((1 + η²)(w + η²)). Given η², the rest is a horseshoe's local.
    for j in range(len(local)):
        share, length = rng.random(), math.log(local[j]) or 1e-30
        factor = max(math.expm1(share * length) / -math.expm1((share - 1.0) * length), 1e-100)
        rate = horseshoe.draw_precision_rate(rng, local[j] / factor, squares[j] / factor)
        local[j] = factor * rate / rng.standard_exponential()


@steps.prior_draws
def draw_locals(rng: np.random.Generator, local: Floats, constants: Floats) -> None:
    for j in range(len(local)):
        above = rng.standard_normal() * rng.standard_normal()
        local[j] = (above / (rng.standard_normal() * rng.standard_normal())) ** 2


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda_scale"]], log_density, update_locals, draw_locals
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    first, second = (pm.HalfCauchy(name, 1.0, shape=setting.p) for name in ("tau", "eta"))
    return normal(sigma * global_scale(setting) * first * second, setting, centred)


def draw(d: Draws) -> Floats:
    local = d.half_cauchy(d.each) * d.half_cauchy(d.each)
    return d.normal((d.sigma * d.global_scale() * local) ** 2)

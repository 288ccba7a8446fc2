"""Regularized horseshoe (Piironen and Vehtari 2017): the horseshoe with cap = c²/σ²."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors import horseshoe
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, normal
from priorbench.priors.parts.prior import Prior, Setting, Words


def check(setting: Setting) -> None:
    if setting.options["p0"] >= setting.p:
        raise InputError(f"Option p0 must be below the number of predictors, {setting.p}.")


PRIOR = Prior(
    Words(
        "Regularized horseshoe",
        "βⱼ ~ N(0, λ²c²τⱼ²/(c² + λ²τⱼ²)), τⱼ ~ C⁺(1), "
        "λ ~ C⁺(σ·lambda_scale·p0/((p − p0)√n)), c² ~ IG(ν/2, νs²/2)",
        position=8,
    ),
    defaults={"nu": 4.0, "s": 2.0, "lambda_scale": 1.0},
    defaults_by_shape={"p0": lambda n, p: min(p / 2, n / 5)},
    check=check,
    light_tails=True,
    tuned={"λ/σ": (1, 2)},
)


def constants(setting: Setting) -> list[float]:
    options = setting.options
    global_scale = options["p0"] / (setting.p - options["p0"]) / math.sqrt(setting.information)
    return [options["lambda_scale"] * global_scale, options["nu"], options["s"]]


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    nu, slab_scale, slab_variance = constants[1], constants[2], cap * sigma * sigma
    of_slab = -0.5 * nu * (math.log(slab_variance) + slab_scale**2 / slab_variance)
    return of_slab + horseshoe.log_horseshoe(local, scale, constants[0])


@steps.gibbs_step
def update_locals(
    rng: np.random.Generator,
    local: Floats,
    squares: Floats,
    scale: float,
    cap: float,
    constants: Floats,
) -> None:
    # The precision h has density ∝ √(1 + ratio/h) exp(-rate h). Rejection from the envelope
    # (1 + √(ratio/h)) exp(-rate h), a mixture of two gammas, accepts over 70%.
    ratio = scale / cap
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


SAMPLER = steps.Sampler(constants, log_density, update_locals, horseshoe.draw_locals, capped=True)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    nu, s, p0 = (setting.options[name] for name in ("nu", "s", "p0"))
    overall = (
        global_scale(setting) * sigma * p0 / ((setting.p - p0) * math.sqrt(setting.information))
    )
    local = pm.HalfCauchy("local", 1.0, shape=setting.p)
    slab = pm.InverseGamma("slab", nu / 2, nu * s**2 / 2)
    sd = overall * local * pt.sqrt(slab / (slab + overall**2 * local**2))
    return normal(sd, setting, centred)


def draw(d: Draws) -> Floats:
    p0, s = (d.setting.options[name] for name in ("p0", "s"))
    guess = p0 / (d.setting.p - p0) / np.sqrt(d.setting.information)
    uncapped = (d.sigma * guess * d.global_scale() * d.half_cauchy(d.each)) ** 2
    return d.normal(1 / (1 / uncapped + 1 / d.inverse_gamma(d.sigma.shape, s)))

"""Elastic net (Li and Lin 2010). Here scale = (2σ/λ₁)² and cap = 1/λ₂.

With θ² = cap / scale, a local w has density exp(-(w + θ²)/2) / (√(w + θ²) Φ(-θ)) up to a constant.
The factor Φ(-θ) is the normalising constant that ties σ, λ₁ and λ₂ together. Given β, the locals
are distributed as the lasso's.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.jit import kernel
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors import lasso
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Elastic net",
        "p(βⱼ) ∝ exp(−(λ₁|βⱼ| + λ₂βⱼ²)/(2σ²)), λ₁ ~ C⁺(lambda1_scale), λ₂ ~ C⁺(lambda2_scale)",
        position=4,
    ),
    defaults={"lambda1_scale": 1.0, "lambda2_scale": 1.0},
    tuned={"λ₁": (4, -2), "λ₂": (1, -1)},
)


@kernel
def log_scaled_tail(theta: float) -> float:
    """log(2 Φ(-θ)) + θ²/2."""
    if theta < 30.0:
        return math.log(math.erfc(theta / math.sqrt(2.0))) + 0.5 * theta * theta
    t = 1.0 / (theta * theta)
    series = 1.0 - t * (1.0 - 3.0 * t * (1.0 - 5.0 * t * (1.0 - 7.0 * t)))
    return math.log(math.sqrt(2.0 / math.pi) * series / theta)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    theta_squared = cap / scale
    of_locals = -0.5 * (steps.total(local) + log_product(local, theta_squared))
    of_locals -= len(local) * log_scaled_tail(math.sqrt(theta_squared))
    of_first = steps.log_half_cauchy(2.0 * sigma / math.sqrt(scale), constants[0])
    return of_locals + of_first + steps.log_half_cauchy(1.0 / cap, constants[1])


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda1_scale"], setting.options["lambda2_scale"]],
    log_density,
    lasso.update_locals,
    capped=True,
    sigma_power=1,
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    first = pm.HalfCauchy("lambda1", setting.options["lambda1_scale"])
    second = pm.HalfCauchy("lambda2", setting.options["lambda2_scale"])
    theta = first / (2 * sigma * pt.sqrt(second))
    unit = pt.as_tensor(1.0) if centred else sigma / pt.sqrt(second) / (1 + theta)
    beta = unit * pm.Flat("standardised", shape=setting.p)
    log_constant = pt.log(sigma / pt.sqrt(second)) + _log_scaled_tail(theta)
    penalty = pt.sum(first * pt.abs(beta) + second * beta**2) / (2 * sigma**2)
    pm.Potential("elastic_net", setting.p * (pt.log(unit) - log_constant) - penalty)
    return beta


def _log_scaled_tail(theta: Any) -> Any:
    """log(2 exp(θ²/2) Φ(-θ)); beyond 25, where Φ underflows, by a continued fraction."""
    near, far = pt.minimum(theta, 25.0), pt.maximum(theta, 25.0)
    direct = near**2 / 2 + pt.log(pt.erfc(near / math.sqrt(2)))
    fraction = 0.5 * math.log(2 / math.pi) - pt.log(far + 1 / (far + 2 / (far + 3 / far)))
    return pt.switch(theta < 25.0, direct, fraction)


def draw(d: Draws) -> Floats:
    from scipy.special import log_ndtr, ndtri_exp

    first, second = d.global_scale("lambda1_scale"), d.global_scale("lambda2_scale")
    theta = first / (2 * d.sigma * np.sqrt(second))
    # |β| is a normal's excess over θ; far out, that is exponential to rounding error.
    near = np.minimum(theta, 1e4)
    excess = -ndtri_exp(log_ndtr(-near) - d.rng.standard_exponential(d.each)) - near
    signs = d.rng.choice([-1, 1], d.each)
    return np.asarray(signs * excess * near / theta * d.sigma / np.sqrt(second))

"""Elastic net (Li and Lin 2010). Here scale = (2σ/λ₁)² and cap = 1/λ₂.

With θ² = cap / scale, a local w has density exp(-(w + θ²)/2) / (√(w + θ²) Φ(-θ)) up to a constant.
The factor Φ(-θ) is the normalising constant that ties σ, λ₁ and λ₂ together. Given β, the locals
are distributed as the lasso's.
"""

import math

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import log_product
from priorbench.numerics.jit import kernel
from priorbench.priors import lasso
from priorbench.priors.parts import steps as prior

ABOUT = {
    "label": "Elastic net",
    "position": 4,
    "statement": (
        "p(βⱼ) ∝ exp(−(λ₁|βⱼ| + λ₂βⱼ²)/(2σ²)), λ₁ ~ C⁺(lambda1_scale), λ₂ ~ C⁺(lambda2_scale)"
    ),
    "defaults": {"lambda1_scale": 1.0, "lambda2_scale": 1.0},
    "tuned": {"λ₁": (4, -2), "λ₂": (1, -1)},
}


@kernel
def log_scaled_tail(theta: float) -> float:
    """log(2 Φ(-θ)) + θ²/2."""
    if theta < 30.0:
        return math.log(math.erfc(theta / math.sqrt(2.0))) + 0.5 * theta * theta
    t = 1.0 / (theta * theta)
    series = 1.0 - t * (1.0 - 3.0 * t * (1.0 - 5.0 * t * (1.0 - 7.0 * t)))
    return math.log(math.sqrt(2.0 / math.pi) * series / theta)


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    theta_squared = cap / scale
    of_locals = -0.5 * (prior.total(local) + log_product(local, theta_squared))
    of_locals -= len(local) * log_scaled_tail(math.sqrt(theta_squared))
    of_first = prior.log_half_cauchy(2.0 * sigma / math.sqrt(scale), constants[0])
    return of_locals + of_first + prior.log_half_cauchy(1.0 / cap, constants[1])


SAMPLER = prior.Sampler(
    lambda setting: [setting.options["lambda1_scale"], setting.options["lambda2_scale"]],
    log_density,
    lasso.update_locals,
    capped=True,
    sigma_power=1,
)

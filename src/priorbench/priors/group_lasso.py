"""Group lasso (Kyung et al. 2010). Here scale = 1/λ² and local ~ Gamma((m+1)/2, rate 1/2)."""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.priors import lasso
from priorbench.priors.parts import steps as prior

ABOUT = {
    "label": "Group lasso",
    "position": 5,
    "statement": "β_g ~ N(0, σ²τ_g² I), τ_g² ~ Gamma((m_g + 1)/2, rate λ²/2), λ ~ C⁺(lambda_scale)",
    "defaults": {"lambda_scale": 1.0},
    "tuned": {"λ": (1, -2)},
    "grouped": True,
}


@prior.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    result = prior.log_half_cauchy(1.0 / math.sqrt(scale), constants[0]) - 0.5 * prior.total(local)
    sizes = constants[1:]
    for group in range(len(local)):
        if sizes[group] > 1.0:
            result += 0.5 * (sizes[group] - 1.0) * math.log(local[group])
    return result


SAMPLER = prior.Sampler(
    lambda setting: [setting.options["lambda_scale"], *np.bincount(setting.groups)],
    log_density,
    lasso.update_locals,
)

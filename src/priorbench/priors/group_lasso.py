"""Group lasso (Kyung et al. 2010). Here scale = 1/λ² and local ~ Gamma((m+1)/2, rate 1/2)."""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.pymc_bridge import pm, pt
from priorbench.priors import lasso
from priorbench.priors.parts import steps
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.in_pymc import global_scale, normal
from priorbench.priors.parts.prior import Prior, Setting, Words

PRIOR = Prior(
    Words(
        "Group lasso",
        "β_g ~ N(0, σ²τ_g² I), τ_g² ~ Gamma((m_g + 1)/2, rate λ²/2), λ ~ C⁺(lambda_scale)",
        position=5,
    ),
    defaults={"lambda_scale": 1.0},
    tuned={"λ": (1, -2)},
    grouped=True,
)


@steps.log_density
def log_density(local: Floats, scale: float, cap: float, sigma: float, constants: Floats) -> float:
    result = steps.log_half_cauchy(1.0 / math.sqrt(scale), constants[0]) - 0.5 * steps.total(local)
    sizes = constants[1:]
    for group in range(len(local)):
        if sizes[group] > 1.0:
            result += 0.5 * (sizes[group] - 1.0) * math.log(local[group])
    return result


SAMPLER = steps.Sampler(
    lambda setting: [setting.options["lambda_scale"], *np.bincount(setting.groups)],
    log_density,
    lasso.update_locals,
)


def in_pymc(setting: Setting, sigma: Any, centred: bool) -> Any:
    groups = np.array(setting.groups)
    mixing = pm.Gamma("mixing", (np.bincount(groups) + 1) / 2, 0.5)
    return normal(sigma * pt.sqrt(mixing[groups]) / global_scale(setting), setting, centred)


def draw(d: Draws) -> Floats:
    sizes = np.bincount(d.setting.groups)
    mixing = d.rng.gamma((sizes + 1) / 2, 2.0, (len(d.sigma), len(sizes)))
    return d.normal(mixing[:, d.setting.groups] * (d.sigma / d.global_scale()) ** 2)

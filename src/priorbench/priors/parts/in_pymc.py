"""For a prior's second statement, in PyMC, which shares nothing with its compiled sampler.

A prior's `in_pymc` returns the slopes. `centred` chooses whether they, or their standardised
versions, are sampled.
"""

from typing import Any

from priorbench.numerics.pymc_bridge import pm
from priorbench.priors.parts.prior import Setting


def scaled(family: Any, parameter: str, scale: Any, p: int, centred: bool, **fixed: float) -> Any:
    if centred:
        return family("beta", **{parameter: scale}, mu=0.0, shape=p, **fixed)
    return scale * family("standardised", **{parameter: 1.0}, mu=0.0, shape=p, **fixed)


def normal(sd: Any, setting: Setting, centred: bool) -> Any:
    return scaled(pm.Normal, "sigma", sd, setting.p, centred)


def global_scale(setting: Setting) -> Any:
    return pm.HalfCauchy("lambda", setting.options["lambda_scale"])

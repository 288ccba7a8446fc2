"""The built-in priors stated a second time, in PyMC, straight from their definitions.

Nothing here is shared with the compiled samplers, which are tested against it. Each function
returns the slopes; `centred` chooses whether they, or their standardised versions, are sampled.
"""

import math
from typing import Any

import numpy as np

from priorbench.inference.nuts.sampler import pm, pt
from priorbench.priors.parts.prior import Setting


def _scaled(family: Any, parameter: str, scale: Any, p: int, centred: bool, **fixed: float) -> Any:
    if centred:
        return family("beta", **{parameter: scale}, mu=0.0, shape=p, **fixed)
    return scale * family("standardised", **{parameter: 1.0}, mu=0.0, shape=p, **fixed)


def _normal(sd: Any, setting: Setting, centred: bool) -> Any:
    return _scaled(pm.Normal, "sigma", sd, setting.p, centred)


def _global(setting: Setting) -> Any:
    return pm.HalfCauchy("lambda", setting.options["lambda_scale"])


def ridge(setting: Setting, sigma: Any, centred: bool) -> Any:
    return _normal(sigma / pt.sqrt(_global(setting)), setting, centred)


def student_t(setting: Setting, sigma: Any, centred: bool) -> Any:
    half_nu = setting.options["nu"] / 2
    mixing = pm.InverseGamma("mixing", half_nu, half_nu, shape=setting.p)
    return _normal(sigma * pt.sqrt(mixing / _global(setting)), setting, centred)


def lasso(setting: Setting, sigma: Any, centred: bool) -> Any:
    return _scaled(pm.Laplace, "b", sigma / _global(setting), setting.p, centred)


def elastic_net(setting: Setting, sigma: Any, centred: bool) -> Any:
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


def group_lasso(setting: Setting, sigma: Any, centred: bool) -> Any:
    groups = np.array(setting.groups)
    mixing = pm.Gamma("mixing", (np.bincount(groups) + 1) / 2, 0.5)
    return _normal(sigma * pt.sqrt(mixing[groups]) / _global(setting), setting, centred)


def hyperlasso(setting: Setting, sigma: Any, centred: bool) -> Any:
    rate = pm.Gamma("rate", setting.options["nu"], 1.0, shape=setting.p) * _global(setting) ** 2
    return _scaled(pm.Laplace, "b", 1 / pt.sqrt(2 * rate), setting.p, centred)


def horseshoe(setting: Setting, sigma: Any, centred: bool) -> Any:
    local = pm.HalfCauchy("local", 1.0, shape=setting.p)
    return _normal(sigma * _global(setting) * local, setting, centred)


def regularized_horseshoe(setting: Setting, sigma: Any, centred: bool) -> Any:
    nu, s, p0 = (setting.options[name] for name in ("nu", "s", "p0"))
    overall = _global(setting) * sigma * p0 / ((setting.p - p0) * math.sqrt(setting.n))
    local = pm.HalfCauchy("local", 1.0, shape=setting.p)
    slab = pm.InverseGamma("slab", nu / 2, nu * s**2 / 2)
    sd = overall * local * pt.sqrt(slab / (slab + overall**2 * local**2))
    return _normal(sd, setting, centred)


def spike_slab(setting: Setting, sigma: Any, centred: bool) -> Any:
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

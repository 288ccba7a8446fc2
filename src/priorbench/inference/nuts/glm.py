"""Any of the generalised linear models, in PyMC.

NUTS moves in coordinates whitened by a Laplace approximation. That is only a change of variables,
but it makes the units and offsets of the predictors irrelevant.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.posterior import Posterior, Sampling
from priorbench.families.parts.family import Family
from priorbench.inference.nuts import sampler as nuts
from priorbench.inference.nuts.sampler import pm, pt

_TARGET_ACCEPT = 0.9


@dataclass(frozen=True)
class CoefficientPrior:
    """Independent priors on the coefficients of the design's columns."""

    location: Floats
    scale: Floats  # infinite for a flat prior
    nu: Floats  # Student t degrees of freedom; infinite for a normal prior


@dataclass(frozen=True)
class Observations:
    design: Floats  # with the intercept's column first
    y: Floats
    scale: Floats  # exposures or trials


def sample_glm(
    family: Family, data: Observations, prior: CoefficientPrior, sampling: Sampling, seed: int
) -> Posterior:
    """Draws of the design's coefficients, then of the family's dispersion if it has one."""
    mode, root, dispersion_unit = _laplace(family, data, prior)
    given = {
        "design": data.design @ root,
        "eta_at_mode": data.design @ mode,
        "y": data.y,
        "mode": mode,
        "root": root,
        "location": prior.location,
        "inverse_scale": 1 / prior.scale,
        # A Student t with this many degrees of freedom is a normal to rounding error.
        "nu": np.minimum(prior.nu, 1e18),
    }
    # nutpie refuses data that the model does not use.
    if family.name == "normal":
        given["dispersion_unit"] = np.array(dispersion_unit)
    else:
        given["scale"] = data.scale
    given = {name: np.array(value, float, order="C") for name, value in given.items()}
    compiled = _compile(family, tuple((name, value.shape) for name, value in given.items()))
    return nuts.sample_until_converged(
        compiled, given, sampling, seed, _TARGET_ACCEPT, lambda draws: draws
    )


def _laplace(
    family: Family, data: Observations, prior: CoefficientPrior
) -> tuple[Floats, Floats, float]:
    """Fisher scoring under a normal stand-in for the prior: a mode and a root of its covariance."""
    design, y, scale = data.design, data.y, data.scale
    beta = np.zeros(design.shape[1])
    beta[0] = family.linear_predictor(y.sum() / scale.sum())
    noise = float(y.var()) if family.name == "normal" else 1.0

    def objective(beta: Floats) -> float:
        with np.errstate(all="ignore"):
            deviance = family.unit_deviance(y, design @ beta, scale, 1.0).sum() / noise
        return float(deviance + np.sum(((beta - prior.location) / prior.scale) ** 2))

    for _ in range(30):
        eta = design @ beta
        variance = np.maximum(family.variance(eta, scale, 1.0), 1e-300)
        pearson = (y - scale * family.rate(eta)) / np.sqrt(variance)
        if family.name in ("normal", "gamma"):
            noise = max(float(np.mean(pearson**2)), 1e-6 * noise, 1e-24)
        weights = scale * family.slope(eta) / np.sqrt(variance * noise)
        stacked = np.vstack([design * weights[:, None], np.diag(1 / prior.scale)])
        target = np.concatenate([pearson / math.sqrt(noise), (prior.location - beta) / prior.scale])
        orthogonal, triangle = np.linalg.qr(stacked)
        step, before = np.linalg.solve(triangle, orthogonal.T @ target), objective(beta)
        while not objective(beta + step) <= before and np.abs(triangle @ step).max() > 1e-6:
            step /= 2
        beta = beta + step
        if np.abs(triangle @ step).max() < 1e-3:
            break
    return beta, np.linalg.inv(triangle), math.sqrt(noise)


@cache
def _compile(family: Family, shapes: tuple[tuple[str, tuple[int, ...]], ...]) -> Any:
    with pm.Model() as model:
        given = {name: pm.Data(name, np.ones(shape), shape=shape) for name, shape in shapes}
        whitened = pm.Flat("whitened", shape=dict(shapes)["mode"])
        beta = given["mode"] + given["root"] @ whitened
        distance = (beta - given["location"]) * given["inverse_scale"]
        nu = given["nu"]
        pm.Potential("prior", -0.5 * pt.sum((nu + 1) * pt.log1p(distance**2 / nu)))
        eta = given["eta_at_mode"] + given["design"] @ whitened
        log_likelihood, dispersion = _likelihood(family, eta, given)
        pm.Potential("likelihood", pt.sum(log_likelihood))
        pm.Deterministic("parameters", pt.concatenate([beta, *(d[None] for d in dispersion)]))
    return nuts.compile_model(model)


def _likelihood(family: Family, eta: Any, given: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Up to terms in y alone, and on the log scale, where no tail overflows."""
    y, scale = given["y"], given.get("scale")
    if family.name == "normal":
        sigma = given["dispersion_unit"] * pt.exp(pm.Flat("log_sigma"))
        return -0.5 * ((y - eta) / sigma) ** 2 - pt.log(sigma), [sigma]
    if family.name == "binomial":
        if family.link == "logit":
            success, failure = -pt.softplus(-eta), -pt.softplus(eta)
        elif family.link == "probit":
            success, failure = (pm.logcdf(pm.Normal.dist(), sign * eta) for sign in (1, -1))
        else:
            failure = -pt.exp(pt.clip(eta, -600, 600))
            success = pt.log1mexp(failure)
        return y * success + (scale - y) * failure, []
    log_mean = pt.log(scale) + (eta if family.link == "log" else -pt.log(eta))
    if family.name == "poisson":
        return y * log_mean - pt.exp(log_mean), []
    if family.name == "gamma":
        shape = pm.Exponential("shape", 1.0)
        log_ratio = pt.log(y) - log_mean
        return shape * (pt.log(shape) + log_ratio - pt.exp(log_ratio)) - pt.gammaln(shape), [shape]
    size = pm.Exponential("overdispersion", 1.0) ** -2
    # Differences of log gamma lose their digits as the size grows, so go over to the Poisson.
    capped = pt.minimum(size, 1e8)
    log_odds = log_mean - pt.log(capped)
    ways = pt.gammaln(y + capped) - pt.gammaln(capped)
    return ways + y * log_odds - (y + capped) * pt.softplus(log_odds), [size]

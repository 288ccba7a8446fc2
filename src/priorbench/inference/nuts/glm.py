"""Any of the generalised linear models, in PyMC.

NUTS moves in coordinates whitened by a Laplace approximation. That is only a change of variables,
but it makes the units and offsets of the predictors irrelevant.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Sampling
from priorbench.families.parts.family import Family
from priorbench.inference.nuts import sampler as nuts
from priorbench.numerics.pymc_bridge import pm, pt

_TARGET_ACCEPT = 0.9


@dataclass(frozen=True)
class CoefficientPrior:
    """Independent priors on the intercept and the slopes."""

    location: Floats
    scale: Floats  # infinite for a flat prior
    nu: Floats  # Student t degrees of freedom; infinite for a normal prior


def sample_glm(
    family: Family, data: Observations, prior: CoefficientPrior, sampling: Sampling, seed: int
) -> Posterior:
    design = np.column_stack([np.ones(len(data.y)), data.x])
    mode, root, dispersion_unit = _laplace(family, design, data.y, data.scale, prior)
    given = {
        "design": design @ root,
        "eta_at_mode": design @ mode,
        "y": data.y,
        "mode": mode,
        "root": root,
        "location": prior.location,
        "inverse_scale": 1 / prior.scale,
        # A Student t with this many degrees of freedom is a normal to rounding error.
        "nu": np.minimum(prior.nu, 1e18),
        "scale": dispersion_unit if family.is_linear else data.scale,
    }
    given = {name: np.array(value, float, order="C") for name, value in given.items()}
    compiled = _compile(family, tuple((name, value.shape) for name, value in given.items()))
    posterior = nuts.sample_until_converged(
        compiled, given, sampling, seed, _TARGET_ACCEPT, lambda draws: draws
    )
    return replace(posterior, dispersion=family.dispersion)


def _laplace(
    family: Family, design: Floats, y: Floats, scale: Floats, prior: CoefficientPrior
) -> tuple[Floats, Floats, float]:
    """Fisher scoring under a normal stand-in for the prior: a mode and a root of its covariance."""
    beta = np.zeros(design.shape[1])
    beta[0] = family.linear_predictor(y.sum() / scale.sum())
    noise = float(y.var()) if family.is_linear else 1.0

    def objective(beta: Floats) -> float:
        with np.errstate(all="ignore"):
            deviance = family.unit_deviance(y, design @ beta, scale, 1.0).sum() / noise
        return float(deviance + np.sum(((beta - prior.location) / prior.scale) ** 2))

    for _ in range(30):
        eta = design @ beta
        variance = np.maximum(family.variance(eta, scale, 1.0), 1e-300)
        pearson = (y - scale * family.rate(eta)) / np.sqrt(variance)
        if family.variance_has_free_factor:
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
        log_likelihood, dispersion = family.in_pymc(given["y"], eta, given["scale"])
        pm.Potential("likelihood", pt.sum(log_likelihood))
        pm.Deterministic(
            "parameters", pt.concatenate([beta] if dispersion is None else [beta, dispersion[None]])
        )
    return nuts.compile_model(model)

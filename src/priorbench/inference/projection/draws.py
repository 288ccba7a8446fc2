"""The small model nearest to a large one: a generalised linear model fitted to its predictions."""

from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, pooled
from priorbench.families.parts.family import Family
from priorbench.numerics.scaling import centre_and_spread

_VALUES_AT_ONCE = 2_000_000
_JITTER = 1e-10


def rates_of(family: Family, coefficients: Floats, x: Floats) -> Floats:
    """Draw x row."""
    return family.rate(coefficients[0][:, None] + coefficients[1:].T @ x.T)


def fit_rates(family: Family, design: Floats, data: Observations, rates: Floats) -> Floats:
    """For each row of `rates`, the coefficients of least Kullback-Leibler divergence from it.

    For a negative binomial it is the Poisson's divergence, and for a beta-binomial the binomial's,
    as those need no dispersion.
    """
    weights = data.frequencies
    if family.is_linear:
        roots = np.sqrt(weights)[:, None]
        return np.asarray(np.linalg.lstsq(design * roots, rates.T * roots)[0].T)
    beta, exposed = np.zeros((len(rates), design.shape[1])), weights * data.scale
    beta[:, 0] = family.linear_predictor(rates @ exposed / exposed.sum())
    for _ in range(60):
        eta = beta @ design.T
        slope = family.slope(eta)
        gain = exposed * slope / np.maximum(family.variance(eta, np.ones(1), np.inf), 1e-300)
        curvature = (design.T * (gain * slope)[:, None]) @ design
        curvature += _JITTER * curvature[:, :1, :1] * np.eye(design.shape[1])
        scores = (gain * (rates - family.rate(eta))) @ design
        step = np.linalg.solve(curvature, scores[..., None])[..., 0]
        change = step @ design.T
        room = np.abs(eta) / 2 + 2.0 * (family.link != "inverse")
        beta += step / np.maximum(np.abs(change / room).max(axis=1), 1.0)[:, None]
        if np.abs(np.sum(step * scores, axis=1)).max() < 1e-7:
            break
    return beta


def project(family: Family, reference: Posterior, data: Observations, columns: Floats) -> Posterior:
    """Each draw of a model of `data.x`, on the intercept and these columns. Any random
    intercepts stay as they are."""
    scaled, centre, spread = centre_and_spread(columns, data.weights)
    design, found = np.column_stack([np.ones(len(scaled)), scaled]), []
    coefficients, step = pooled(reference.coefficients), max(_VALUES_AT_ONCE // design.size, 1)
    for start in range(0, coefficients.shape[1], step):
        rates = rates_of(family, coefficients[:, start : start + step], data.x)
        beta = fit_rates(family, design, data, rates)
        slopes = beta[:, 1:] / np.where(spread > 0, spread, np.inf)
        parts = [beta[:, 0] - slopes @ centre, slopes]
        if family.dispersion:
            dispersions = reference.dispersions[start : start + step]
            parts.append(_widened(family, dispersions, rates, family.rate(beta @ design.T), data))
        found.append(np.column_stack(parts))
    values = np.vstack(found).T.reshape(-1, *reference.intercept.shape)
    projected = Posterior.from_stacked(values, family.dispersion)
    return replace(projected, random_intercepts=reference.random_intercepts)


def _widened(
    family: Family, dispersions: Floats, rates: Floats, fitted: Floats, data: Observations
) -> Floats:
    """What the small model cannot explain joins its noise: exactly for σ, and by matching the
    variance for a size, a shape or a precision."""
    if family.is_linear:
        return np.sqrt(dispersions**2 + np.average((rates - fitted) ** 2, 1, data.weights))
    if family.scale_role == "trials":
        within = np.average(rates * (1 - rates), 1, data.weights)
        lost = np.average((rates - fitted) ** 2, 1, data.weights)
        return np.asarray(dispersions * within / (within + (1 + dispersions) * lost))
    return 1 / (
        1 / dispersions
        + (1 + 1 / dispersions) * np.average((rates / fitted - 1) ** 2, 1, data.weights)
    )

"""The small model nearest to a large one: a generalised linear model fitted to its predictions."""

from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations, Rows
from priorbench.core.posterior import Posterior
from priorbench.families.parts.family import Family
from priorbench.model.baselines import add_baseline
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.scaling import centre_and_spread

_VALUES_AT_ONCE = 2_000_000
_JITTER = 1e-10


def fit_rates(family: Family, design: Floats, data: Observations, rates: Floats) -> Floats:
    """For each row of `rates`, the coefficients of least Kullback-Leibler divergence from it.

    For a negative binomial it is the Poisson's divergence, and for a beta-binomial the binomial's,
    as those need no dispersion. For Cox's model, the events that the rates lead us to expect take
    the place of those observed, and the baseline is estimated afresh.
    """
    weights = data.frequencies
    if family.is_linear:
        roots = np.sqrt(weights)[:, None]
        return np.asarray(np.linalg.lstsq(design * roots, rates.T * roots)[0].T)

    def exposed_at(eta: Floats) -> Floats:
        return weights * family.denominators(data.response, eta.T, weights).T

    with np.errstate(all="ignore"):
        exposed = exposed_at(family.linear_predictor(rates))
    beta, means = np.zeros((len(rates), design.shape[1])), exposed * rates
    beta[:, 0] = family.linear_predictor(means.sum(axis=1) / exposed.sum(axis=1))
    for _ in range(60):
        eta = beta @ design.T
        slope, exposed = family.slope(eta), exposed_at(eta)
        gain = slope / np.maximum(family.variance(eta, np.ones(1), np.inf), 1e-300)
        curvature = (design.T * (exposed * gain * slope)[:, None]) @ design
        curvature += _JITTER * curvature[:, :1, :1] * np.eye(design.shape[1])
        scores = (gain * (means - exposed * family.rate(eta))) @ design
        step = np.linalg.solve(curvature, scores[..., None])[..., 0]
        change = step @ design.T
        room = np.abs(eta) / 2 + (0.0 if family.link_function.needs_positive else 2.0)
        beta += step / np.maximum(np.abs(change / room).max(axis=1), 1.0)[:, None]
        if np.abs(np.sum(step * scores, axis=1)).max() < 1e-7:
            break
    return beta


def project(reference: FittedModel, data: Observations, columns: Floats) -> FittedModel:
    """Each draw of a model of `data.x`, on the intercept and these columns. Any random
    effects stay as they are."""
    family, posterior = reference.family, reference.posterior
    scaled, centre, spread = centre_and_spread(columns, data.weights)
    design, found = np.column_stack([np.ones(len(scaled)), scaled]), []
    step = max(_VALUES_AT_ONCE // design.size, 1)
    for start in range(0, posterior.size, step):
        some = FittedModel(family, posterior.chosen(slice(start, start + step)))
        rates = np.ascontiguousarray(some.rate(Rows.to_predict(data.x)).T)
        beta = fit_rates(family, design, data, rates)
        slopes = beta[:, 1:] / np.where(spread > 0, spread, np.inf)
        parts = [beta[:, 0] - slopes @ centre, slopes]
        if family.dispersion:
            fitted = family.rate(beta @ design.T)
            parts.append(family.widened(some.posterior.dispersions, rates, fitted, data.weights))
        found.append(np.column_stack(parts))
    values = np.vstack(found).T.reshape(-1, *posterior.intercept.shape)
    projected = Posterior.from_stacked(values, family.dispersion)
    small = FittedModel(family, replace(projected, random_effects=posterior.random_effects))
    return add_baseline(small, replace(data, x=columns))

"""Empirical Bayes against marginal likelihoods and posteriors found by quadrature."""

import numpy as np
import pytest
from scipy import special, stats

from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.inference.empirical import BOUNDS
from priorbench.inference.empirical.search import maximise_marginal
from priorbench.inference.gibbs.sampler import sample
from priorbench.numerics.diagnostics import mean_error
from priorbench.numerics.regression import reduce_regression
from priorbench.priors.parts.prior import make_setting

N = 16
# The search stops when a round gains less than this.
LOSS = 0.1


def data(beta, seed=4):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((N, len(beta)))
    x[:, 1] += 0.5 * x[:, 0]
    return x, x @ beta + 1.5 * rng.standard_normal(N)


def variances(prior, value, sigma, u):
    """Var(β) of two slopes, at the quantiles `u` of their mixing distribution."""
    if prior == "ridge":
        return sigma**2 / value + 0 * u[:2]
    if prior == "student_t":
        return sigma**2 / value / stats.chi2.ppf(u[:2], 1)
    if prior == "lasso":
        return -2 * np.log(u[:2]) * (sigma / value) ** 2
    if prior == "group_lasso":
        return stats.chi2.ppf(u[[0, 0]], 3) * (sigma / value) ** 2
    if prior == "hyperlasso":
        return (u[:2] ** -2 - 1) / value**2 + 0 * sigma
    horseshoe = (sigma * value * np.tan(np.pi / 2 * u[:2])) ** 2
    if prior == "horseshoe":
        return horseshoe
    return 1 / (1 / horseshoe + stats.chi2.ppf(u[2], 4) / 16)


def by_quadrature(prior, values, x, y):
    """The log marginal likelihood and the posterior mean of the first slope."""
    x, y = x - x.mean(axis=0), y - y.mean()
    gram, cross = x.T @ x, x.T @ y
    sigma = np.geomspace(0.5, 8, 24)[:, None]
    u = stats.qmc.Sobol(3, seed=1).random(2048).T[:, None, :]
    if prior == "elastic_net":
        first, second = values
        theta = first / (2 * sigma * np.sqrt(second))
        # Li and Lin's mixture: t is a χ²/θ² above 1, and Var(β) = σ²(1 - 1/t)/λ₂.
        root = -special.ndtri_exp(np.log(u[:2]) + special.log_ndtr(-theta))
        v = sigma**2 / second * np.maximum(1 - (theta / root) ** 2, 1e-14)
    else:
        v = variances(prior, values[0], sigma, u)
    a, d, b = gram[0, 0] + sigma**2 / v[0], gram[1, 1] + sigma**2 / v[1], gram[0, 1]
    det = a * d - b**2
    means = (d * cross[0] - b * cross[1]) / det, (a * cross[1] - b * cross[0]) / det
    misfit = (y @ y - means[0] * cross[0] - means[1] * cross[1]) / sigma**2
    log = -0.5 * (np.log(det * v[0] * v[1] / sigma**4) + misfit) - (N - 1) * np.log(sigma)
    if prior == "hyperlasso":
        log += np.log(sigma / (1 + (sigma / y.std(ddof=1)) ** 2))
    return special.logsumexp(log), np.sum(special.softmax(log) * means[0])


@pytest.mark.parametrize(
    "prior",
    [
        *("ridge", "student_t", "lasso", "elastic_net", "group_lasso"),
        *("hyperlasso", "horseshoe", "regularized_horseshoe"),
    ],
)
def test_the_maximum_and_the_posterior_held_there(prior):
    x, y = data([2.0, 0.0])
    regression, setting = (
        reduce_regression(Observations.of(x, y), False),
        make_setting(prior, {}, N, 2, "aa"),
    )
    found = maximise_marginal(regression, setting, 1)
    line = np.geomspace(*BOUNDS, 25 if prior == "elastic_net" else 49)
    grid = [(a, b) for a in line[::6] for b in line] if prior == "elastic_net" else line[:, None]
    if prior == "elastic_net":
        grid += [(a, b) for a in line for b in line[::6]]
    heights = [by_quadrature(prior, values, x, y)[0] for values in grid]
    height, mean = by_quadrature(prior, found.values, x, y)
    assert found.settled
    assert height > max(heights) - LOSS > min(heights) + 2
    draws = sample(regression, setting, Sampling(ess=4000, cores=1), 2, found.held).slopes
    assert abs(draws[0].mean() - mean) < 4 * mean_error(draws[:1])[0]


def test_ridge_with_a_proper_prior_on_sigma():
    x, y = data([2.0, 0.0])
    centred, response = x - x.mean(axis=0), y - y.mean()

    def log_marginal(value):
        sigma = np.geomspace(0.2, 20, 400)
        shape = np.eye(N) + centred @ centred.T / value
        misfit = response @ np.linalg.solve(shape, response) / sigma**2
        log = -0.5 * (np.linalg.slogdet(shape)[1] + misfit) - (N - 2) * np.log(sigma)
        return special.logsumexp(log - np.log1p((sigma / 50) ** 2))

    setting = make_setting("ridge", {"sigma_scale": 50}, N, 2)
    found = maximise_marginal(reduce_regression(Observations.of(x, y), False), setting, 1).values[0]
    assert log_marginal(found) > max(log_marginal(found * 1.04), log_marginal(found / 1.04))


@pytest.mark.parametrize("prior", ["ridge", "lasso", "horseshoe"])
def test_a_response_that_no_predictor_explains_reaches_the_bound(prior):
    x, y = data([0.0, 0.0, 0.0])
    y = y - x @ np.linalg.lstsq(x - x.mean(axis=0), y)[0]
    found = maximise_marginal(
        reduce_regression(Observations.of(x, y), False), make_setting(prior, {}, N, 3), 1
    )
    assert found.at_bound
    assert found.values[0] == pytest.approx(BOUNDS[prior != "horseshoe"])

"""Effects that several columns carry between them."""

from itertools import product

import numpy as np
import pytest
from scipy.special import comb, expit, logsumexp
from scipy.stats import beta as beta_law

import priorbench
from priorbench.inference.bundles import find_bundles


def hidden(seed, rows=500, columns=50, summed=1, size=0.6):
    """x1 is the sum of some others plus 0.05u, and only u matters."""
    rng = np.random.default_rng(seed)
    x, u = rng.normal(size=(rows, columns)), rng.normal(size=rows)
    x[:, 1] = x[:, 0] + x[:, 2 : summed + 1].sum(axis=1) + 0.05 * u
    return x, size * u, rng


def slope(x, y, **settings):
    fit = priorbench.fit(x, y, **settings)
    assert fit.converged
    return fit.summary().iloc[2]


@pytest.mark.parametrize("seed", range(8))
def test_the_pair_is_found_in_every_seed(seed):
    x, eta, rng = hidden(0)
    y = eta + rng.normal(size=500)
    found = slope(x, y, seed=seed)
    # The other columns are noise, and hardly change the answer for these two.
    expected = exact_slopes(x[:, :2], y)[1] * y.std() / x[:, 1].std()
    assert abs(found["mean"] - expected) < found["sd"] / 4


@pytest.mark.parametrize(
    ("family", "prior", "summed"),
    [
        ("normal", "adaptive", 3),
        ("normal", "horseshoe", 3),
        ("normal", "spike_slab", 1),
        ("student", "adaptive", 1),
        ("poisson", "adaptive", 1),
        ("binomial", "adaptive", 1),
        ("binomial", "regularized_horseshoe", 1),
    ],
)
def test_other_families_priors_and_sums(family, prior, summed):
    x, eta, rng = hidden(1, 800, 20, summed)
    y = {
        "poisson": rng.poisson(np.exp(eta)),
        "binomial": 1.0 * (rng.random(800) < expit(1.5 * eta)),
    }.get(family, eta + rng.normal(size=800))
    found = slope(x, y, family=family, prior=prior)
    expected = slope(x[:, : summed + 1], y, family=family, prior="flat")
    assert abs(found["mean"] - expected["mean"]) < 1.5 * expected["sd"]


def exact_slopes(x, y):
    """Under the adaptive prior: a sum over the sets, and a grid over the two variances."""
    x, y = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1), (y - y.mean()) / y.std(ddof=1)
    n, p = x.shape
    small, large = np.exp(np.meshgrid(np.arange(-60, 12, 0.25), np.arange(-25, 14, 0.25))).reshape(
        2, -1
    )
    total = small + large
    r2, log_rho, log_rest = total / (1 + total), np.log(large / total), np.log(small / total)
    log_prior = (
        beta_law.logpdf(r2, 1, 1) + np.log(r2 / (1 + total)) + 0.5 * log_rho + 0.2 * log_rest
    )
    logs, means = [], []
    for members in map(np.array, list(product([0, 1], repeat=p))[1:]):
        k = members.sum()
        variances = small[:, None] / p + large[:, None] / k * members
        precision = x.T @ x + np.eye(p) / variances[:, None, :]
        means.append(np.linalg.solve(precision, (x.T @ y)[:, None])[..., 0])
        determinant = np.linalg.slogdet(precision)[1] + np.log(variances).sum(axis=1)
        fit = -determinant / 2 - (n - 1) / 2 * np.log(y @ y - means[-1] @ (x.T @ y))
        logs.append(log_prior + fit - np.log(k * comb(p, k)))
    return np.exp(np.concatenate(logs) - logsumexp(logs)) @ np.concatenate(means)


def test_the_move_leaves_a_posterior_with_two_modes_exact():
    x, eta, rng = hidden(2, 200, 4, size=0.33)
    y = eta + rng.normal(size=200)
    assert find_bundles(x - x.mean(axis=0), y - y.mean(), degrees=199)
    found = priorbench.fit(x, y, ess=4000).summary()[1:-1]
    expected = exact_slopes(x, y) * y.std(ddof=1) / x.std(axis=0, ddof=1)
    in_the_mode = expected[1] / np.linalg.lstsq(x, y)[0][1]
    assert 0.1 < in_the_mode < 0.9
    assert (abs(found["mean"] - expected) < 4 * found["mcse"]).all()

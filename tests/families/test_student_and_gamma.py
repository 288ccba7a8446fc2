"""The Student family's main mode, and the gamma's shape, against maximum likelihood."""

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import simulated
from scipy import optimize, stats

import priorbench


def main_mode(x, y, start):
    def loss(theta):
        return -stats.t.logpdf(y, 4, theta[0] + x @ theta[1:-1], np.exp(theta[-1])).sum()

    return optimize.minimize(loss, [0, *start, 0], method="Powell").x[1:-1]


@pytest.mark.parametrize(
    ("prior", "engine"),
    [
        *((prior, None) for prior in (None, "regularized_horseshoe", "lasso", "normal", "flat")),
        *(pytest.param(prior, "pymc", marks=pytest.mark.slow) for prior in ("lasso", "normal")),
    ],
)
@pytest.mark.parametrize("wild", [[9999.5], [9000.5, 9000.5, -9000.5], [60]])
def test_a_wild_predictor_does_not_hold_the_chains_at_a_minor_mode(prior, engine, wild):
    x, y = simulated(200, [2, -1, 0])
    x[: len(wild), 0] = wild
    fit = priorbench.fit(x, y, family="student", prior=prior, engine=engine)
    slopes = fit.summary()[1:4]
    assert fit.converged
    assert (abs(slopes["mean"] - main_mode(x, y, [2, -1, 0])) < slopes["sd"]).all()
    assert slopes["mean"].iloc[0] == pytest.approx(2, abs=0.3)


def test_a_far_row_that_lies_on_the_line_is_trusted():
    x, y = simulated(200, [2])
    x[0], y[0] = 9999.1, 2 * 9999.1
    slope = priorbench.fit(x, y, family="student").summary().iloc[1]
    assert abs(slope["mean"] - 2) < 3 * slope["sd"] < 0.001


@pytest.mark.parametrize("shape", [0.5, 100, 10_000])
def test_the_prior_does_not_overrule_a_gamma_s_shape(shape):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((50, 1))
    y = rng.gamma(shape, np.exp(1 + 0.5 * x[:, 0]) / shape)
    summary = priorbench.fit(x, y, family="gamma", ess=4000).summary()
    fitted = sm.GLM(y, sm.add_constant(x), sm.families.Gamma(sm.families.links.Log())).fit()
    likeliest = stats.gamma.fit(y / fitted.mu, floc=0)[0]
    assert summary.loc["shape", "mean"] == pytest.approx(likeliest, rel=0.1)
    expected = fitted.bse[1] / np.sqrt(fitted.scale * likeliest)
    assert summary["sd"].iloc[1] == pytest.approx(expected, rel=0.15)

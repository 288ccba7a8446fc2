import math

import numba
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import priorbench
from priorbench.core.errors import InputError
from priorbench.core.posterior import pooled
from priorbench.core.response import Response
from priorbench.families.beta_binomial import KERNELS
from priorbench.families.parts.family import Family

LINKS = ("logit", "probit", "cloglog")
SETTINGS = {"family": "beta_binomial", "trials": "pupils"}


def schools(seed, n=80, precision=6.0):
    rng = np.random.default_rng(seed)
    x, pupils = rng.standard_normal((n, 2)), rng.integers(20, 180, n)
    rate = special.expit(0.4 + 0.7 * x[:, 0])
    passed = rng.binomial(pupils, rng.beta(precision * rate, precision * (1 - rate)))
    return pd.DataFrame({"passed": passed, "pupils": pupils, "x": x[:, 0], "noise": x[:, 1]})


def compiled(link, y, eta, trials, precision):
    """One row's log likelihood and score, at a weight of 2."""
    scores, rows = np.zeros(1), np.array([[y], [trials], [2.0]])
    kernel = KERNELS[link].likelihood()
    value = call(kernel, np.array([eta]), rows, precision, np.zeros(0), scores)
    return value / 2 + math.log(math.comb(trials, y)), scores[0] / 2


@numba.njit
def call(kernel, eta, rows, precision, constants, scores):
    return kernel(eta, rows, precision, constants, scores)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("precision", [0.01, 3.0, 40.0, 5000.0])
def test_the_likelihood_and_its_score_match_scipy(link, precision):
    family = Family.named("beta_binomial", link)

    def theirs(y, eta, trials):
        rate = family.rate(eta)
        return stats.betabinom.logpmf(y, trials, precision * rate, precision * (1 - rate))

    for y, trials in [(0, 1), (1, 1), (0, 7), (2, 7), (30, 30), (12, 40), (700, 2000)]:
        for eta in (-3.0, 0.2, 1.5):
            expected = pytest.approx(theirs(y, eta, trials), abs=1e-8)
            value, score = compiled(link, y, eta, trials, precision)
            assert value == expected
            assert family.log_likelihood(Response(y, trials), eta, precision) == expected
            slope = (theirs(y, eta + 1e-4, trials) - theirs(y, eta - 1e-4, trials)) / 2e-4
            assert score == pytest.approx(slope, rel=1e-5, abs=1e-6)


def test_the_limits_are_the_binomial_and_the_beta():
    family, rate = Family.named("beta_binomial"), special.expit(0.3)
    for precision in (1e14, 1e100):
        expected = pytest.approx(stats.binom.logpmf(17, 40, rate), abs=1e-9)
        assert family.log_likelihood(Response(17, 40), 0.3, precision) == expected
        assert compiled("logit", 17, 0.3, 40, precision) == (
            expected,
            pytest.approx(17 - 40 * rate),
        )
    of_share = stats.beta.logpdf(0.4, 5 * rate, 5 * (1 - rate)) - np.log(1e8)
    assert family.log_likelihood(Response(4e7, 1e8), 0.3, 5.0) == pytest.approx(of_share, abs=1e-5)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("eta", [-600.0, -45.0, 45.0])
def test_far_tails_stay_finite(link, eta):
    for y in (0, 3, 9):
        value, score = compiled(link, y, eta, 9, 4.0)
        expected = Family.named("beta_binomial", link).log_likelihood(Response(y, 9), eta, 4.0)
        assert np.isfinite(score) and value == pytest.approx(expected, abs=1e-9)


def test_draws_and_the_variance_match_scipy():
    family, count = Family.named("beta_binomial"), 20_000
    law = stats.betabinom(12, 3 * special.expit(0.5), 3 * special.expit(-0.5))
    drawn = family.simulate(np.random.default_rng(0), 0.5, np.full(count, 12), 3.0)
    found = np.bincount(drawn.astype(int), minlength=13)
    assert stats.chisquare(found, count * law.pmf(np.arange(13))).pvalue > 1e-4
    assert family.variance(0.5, 12, 3.0) == pytest.approx(law.var())


@pytest.mark.parametrize("engine", [{}, pytest.param({"engine": "pymc"}, marks=pytest.mark.slow)])
def test_a_weighted_posterior_matches_quadrature(engine):
    table = schools(1, n=8).assign(copies=[1, 2] * 4)
    fit = priorbench.fit(
        table, formula="passed ~ x", weights="copies", prior="flat", ess=2000, **SETTINGS, **engine
    )
    # Even in the correlation, whose prior is uniform.
    axes = np.linspace(-2.5, 3.5, 41), np.linspace(-3, 5, 41), (np.arange(60) + 0.5) / 60
    intercept, slope, correlation = grid = np.array(np.meshgrid(*axes)).reshape(3, -1)
    precision, height = 1 / correlation - 1, 0.0
    for row in table.itertuples():
        rate = special.expit(intercept + slope * row.x)
        shapes = precision * rate, precision * (1 - rate)
        height += row.copies * stats.betabinom.logpmf(row.passed, row.pupils, *shapes)
    mass, posterior = special.softmax(height), fit.parts.fitted.posterior
    draws = [*pooled(posterior.coefficients), 1 / (1 + posterior.dispersions)]
    for drawn, values in zip(draws, grid, strict=True):
        assert drawn.mean() == pytest.approx(mass @ values, abs=4 * drawn.std() / np.sqrt(2000))


@pytest.fixture(scope="module")
def fit():
    return priorbench.fit(schools(0), response="passed", **SETTINGS)


def test_new_rows_are_covered_and_a_saved_fit_predicts_alike(fit, tmp_path):
    new = schools(5, n=300)
    found = fit.predict(new)
    ends = found[["new_lower", "new_upper"]].to_numpy().T
    assert 0.9 < np.mean((ends[0] <= new["passed"]) & (new["passed"] <= ends[1])) < 1
    assert fit.summary().index[-1] == "precision"
    assert fit.residuals()["pearson"].std() == pytest.approx(1, abs=0.2)
    fit.save(tmp_path / "fit")
    pd.testing.assert_frame_equal(priorbench.load(tmp_path / "fit").predict(new), found)


def test_what_a_projection_leaves_out_joins_the_spread(fit):
    found = priorbench.project(fit, folds=3)
    assert found.order[0] == "x"
    alone = priorbench.fit(schools(0), formula="passed ~ 1", prior="flat", **SETTINGS)
    expected = np.log(alone.parts.fitted.posterior.dispersions)
    projected = np.log(found.at_size(0).parts.fitted.posterior.dispersions)
    assert projected.mean() == pytest.approx(expected.mean(), abs=expected.std())


def test_it_predicts_better_than_the_binomial(fit):
    with pytest.warns(priorbench.SamplingWarning, match="overdispersed.*--family beta_binomial"):
        binomial = priorbench.fit(schools(0), response="passed", family="binomial", trials="pupils")
    ours, theirs = (f.performance(folds=3).loc["log_score", "estimate"] for f in (fit, binomial))
    assert ours > theirs + 1


@pytest.mark.slow
def test_random_intercepts_take_the_spread_between_groups():
    rng, district = np.random.default_rng(0), np.repeat(np.arange(25), 6)
    eta = rng.standard_normal(25)[district]
    passed = Family.named("beta_binomial").simulate(rng, eta, 60, 15.0)
    table = pd.DataFrame({"passed": passed, "pupils": 60, "district": district})
    table["x"] = rng.standard_normal(150)
    fit = priorbench.fit(table, formula="passed ~ x + (1 | district)", **SETTINGS)
    drawn = np.log(fit.parts.fitted.posterior.dispersions)
    assert drawn.mean() == pytest.approx(np.log(15), abs=3 * drawn.std())
    spread = fit.summary().loc["sd(district)"]
    assert spread["mean"] == pytest.approx(1, abs=3 * spread["sd"])


@pytest.mark.parametrize("prior", ["adaptive", "horseshoe", "flat"])
@pytest.mark.parametrize("roles", [{"trials": "one"}, {"drop": ["one"]}])
def test_rows_of_one_trial_are_refused(prior, roles):
    table = pd.DataFrame({"y": [0, 1, 1, 0, 1, 0], "x": [1.0, 2, 3, 4, 5, 7], "one": 1})
    with pytest.raises(InputError, match="Every row has one trial"):
        priorbench.fit(table, response="y", family="beta_binomial", prior=prior, **roles)


@pytest.mark.parametrize(("rate", "most_trials"), [(0.5, 200), (0.01, 50), (0.9, 3)])
def test_binomial_events_are_seldom_called_overdispersed(rate, most_trials):
    rng, family, alarms = np.random.default_rng(0), Family.named("binomial"), 0
    for _ in range(300):
        trials = rng.integers(1, most_trials + 1, 60).astype(float)
        y = rng.binomial(trials.astype(int), rate).astype(float)
        mean = trials * y.sum() / trials.sum()
        alarms += len(family.doubts(Response(y, trials), mean, np.ones(60), slopes=1))
    assert alarms <= 6

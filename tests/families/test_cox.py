"""Cox's model, against the partial likelihood written out, and against statsmodels."""

import numba
import numpy as np
import pandas as pd
import pytest
from helpers import followed_up, slow
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

import priorbench
from priorbench.core.response import Response
from priorbench.families import cox
from priorbench.families.parts.family import Family
from priorbench.numerics.concordance import concordance
from priorbench.numerics.risk_sets import RiskSets, outcomes_by

pytestmark = pytest.mark.filterwarnings("ignore::priorbench.SamplingWarning")
ESS = 3000


def partial_likelihood(eta, times, events):
    """Efron's, for each column of η."""
    total, relative = eta[events > 0].sum(axis=0), np.exp(eta)
    for time in np.unique(times[events > 0]):
        tied = (times == time) & (events > 0)
        for gone in np.arange(tied.sum()) / tied.sum():
            total = total - np.log(relative[times >= time].sum(0) - gone * relative[tied].sum(0))
    return total


def tied_rows(seed):
    rng = np.random.default_rng(seed)
    events = np.append(1.0, rng.random(11) < 0.6)
    response = Response(events, rng.integers(0, 5, 12).astype(float))
    return response, rng.integers(1, 4, 12).astype(float), rng.normal(0, 2, 12)


@numba.njit
def call(likelihood, eta, table, scores):
    return likelihood(eta, table, 1.0, scores[:0], scores)


@given(st.integers(0, 10**6))
def test_the_kernel_is_the_likelihood_of_the_rows_written_out(seed):
    response, weights, eta = tied_rows(seed)
    kernels, scores = cox.KERNELS["log_hazard"], np.empty(12)
    anchor, rows = kernels.anchor(response, weights), np.repeat(np.arange(12), weights.astype(int))
    eta -= anchor @ eta
    found = call(kernels.likelihood(), eta, kernels.table(response, weights), scores)
    nearby = eta[:, None] + 1e-5 * np.hstack([np.zeros((12, 1)), np.eye(12), -np.eye(12)])
    exact = partial_likelihood(nearby[rows], response.denominator[rows], response.values[rows])
    assert found == pytest.approx(exact[0], abs=1e-9)
    np.testing.assert_allclose(scores, (exact[1:13] - exact[13:]) / 2e-5, atol=1e-6)
    expected = Family.named("cox").denominators(response, eta, weights) * np.exp(eta)
    np.testing.assert_allclose(weights * (response.values - expected), scores, atol=1e-5)


@given(st.integers(0, 10**6))
def test_concordance_counts_the_pairs(seed):
    response, weights, eta = tied_rows(seed)
    (events, times), scores, groups = vars(response).values(), eta.round(), np.arange(12) % 2
    later = (times[:, None] < times) | ((times[:, None] == times) & (events == 0))
    pairs = np.outer(weights * events, weights) * later
    ordered, same = (np.sign(scores[:, None] - scores) + 1) / 2, groups[:, None] == groups
    cases = [({}, pairs, ordered), ({"within": groups}, pairs * same, ordered)]
    cases.append(({"tied": groups}, pairs, np.where(same, 0.5, ordered)))
    for settings, counted, right in cases:
        exact = np.sum(counted * right) / counted.sum() if counted.any() else np.nan
        found = concordance(response, scores, weights, **settings)[0]
        assert found == pytest.approx(exact, nan_ok=True)


def test_the_weights_for_censoring_give_kaplan_and_meiers_risk():
    table = followed_up(300, rounded=True)
    response, ones = (
        Response(table["event"].to_numpy(float), table["time"].to_numpy()),
        np.ones(300),
    )
    theirs = SurvfuncRight(table["time"], table["event"])
    np.testing.assert_allclose(
        RiskSets(response, ones).survival(theirs.surv_times), theirs.surv_prob
    )
    had_event, inverse = outcomes_by(theirs.surv_times[5], response, ones)
    assert inverse.mean() == pytest.approx(1)
    assert np.mean(had_event * inverse) == pytest.approx(1 - theirs.surv_prob[5])


@pytest.mark.parametrize("prior", ["flat", "adaptive"])
def test_one_slope_matches_quadrature(prior):
    """Its adaptive prior is N(0, σ²W), where W/(1 + W) is Beta(1, 2)."""
    table = followed_up(25, rounded=True)
    grid, x = np.linspace(-3, 5, 1600), table["x"].to_numpy()
    logs = partial_likelihood(np.outer(x, grid), *table[["time", "event"]].to_numpy().T)
    if prior == "adaptive":
        shares = stats.beta(1, 2).ppf((np.arange(2000) + 0.5) / 2000)
        sds = np.pi * np.sqrt(shares / (1 - shares) / 6) / x.std(ddof=1)
        logs += np.log(stats.norm.pdf(grid[:, None], 0, sds).mean(axis=1))
    weights = special.softmax(logs)
    ours = priorbench.fit(table, formula="Surv(time, event) ~ x", prior=prior, ess=ESS).summary()
    assert list(ours.index) == ["x"]
    assert abs(ours.loc["x", "mean"] - weights @ grid) < 4 * ours.loc["x", "mcse"]
    sd = np.sqrt(weights @ (grid - weights @ grid) ** 2)
    assert ours.loc["x", "sd"] == pytest.approx(sd, rel=4 / np.sqrt(ESS))


@pytest.mark.parametrize("n", [10, *slow(14)])
def test_a_wide_adaptive_fit_matches_draws_from_its_prior(n):
    """So few rows that the dynamics and the switches do most of the moving."""
    rng, count, p = np.random.default_rng(n), 150_000, 12
    x = stats.zscore(rng.standard_normal((n, p)), ddof=1)
    times, events = rng.exponential(np.exp(-2 * x[:, 0])), np.arange(n) % 5 > 0
    sizes = rng.choice(
        np.arange(1, p + 1), (count, 1), p=special.softmax(-np.log(np.arange(1, p + 1)))
    )
    signal, share = rng.beta(1, 2, (count, 1)), rng.beta(0.5, 0.2, (count, 1))
    parts = (1 - share) / p + share / sizes * (rng.random((count, p)).argsort() < sizes)
    beta = rng.standard_normal((count, p)) * np.sqrt(np.pi**2 / 6 * signal / (1 - signal) * parts)
    beta = beta.clip(-30, 30)
    weights = special.softmax(partial_likelihood(x @ beta.T, times, events))
    table = pd.DataFrame(x).add_prefix("x").assign(time=times, event=events)
    fit = priorbench.fit(table, formula="Surv(time, event) ~ .", ess=ESS)
    ours, exact = fit.summary(), weights @ beta
    errors = np.hypot(np.linalg.norm(weights[:, None] * (beta - exact), axis=0), ours["mcse"])
    assert (np.abs(ours["mean"] - exact) < 4 * errors).all()


def test_random_intercepts_match_importance_sampling():
    rng, table = np.random.default_rng(0), followed_up(24, rounded=True)
    table["g"] = (table["time"].rank(method="first") + rng.normal(0, 5, 24)).rank() // 6.1
    of_slope, sd = stats.t(5, 0.5, 0.5), 2.5 * np.abs(rng.standard_t(3, 100_000))
    slope, effects = of_slope.rvs(len(sd), rng), sd.clip(0, 50) * rng.standard_normal((4, len(sd)))
    eta = np.outer(table["x"], slope) + effects[table["g"].astype(int)]
    logs = partial_likelihood(eta, *table[["time", "event"]].to_numpy().T) - of_slope.logpdf(slope)
    weights, formula = special.softmax(logs), "Surv(time, event) ~ x + (1 | g)"
    ours = priorbench.fit(table, formula=formula, prior="flat", ess=ESS).summary()
    for name, draws in {"x": slope, "sd(g)": sd}.items():
        error = np.hypot(
            np.linalg.norm(weights * (draws - weights @ draws)), ours.loc[name, "mcse"]
        )
        assert abs(ours.loc[name, "mean"] - weights @ draws) < 4 * error, name


def test_many_rows_give_what_statsmodels_does():
    table, names = followed_up(1500, rounded=True), ["x", "z", "arm"]
    theirs = PHReg(table["time"], table[names], table["event"], ties="efron").fit()
    fit = priorbench.fit(table, formula="Surv(time, event) ~ x + z + arm", prior="flat", ess=ESS)
    ours = fit.summary()
    # A mode and a mean differ by about 1/√events of an sd.
    allowed = 4 * ours["mcse"] + ours["sd"] / np.sqrt(table["event"].sum())
    assert (np.abs(ours["mean"] - theirs.params) < allowed).all()
    np.testing.assert_allclose(ours["sd"], theirs.bse, rtol=4 / np.sqrt(2 * ESS))


def test_the_risk_without_predictors_has_greenwoods_error():
    table = followed_up(400, rounded=True)
    theirs, fit = (
        SurvfuncRight(table["time"], table["event"]),
        priorbench.fit(table, formula="Surv(time, event) ~ 1", ess=ESS),
    )
    risk, error = fit.predict(table[:1], at=theirs.surv_times[6]).iloc[0], theirs.surv_prob_se[6]
    assert abs(risk["mean"] - (1 - theirs.surv_prob[6])) < 4 * error / np.sqrt(ESS) + 1 / 400
    width = risk["mean_upper"] - risk["mean_lower"]
    assert width == pytest.approx(2 * 1.96 * error, rel=4 / np.sqrt(ESS))


@pytest.mark.slow
def test_intervals_of_a_risk_cover():
    row, covered = pd.DataFrame({"x": [1.0], "z": 0, "arm": 1}), []
    for seed in range(300):
        fit = priorbench.fit(followed_up(120, seed), formula="Surv(time, event) ~ .", prior="flat")
        lower, upper = fit.predict(row, at=7).iloc[0][["mean_lower", "mean_upper"]]
        covered.append(lower < -np.expm1(-0.7 * np.exp(0.8 - 0.5)) < upper)
    assert abs(np.mean(covered) - 0.95) < 3 * np.sqrt(0.95 * 0.05 / 300)

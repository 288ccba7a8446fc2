"""Performance, checks, ratios and the page."""

import numpy as np
import pandas as pd
import pytest
from helpers import simulated, slow
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import priorbench
from priorbench import InputError, SamplingWarning
from priorbench.assess.held_out import HeldOut, deal_into_folds
from priorbench.assess.performance import measures
from priorbench.core.response import Response
from priorbench.families.parts.family import Family


def outcome(family, n=150, beta=(0.9, -0.6, 0, 0), seed=0, dispersion=1.0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, len(beta)))
    return x, Family.named(family).simulate(rng, x @ beta, np.ones(n), dispersion)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=30), st.integers(2, 7))
def test_every_copy_is_dealt_once_and_events_evenly(weights, folds):
    weights, events = np.array(weights, float), np.arange(len(weights)) % 3 == 0
    counts = deal_into_folds(weights, folds, np.random.default_rng(0), events)
    assert (counts.sum(axis=0) == weights).all()
    assert np.ptp(counts.sum(axis=1)) <= 1 and np.ptp(counts[:, events].sum(axis=1)) <= 1


def test_measures_of_events_match_scikit_learn():
    rng = np.random.default_rng(0)
    chance, weights = rng.uniform(0.1, 0.9, 200).round(1), rng.integers(1, 4, 200).astype(float)
    y, ones = (rng.random(200) < chance).astype(float), np.ones(200)
    held = HeldOut(
        Response.of(y), weights, ones, chance, ones / 2, chance, 0 * ones, -ones, eta=chance
    )
    found = measures(Family.named("binomial"), held)
    odds = np.log(chance / (1 - chance))[:, None]
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(odds, y, weights).coef_.item()
    expected = [f(y, chance, sample_weight=weights) for f in (roc_auc_score, brier_score_loss)]
    assert found["estimate"][1:].tolist() == pytest.approx([*expected, slope], rel=1e-4)


@pytest.mark.parametrize("family", ["normal", *slow("binomial", "poisson")])
def test_performance_agrees_with_refitting_without_each_row(family):
    fit = priorbench.fit(*outcome(family, 100), family=family, prior="ridge", ess=2000)
    quick = fit.performance()
    assert quick.attrs["method"] == "PSIS-LOO"
    slow = fit.performance(folds=100)
    assert (abs(quick["estimate"] - slow["estimate"]) < slow["se"] / 2).all()


def test_rows_with_the_same_predictors_are_tied_in_the_auc():
    data = pd.DataFrame({"y": [0, 1, 0, 1], "x": [1, 1, 0, 0], "w": [600, 40, 650, 20]})
    for formula, score in (("y ~ x", data["x"]), ("y ~ 1", np.ones(4))):
        found = priorbench.fit(data, formula=formula, family="binomial", weights="w").performance()
        expected = roc_auc_score(data["y"], score, sample_weight=data["w"])
        assert found.loc["auc", "estimate"] == pytest.approx(expected)


def test_the_errors_of_an_exact_fit_are_those_of_the_press_statistic():
    fit = priorbench.fit(*outcome("normal"), prior="flat", ess=40_000)
    cases, found = fit.cases(), fit.performance()
    press = np.mean((cases["residual"] / (1 - cases["leverage"])) ** 2)
    assert found.loc["rmse", "estimate"] == pytest.approx(press**0.5, rel=2e-3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(3))
def test_noise_shows_no_skill(seed):
    def found(family):
        data = outcome(family, 100, [0] * 30, seed)
        return priorbench.fit(*data, family=family, prior="horseshoe").performance()

    auc, r2 = found("binomial").loc["auc"], found("normal").loc["r2"]
    assert auc["estimate"] < 0.5 + 3 * auc["se"]
    assert r2["estimate"] < 3 * r2["se"]


@pytest.mark.filterwarnings("ignore")
def test_folds_take_over_where_importance_sampling_fails_even_after_saving(tmp_path):
    priorbench.fit(*simulated(25, [3] + [0] * 39), prior="lasso").save(tmp_path / "fit", rows=True)
    assert "Not computed" in (tmp_path / "fit/report.html").read_text()
    method = priorbench.load(tmp_path / "fit").performance().attrs["method"]
    assert method.startswith("10-fold cross-validation, as PSIS-LOO is unreliable")


def test_compare_takes_a_family_weights_and_kept_terms():
    x, y = outcome("binomial", 100)
    data = pd.DataFrame(x, columns=list("abcd")).assign(y=y, w=np.arange(100) % 2 + 1)
    settings = {"family": "binomial", "weights": "w", "keep": ["c"]}
    found = priorbench.compare(data, "y", priors=["lasso", "cv_lasso", "cv_ridge"], **settings)
    assert found.table["log_score"].is_monotonic_decreasing
    assert found.table["log_score"].min() > np.log(0.5)
    assert "within noise" in str(found) and "150 rows" in str(found)


@pytest.mark.parametrize(
    ("drawn", "dispersion", "fitted", "remedy"),
    [
        ("negative_binomial", 1.0, "poisson", "overdispersed.*negative_binomial"),
        ("binomial", 1.0, "normal", "two values.*binomial"),
        ("student", 1.0, "normal", "heavy tails.*student.*not on the mean"),
    ],
)
def test_a_family_that_does_not_suit_is_named_with_its_remedy(drawn, dispersion, fitted, remedy):
    with pytest.warns(SamplingWarning, match=remedy):
        fit = priorbench.fit(*outcome(drawn, 1000, dispersion=dispersion), family=fitted)
    assert fit.converged and fit.warnings
    for seed in range(10):
        assert not priorbench.fit(*outcome(fitted, seed=seed), family=fitted).warnings


def test_predictive_draws_and_ratios():
    x, y = outcome("poisson")
    fit = priorbench.fit(x, y, family="poisson")
    draws, mean = fit.predictive_draws(x[:5], 4000), fit.predict(x[:5])["mean"]
    assert (abs(draws.mean(axis=0) - mean) < 4 * draws.std(axis=0) / 4000**0.5).all()
    found = fit.to_arviz()
    assert found["posterior_predictive"]["y"].shape == found["log_likelihood"]["y"].shape
    ratios = np.exp(found["posterior"]["beta"].to_numpy()).mean(axis=(0, 1))
    assert fit.summary(exponentiate=True)["mean"].to_numpy() == pytest.approx(ratios)
    with pytest.raises(InputError, match="not a ratio"):
        priorbench.fit(x, y + x[:, 0], prior="flat").summary(exponentiate=True)


def test_a_wide_fit_prints_its_strongest_terms_first():
    fit = priorbench.fit(*simulated(120, [0] * 59 + [3]), prior="lasso")
    lines = str(fit).splitlines()
    assert len(lines) < 40 and "--all" in str(fit)
    assert lines[[line[:9] for line in lines].index("Intercept") + 1].startswith("x60")
    assert len(fit.to_text(every_term=True).splitlines()) > 60


@pytest.mark.parametrize(
    "model",
    [
        {"response": "y"},
        {"formula": "y ~ .", "prior": "flat"},
        {"formula": "y ~ bs(a, df=4) + poly(b, 2) + scale(a):C(g, Sum) + cr(c, df=3) + C(b > 0)"},
    ],
)
def test_a_fit_saved_without_rows_predicts_and_holds_none(model, tmp_path):
    x, y = simulated(60, [1, 2, 0])
    data = pd.DataFrame(x, [f"patient{i}" for i in range(60)], list("abc"))
    data = data.assign(y=y, g=["<script>", "q", "r"] * 20, w=[1, 2] * 30)
    fit = priorbench.fit(data, **model, weights="w")
    fit.save(tmp_path / "bare")
    bare, files = priorbench.load(tmp_path / "bare"), list((tmp_path / "bare").iterdir())
    assert bare.predict(data[4:5]).to_numpy() == pytest.approx(fit.predict(data[4:5]).to_numpy())
    assert bare.summary().equals(fit.summary()) and "60 rows" in str(bare)
    assert not any(b"patient" in file.read_bytes() for file in files)
    assert not (tmp_path / "bare/data.parquet").exists()
    assert "<script>" not in (tmp_path / "bare/report.html").read_text() + bare._repr_html_()
    with pytest.raises(InputError, match="saved without them"):
        bare.residuals()
    bare.save(tmp_path / "again")

"""Terms such as (1 + x | g), from the formula to a saved fit."""

import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import slow
from scipy import special

import priorbench
from priorbench import InputError
from priorbench.data.formula.random_terms import RandomTerm, split_random_terms

pytestmark = pytest.mark.filterwarnings("ignore::priorbench.SamplingWarning")
FORMULA = "y ~ week + age + arm + (week | patient)"


def visits(seed=0, patients=40, slope_sd=1.0, family="normal", size=6):
    rng, g = np.random.default_rng(seed), np.repeat(np.arange(patients), size)
    week = np.tile(np.arange(size) * 6 / size, patients)
    table = pd.DataFrame({"week": week, "age": rng.normal(size=len(g)), "arm": g % 2})
    eta = rng.normal(size=patients)[g] + 0.5 * table["age"]
    eta += rng.normal(0.5, slope_sd, patients)[g] * (week - week.mean())
    y = eta + rng.standard_normal(len(g))
    if family != "normal":
        y = (
            rng.poisson(np.exp(eta / 2))
            if family == "poisson"
            else rng.random(len(g)) < special.expit(eta)
        )
    return table.assign(y=y, patient=[f"P{number}" for number in g])


@pytest.fixture(scope="module")
def table():
    return visits()


@pytest.fixture(scope="module")
def fit(table):
    return priorbench.fit(table, formula=FORMULA)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("(x | g)", RandomTerm(["g"], "x")),
        ("(1+x|g)", RandomTerm(["g"], "x")),
        ("(x + 1 | g)", RandomTerm(["g"], "x")),
        ("(1 | g) + (1 + log(x + 1) | g)", RandomTerm(["g"], "log(x + 1)")),
        ("(I(x + 1 + z) | g)", RandomTerm(["g"], "I(x + 1 + z)")),
        ("(`a + 0 + b` | g)", RandomTerm(["g"], "`a + 0 + b`")),
        ("(x1 + x0 || g)", RandomTerm(["g"], "x1 + x0", correlated=False)),
        ("(1 | g) + (0 + x | g)", RandomTerm(["g"], "x", correlated=False)),
        ("(x - 1 | g) + (1 | g)", RandomTerm(["g"], "x", correlated=False)),
    ],
)
def test_spellings(text, term):
    assert split_random_terms(f"y ~ a + {text}") == ("y ~ a", [term])


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("(0 + week | patient)", "need a random intercept"),
        ("(0 | patient)", "has no effect"),
        ("(arm | patient)", "arm is constant within each patient"),
        ("(week * age | patient)", "3 slopes of its own"),
        ("(C(week) | patient)", "5 slopes of its own"),
        ("(week | patient) + (age | patient)", "either all correlated"),
        ("(age) * (1 | patient)", "a term of its own"),
        ("(weak | patient)", "Did you mean 'week'"),
    ],
)
def test_refusals(table, terms, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(table, formula=f"y ~ week + {terms}")


def test_two_visits_cannot_bear_a_slope(table):
    with pytest.raises(InputError, match="more than 2 rows"):
        priorbench.fit(table[table["week"] < 2], formula=FORMULA)


def test_the_slope_is_kept_and_matches_statsmodels(table, fit):
    from statsmodels.formula.api import mixedlm

    theirs = mixedlm("y ~ week + age + arm", table, re_formula="~week", groups="patient").fit()
    ours = fit.summary()
    assert "kept, and not shrunk: week" in fit.prior
    assert abs(ours.loc["week", "mean"] - theirs.params["week"]) < 4 * ours.loc["week", "mcse"]
    assert ours.loc["week", "sd"] == pytest.approx(theirs.bse["week"], rel=4 / np.sqrt(2 * 400))
    sds = np.sqrt(np.diag(theirs.cov_re))
    named = {"sd(patient)": sds[0], "sd(week | patient)": sds[1]}
    named["cor(Intercept, week | patient)"] = theirs.cov_re.iloc[0, 1] / sds.prod()
    for name, value in named.items():  # a mode, against a mean
        assert abs(ours.loc[name, "mean"] - value) < ours.loc[name, "sd"], name


def test_the_origin_and_unit_of_the_column_do_not_matter(table, fit):
    moved = table.assign(week=2020 + table["week"] / 52)
    other = priorbench.fit(moved, formula=FORMULA)
    for name in ("week", "sd(week | patient)"):
        one, two = fit.summary().loc[name], other.summary().loc[name] / 52
        assert abs(one["mean"] - two["mean"]) < 4 * np.hypot(one["mcse"], two["mcse"])


def test_the_mean_of_a_random_slope_is_always_fitted(table):
    with pytest.warns(priorbench.DataWarning, match="its mean is fitted"):
        assert "week" in priorbench.fit(table, formula="y ~ age + (week | patient)").names


def test_predictions_use_a_known_slope_and_spread_over_a_new_one(fit, tmp_path):
    rows = pd.DataFrame({"week": [0, 10, 2.5, 30], "age": 0, "arm": 0})
    rows["patient"] = ["P3", "P3", "new", "new"]
    found, summary = fit.predict(rows), fit.summary()["mean"]
    own = fit.random_intercepts().loc[("week | patient", "P3"), "mean"]
    assert found["mean"][1] - found["mean"][0] == pytest.approx(10 * (summary["week"] + own))
    width = (found["mean_upper"] - found["mean_lower"])[3]
    assert width == pytest.approx(2 * 1.96 * 27.5 * summary["sd(week | patient)"], rel=0.1)
    draws = fit.predictive_draws(rows, 2000)
    assert draws[:, 3].std() == pytest.approx(width / 3.92, rel=0.1)
    fit.save(tmp_path / "fit", intercepts=True)
    again = priorbench.load(tmp_path / "fit")
    pd.testing.assert_frame_equal(again.predict(rows), found)
    pd.testing.assert_frame_equal(again.summary(), fit.summary())
    assert "the slope of the row&#39;s patient × week" in (tmp_path / "fit/report.html").read_text()


def test_an_effect_averages_over_the_slopes_of_new_groups():
    table = visits(family="poisson")
    fit = priorbench.fit(table, formula="y ~ week + (week | patient)", family="poisson")
    posterior = fit.parts.fitted.posterior
    (term,) = posterior.random_effects
    sd0, sd1, correlation = term.scalars.values()
    variance = sd0**2 + 2 * 4 * correlation * sd0 * sd1 + 16 * sd1**2
    mean = np.exp(posterior.intercept + 4 * posterior.slopes[0] + variance / 2).mean()
    assert fit.effect("week", [1, 4]).loc[4.0, "mean"] == pytest.approx(mean, rel=1e-6)


def test_the_warning_gives_a_formula_that_works(table):
    warning = priorbench.fit(table, formula="y ~ week + age + (1 | patient)").warnings[-1]
    assert "own slope on week," in warning
    assert not priorbench.fit(table, formula=shlex.split(warning)[-1]).warnings


@pytest.mark.parametrize("family", ["normal", *slow("binomial", "poisson")])
def test_equal_slopes_bring_no_warning(family):
    for seed in range(3 if family == "normal" else 20):
        table = visits(seed, slope_sd=0, family=family)
        fit = priorbench.fit(table, formula="y ~ week + age + (1 | patient)", family=family)
        assert not [warning for warning in fit.warnings if "own slope" in warning]


@pytest.mark.slow
def test_with_missing_values_curves_weights_and_a_projection(table, fit):
    holes = table.assign(count=1, week=table["week"].mask(np.arange(len(table)) % 11 == 3))
    holes["week"] += np.random.default_rng(0).normal(0, 0.01, len(table))
    imputed = priorbench.fit(holes, formula=FORMULA, impute=True, weights="count", curves=True)
    assert imputed.converged and "week" in imputed.names
    for name in ("week", "sigma", "sd(week | patient)"):
        one, two = fit.summary().loc[name], imputed.summary().loc[name]
        assert abs(one["mean"] - two["mean"]) < two["sd"], name
    predicted = imputed.predict(holes[:6])
    assert (predicted["mean_upper"] - predicted["mean_lower"]).argmax() == 3
    assert np.isfinite(imputed.predictive_draws(draws=50)).all()
    found = priorbench.project(table, formula="y ~ arm + age * week + (week | patient)", folds=3)
    assert found.order[:2] == ["week", "age"]
    small = found.at_size(2).predict(table)["mean"]
    assert np.abs(small - found.reference.predict(table)["mean"]).max() < 1
    assert len(priorbench.compare(table, formula=FORMULA, priors=["ridge", "adaptive"]).table) == 2

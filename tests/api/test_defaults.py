"""What happens with no options, and what is said of arguments that cannot be used."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, simulated

import priorbench
from priorbench import InputError
from priorbench.core.posterior import pooled

INPUTS = ROOT / "tests/inputs"
X, Y = simulated(80, [1.5, 0])
TABLE = pd.DataFrame(X, columns=["a", "b"]).assign(y=Y)
EVENTS = TABLE.assign(y=(Y > 0).astype(int))


@pytest.mark.parametrize(
    "values", [(0, 1), (1, 2), ("no", "yes"), (False, True), (-0.5, 0.5)], ids=str
)
def test_a_response_with_two_values_is_binomial(values):
    found = priorbench.fit(TABLE.assign(y=np.array(values)[EVENTS["y"]]), "y")
    stated = priorbench.fit(EVENTS, "y", family="binomial", prior="adaptive")
    assert found.to_dict()["family"] == "binomial"
    assert found.summary().equals(stated.summary())


def test_a_labelled_response_is_binomial_on_the_command_line():
    found = json.loads(cli("fit", INPUTS / "died.sav", "--response", "died", "--json").stdout)
    assert found["family"] == "binomial"
    assert found["prior"][0].startswith("Adaptive")


def test_project_and_compare_choose_the_family_as_fit_does():
    full = priorbench.project(EVENTS, "y", folds=2).reference
    assert full.summary().equals(priorbench.fit(EVENTS, "y").summary())
    settings = {"priors": ["normal", "cv_ridge"], "folds": 2}
    stated = priorbench.compare(EVENTS, "y", family="binomial", **settings)
    assert priorbench.compare(EVENTS, "y", **settings).table.equals(stated.table)


def test_two_values_are_normal_only_when_that_is_asked_for():
    for call in (
        lambda **family: priorbench.fit(EVENTS, "y", prior="g", **family),
        lambda **family: priorbench.compare(EVENTS, "y", priors=["g", "flat"], **family),
    ):
        with pytest.raises(InputError, match=r"two values.*--family normal"):
            call()
    assert priorbench.select(EVENTS, "y", family="normal").median_model == ["a"]
    with pytest.warns(priorbench.SamplingWarning, match="two values"):
        fit = priorbench.fit(EVENTS, "y", family="normal", prior="flat")
    slopes = np.linalg.lstsq(np.column_stack([np.ones(80), X]), EVENTS["y"])[0]
    assert fit.summary()["mean"][:3].to_numpy() == pytest.approx(slopes)
    assert priorbench.select(EVENTS, "y").family == "binomial"


def test_the_default_prior_is_adaptive_and_says_what_it_learnt(tmp_path):
    wide = simulated(40, [3, -3] + [0] * 98)
    fit = priorbench.fit(*wide)
    assert fit.prior[0].startswith("Adaptive") and fit.converged
    assert fit.learnt.startswith(
        "About 2 of the 100 shrunk slopes are large"
    ) and fit.learnt in str(fit)
    assert fit.summary().loc["sigma", "lower"] < 1 < fit.summary().loc["sigma", "upper"]
    fit.save(tmp_path)
    assert priorbench.load(tmp_path).learnt == fit.learnt in (tmp_path / "report.html").read_text()
    assert priorbench.project(*wide, folds=2).reference.prior[0].startswith("Adaptive")
    assert priorbench.fit(EVENTS, "y").prior[0].startswith("Adaptive")


def test_compare_says_whether_anything_beats_the_default():
    priors = ["adaptive", "ridge"]
    sparse = priorbench.compare(*simulated(60, [3] + [0] * 49), priors=priors)
    assert sparse.beat_default == [] and "Nothing beats the default" in str(sparse)
    # These options leave it almost no signal to give.
    options = {"adaptive": {"a": 0.05, "b": 1000}}
    crippled = priorbench.compare(*simulated(60, [3, 2]), priors=priors, options=options)
    assert crippled.beat_default == ["ridge"] and "ridge beats the default" in str(crippled)
    assert priorbench.compare(X, Y, priors=["ridge", "lasso"]).beat_default is None


@pytest.mark.parametrize("model", [{"formula": "y ~ 1"}, {"formula": "y ~ a", "keep": "a"}])
@pytest.mark.parametrize("table", [TABLE, EVENTS], ids=["normal", "binomial"])
def test_the_default_prior_needs_no_slope_to_shrink(table, model):
    row = priorbench.fit(table, **model).predict(table)["mean"]
    assert row.mean() == pytest.approx(table["y"].mean(), abs=0.1 * table["y"].std())


def test_the_page_gets_a_call_that_repeats_the_fit():
    data = TABLE.assign(g=[1, 2, 3, 4] * 20)
    fit = priorbench.fit(data, "y", drop="b", factors=["g"], seed=3, ess=100)
    again = eval(fit.parts.record.command, {"priorbench": priorbench, "data": data})
    assert again.summary().equals(fit.summary())


def test_ratios_lead_with_the_median(tmp_path):
    fit = priorbench.fit(EVENTS, "y")
    ratios, draws = fit.summary(exponentiate=True), pooled(fit.parts.fitted.posterior.coefficients)
    assert ratios.iloc[:, 0].to_numpy() == pytest.approx(np.exp(np.median(draws, axis=1)))
    EVENTS.to_csv(tmp_path / "events.csv", index=False)
    printed = cli("fit", tmp_path / "events.csv", "--response", "y", "--exponentiate").stdout
    assert ["median", "lower", "upper"] in [line.split()[:3] for line in printed.splitlines()]
    refused = cli("fit", tmp_path / "events.csv", "--response", "a", "--exponentiate", code=2)
    assert "needs the logit" in refused.stderr


@pytest.mark.parametrize(
    "settings",
    [
        {"keep": ["g"], "priors": ["ridge", "cv_lasso"]},
        {"priors": ["flat", "least_squares"]},
    ],
)
def test_a_fold_without_the_baseline_is_as_one_without_any_other_level(settings):
    rare_first = pd.read_csv(INPUTS / "rare_baseline.csv")
    rare_last = rare_first.replace({"g": {"a": "z"}})
    first, last = (priorbench.compare(t, "y", **settings) for t in (rare_first, rare_last))
    fold = first._fold_of == first._fold_of[rare_first["g"] == "a"]
    assert first.errors[fold].to_numpy() == pytest.approx(last.errors[first.errors.columns][fold])


@pytest.mark.parametrize("name", ["rare_baseline.csv", "rare_last.csv"])
def test_a_kept_factor_with_a_rare_level_is_cross_validated(name):
    fit = priorbench.fit(INPUTS / name, "y", keep=["g"])
    assert fit.performance(folds=5).loc["r2", "estimate"] > 0
    assert priorbench.project(fit, folds=3).order == ["g", "x"]


def test_kept_columns_that_are_dependent_in_all_rows_are_still_refused():
    with pytest.raises(InputError, match="combination"):
        data = TABLE.assign(c=2 * TABLE["a"])
        priorbench.compare(data, "y", priors=["ridge", "lasso"], keep=["a", "c"])


@pytest.mark.parametrize(
    ("name", "settings", "advice"),
    [
        ("trials.csv", {"response": "k", "family": "binomial"}, "--trials COLUMN"),
        ("trials.csv", {"response": "k", "family": "binomial", "weights": "n"}, "--trials n in"),
        ("trials.csv", {"response": "k", "trials": "n"}, "--family binomial"),
        (
            "proportion_weights.csv",
            {"response": "p", "family": "binomial", "weights": "n"},
            "number of events .* --trials n in place of --weights",
        ),
        (
            "proportion_weights.csv",
            {"response": "p", "family": "binomial", "trials": "n"},
            "number of events",
        ),
        (
            "rate.csv",
            {"formula": "rate ~ x", "family": "poisson", "weights": "years"},
            "the count .* --exposure years in place of --weights",
        ),
        ("rate.csv", {"formula": "rate ~ x", "family": "negative_binomial"}, "--exposure COLUMN"),
    ],
)
def test_counts_given_as_other_programs_take_them_get_advice(name, settings, advice):
    with pytest.raises(InputError, match=advice):
        priorbench.fit(INPUTS / name, **settings)


def test_a_fold_for_each_of_many_rows_is_refused():
    with pytest.raises(InputError, match=r"Too many folds.*30,000 rows"):
        priorbench.compare(*simulated(30_000, [1]), priors=["flat", "g"], folds=30_000)


def test_predictive_draws_take_memory_of_the_order_of_the_answer():
    x, y = simulated(300, [1] * 200)
    fit = priorbench.fit(x, y, prior="flat")
    tracemalloc.start()
    draws = fit.predictive_draws(x[:1], 3_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert draws.shape == (3_000_000, 1) and peak < 10 * draws.nbytes


def test_none_is_no_names():
    found = priorbench.fit(TABLE, "y", keep=None, drop=None, factors=None, prior="flat")
    assert found.names == ["Intercept", "a", "b"]
    assert priorbench.select(TABLE, "y", keep=None, drop=None).median_model == ["a"]


@pytest.mark.parametrize("function", ["fit", "project", "compare"])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("exposure", np.ones(80)),
        ("weights", pd.Series(np.ones(80))),
        ("options", [1]),
        ("cores", "2"),
        ("drop_missing", "no"),
        ("keep", 1.5),
        ("groups", 3),
        ("family", ["normal"]),
        ("progress", True),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(function, name, value):
    with pytest.raises(InputError, match=f"^{name} must be"):
        getattr(priorbench, function)(TABLE, "y", **{name: value})

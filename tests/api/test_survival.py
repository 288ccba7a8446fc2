"""Surv(time, event), from the table to a saved fit, and beside the other features."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import cli, followed_up, slow

import priorbench
from priorbench import InputError
from priorbench.inference.adaptive import glm

pytestmark = pytest.mark.filterwarnings("ignore::priorbench.SamplingWarning")
FORMULA = "Surv(time, event) ~ x + z + arm"
QUICK = {"prior": "flat", "ess": 10, "max_iterations": 20}


@pytest.fixture(scope="module")
def table():
    return followed_up(300)


@pytest.fixture(scope="module")
def fit(table):
    return priorbench.fit(table, formula=FORMULA, keep=["arm"])


@pytest.fixture(scope="module")
def quick(table):
    return priorbench.fit(table, formula=FORMULA, **QUICK).summary()


def true_risk(table, time):
    return -np.expm1(-time / 10 * np.exp(0.8 * table["x"] - 0.5 * table["arm"]))


@pytest.mark.parametrize(
    ("censored", "event"),
    [
        (1, 2),
        (False, True),
        ("no", "yes"),
        ("Survived", "Died"),
        ("0:LIVING", "1:DECEASED"),
        ("event-free", "event"),
        ("censored", "arrested"),
    ],
)
def test_the_coding_of_the_event_does_not_matter(table, quick, censored, event):
    coded = table.assign(event=np.where(table["event"], event, censored))
    fit = priorbench.fit(coded, formula=FORMULA, **QUICK)
    pd.testing.assert_frame_equal(fit.summary(), quick)
    assert f"Events:   {table['event'].sum()}, where event = {event};" in str(fit)


@pytest.mark.parametrize(
    ("left", "settings"),
    [
        ("survival::Surv(event = event, time = time)", {}),
        ("Surv(time / 365.25, event == 1)", {}),
        ("Surv(sqrt(time), `the end`, type='right')", {"event": "a"}),
        ("Surv(time, 1 - censored)", {}),
        ("Surv(time, censored)", {"event": 0}),
    ],
)
def test_nor_does_the_spelling_or_the_scale_of_time(table, quick, left, settings):
    more = {"censored": 1 - table["event"], "the end": np.where(table["event"], "a", "b")}
    fit = priorbench.fit(table.assign(**more), formula=f"{left} ~ x + z + arm", **QUICK, **settings)
    pd.testing.assert_frame_equal(fit.summary(), quick)


@pytest.mark.parametrize(
    ("formula", "changes", "settings", "message"),
    [
        (FORMULA, {"time": lambda t: t["time"] - 1}, {}, "is negative"),
        (FORMULA, {"time": ["short", "long"] * 150}, {}, "must be numbers"),
        (FORMULA, {"event": 0}, {}, "No row has an event"),
        (FORMULA, {"event": "alive"}, {}, "No row has an event"),
        (FORMULA, {"event": np.arange(300) % 3}, {}, "competing risks"),
        (FORMULA, {"event": ["a", "b"] * 150}, {}, "not clear which is the event"),
        (FORMULA, {"event": [0, 2] * 150}, {}, "not clear which is the event"),
        ("Surv(time, CNSR) ~ x", {"CNSR": [0, 1] * 150}, {}, "its name suggests"),
        ("Surv(z, time, event) ~ x", {}, {}, "delayed entry"),
        ("Surv(time, event, type='left') ~ x", {}, {}, "on the right"),
        ("Surv(time) ~ x", {}, {}, "column of ones"),
        ("Surv(time, event) ~ x + strata(arm)", {}, {}, "stratified"),
        ("Surv(time, event) ~ tt(x)", {}, {}, "vary in time"),
        ("Surv(time, event) ~ x + time", {}, {}, "both sides"),
        ("x ~ Surv(time, event)", {}, {}, "alone on the left"),
        ("time ~ x", {}, {"family": "cox"}, "needs a time and an event"),
        ("time ~ x", {}, {"at": 3}, "--at is the time"),
        (FORMULA, {}, {"family": "poisson"}, "is for the cox family"),
        (FORMULA, {}, {"prior": "cv_lasso"}, "only for the"),
        (FORMULA, {}, {"engine": "pymc"}, "cannot fit the cox family"),
        (FORMULA, {}, {"options": {"intercept_scale": 1}}, "intercept_scale"),
        (FORMULA, {}, {"at": 99}, "cannot tell the risk by time 99"),
        (FORMULA, {"z": lambda t: 1 * (t["time"] < 2)}, {"prior": "flat"}, "perfectly by 'z'"),
        (
            FORMULA,
            {"z": lambda t: t["arm"] * (1 - t["event"])},
            {"prior": "flat"},
            "perfectly by 'z'",
        ),
    ],
)
def test_refusals(table, formula, changes, settings, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(table.assign(**changes), formula=formula, **settings)


def test_what_a_fit_refuses(table, fit):
    with pytest.raises(InputError, match="use `priorbench project`"):
        priorbench.select(table, formula=FORMULA)
    for at, message in {None: "with --at", 99: "last event", -1: "above 0"}.items():
        with pytest.raises(InputError, match=message):
            fit.predict(table, at=at)
    with pytest.raises(InputError, match="cannot draw times"):
        fit.predictive_draws()
    with pytest.raises(InputError, match="No new row was followed"):
        fit.validate(table.assign(time=table["time"].clip(0, 3), event=0), at=10)


def test_weights_are_rows_written_out():
    table = followed_up(60, rounded=True).assign(count=np.arange(60) % 4)
    weighted = priorbench.fit(table, formula=FORMULA, weights="count", ess=1000)
    whole = priorbench.fit(table.loc[table.index.repeat(table["count"])], formula=FORMULA, ess=1000)
    one, other = weighted.summary(), whole.summary()
    assert ((one - other)["mean"].abs() < 4 * np.hypot(one["mcse"], other["mcse"])).all()
    one, other = (fit.predict(table[:3], at=8) for fit in (weighted, whole))
    error = (one["mean_upper"] - one["mean_lower"]) / 3.92 * np.sqrt(2 / 1000)
    assert ((one - other)["mean"].abs() < 4 * error).all()


def test_an_effect_is_the_difference_of_the_mean_risks(table, fit):
    found = fit.effect("arm", at=12)
    risks = [fit.predict(table.assign(arm=arm), at=12)["mean"].mean() for arm in (0, 1)]
    assert found.loc["difference", "mean"] == pytest.approx(risks[1] - risks[0])
    truth = (true_risk(table.assign(arm=1), 12) - true_risk(table.assign(arm=0), 12)).mean()
    assert abs(found.loc["difference", "mean"] - truth) < 3 * found.loc["difference", "sd"]
    assert "the risk of the event by time 12" in found.attrs["sentences"][0]
    assert "by time 5" in fit.effect("z", at=5).attrs["sentences"][0]


def test_validation_allows_for_censoring(fit):
    new = followed_up(4000, seed=1)
    found, risks, true = (
        fit.validate(new, at=20),
        fit.predict(new, at=20)["mean"],
        true_risk(new, 20),
    )
    exact = {"brier": np.mean((risks - true) ** 2 + true * (1 - true))}
    exact["observed_over_expected"] = true.mean() / risks.mean()
    for name, value in exact.items():
        assert abs(found.loc[name, "estimate"] - value) < 3 * found.loc[name, "se"], name
    benefit = found.attrs["net_benefit"][0.5]
    assert (
        abs(benefit["model"] - np.mean((2 * true - 1) * (risks >= 0.5))) < 3 * benefit["model_se"]
    )
    from statsmodels.duration.hazard_regression import PHReg

    eta = new[fit.names] @ fit.summary()["mean"]
    theirs = PHReg(new["time"], eta.to_frame(), new["event"]).fit()
    np.testing.assert_allclose(found.loc["calibration_slope"], [*theirs.params, *theirs.bse], 1e-5)


def test_leaving_one_out_agrees_with_folds(fit):
    quickly, by_folds = fit.performance(), fit.performance(folds=5)
    assert quickly.attrs == {"method": "PSIS-LOO", "horizon": 6}
    assert ((quickly - by_folds)["estimate"].abs() < quickly["se"]).all()


@pytest.mark.parametrize("drifts", [False, True])
def test_hazards_that_cross_bring_a_warning(table, drifts):
    times = np.where(drifts & (table["arm"] == 1), table["time"] ** 2.5 / 25, table["time"])
    fit = priorbench.fit(table.assign(time=times), formula=FORMULA)
    assert any("the hazard ratio of arm falls" in warning for warning in fit.warnings) == drifts
    assert bool(fit.warnings) == drifts


def test_a_saved_fit_predicts_and_holds_no_time(table, tmp_path):
    table.to_csv(tmp_path / "all.csv", index=False)
    table[["x", "z", "arm"]][:3].to_csv(tmp_path / "new.csv", index=False)
    done = cli("fit", "all.csv", "--formula", FORMULA, "--at", 12, "--out", "fit", cwd=tmp_path)
    assert "Intercept" not in done.stdout
    page = (tmp_path / "fit/report.html").read_text()
    assert all(text in page for text in ("Hazard ratio", "survival curve", "by time 12", "H(12)"))
    with np.load(tmp_path / "fit/arrays.npz") as arrays:
        assert not any(np.isin(array, table["time"]).any() for array in arrays.values())
    done = cli("predict", "fit", "new.csv", "--at", 9, "--json", cwd=tmp_path)
    direct = priorbench.fit(tmp_path / "all.csv", formula=FORMULA).predict(table[:3], at=9)
    found = pd.DataFrame(json.loads(done.stdout)["predictions"])
    np.testing.assert_allclose(found[direct.columns], direct)
    assert "concordance" in cli("validate", "fit", "all.csv", "--by", "arm", cwd=tmp_path).stdout


@pytest.mark.parametrize("formula", [FORMULA, *slow(f"{FORMULA} + (x | site)")])
def test_projection_and_comparison(table, formula):
    table = table.assign(site=np.arange(300) // 30)
    found = priorbench.project(table, formula=formula, folds=3)
    assert found.order == ["x", "arm", "z"] and found.table["difference"].iloc[-1] == pytest.approx(
        0, abs=1e-5
    )
    flat = priorbench.fit(table, formula=formula.replace(" + z + arm", ""), prior="flat")
    small, direct = (fit.predict(table, at=9)["mean"] for fit in (found.at_size(1), flat))
    assert np.abs(small - direct).mean() < 0.02
    ranking = priorbench.compare(
        table, formula=formula, priors=["adaptive", "ridge"], folds=3
    ).table
    brier = found.at_size(3).performance().loc["brier"]
    assert abs(ranking.loc["adaptive", "mse"] - brier["estimate"]) < brier["se"] / 4


@pytest.mark.slow
def test_imputation_uses_the_time_and_the_event():
    whole = followed_up(1200)
    holes = whole.assign(x=whole["x"].mask((whole["time"] < 5) & (np.arange(1200) % 3 > 0)))
    imputed = priorbench.fit(holes, formula=FORMULA, impute=True, prior="flat")
    slope = imputed.summary().loc["x"]
    assert abs(slope["mean"] - 0.8) < 3 * slope["sd"]
    risks = imputed.predict(holes, at=9)["mean"][holes["x"].notna()]
    assert np.abs(risks - true_risk(holes, 9)).mean() < 0.03


def test_a_bend_is_noticed_and_then_fitted(table):
    bent = table.assign(time=table["time"] * np.exp(-(table["z"] ** 2)))
    assert any(
        "bend with 'z'" in warning for warning in priorbench.fit(bent, formula=FORMULA).warnings
    )
    curved = priorbench.fit(bent, formula=FORMULA, curves=True)
    assert "Surv(time, event)" in str(curved) and "s(z)[bend 1]" in curved.selected()


def test_a_few_whole_values_are_remarked_on(table):
    graded = table.assign(grade=(table["x"] + table["z"]).round().clip(-2, 2))
    (warning,) = priorbench.fit(graded, formula="grade ~ x").warnings
    assert "only 5 whole values" in warning


@pytest.mark.slow
def test_no_chain_flies_off_in_the_warm_up_on_wide_data(monkeypatch):
    rng, tune, largest = np.random.default_rng(1), glm.Chain.tune, []
    x = rng.standard_normal((100, 250))
    times, ends = rng.exponential(np.exp(-x[:, 0] - 1.3 * x[:, 1])), rng.exponential(3, 100)
    table = pd.DataFrame(x).add_prefix("x").assign(time=np.fmin(times, ends), event=times <= ends)

    def watched(chain, *window):
        draws = tune(chain, *window)
        largest.append(np.abs(draws.coefficients).max())
        return draws

    monkeypatch.setattr(glm.Chain, "tune", watched)
    for seed in range(20):
        priorbench.fit(table, formula="Surv(time, event) ~ .", max_iterations=20, seed=seed)
    assert max(largest) < 1e4

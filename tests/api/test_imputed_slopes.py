"""Imputation agrees with the model. benchmarks/imputation.py has the study of bias and coverage."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, slow
from scipy.special import expit

import priorbench
from priorbench import InputError
from priorbench.imputation.scales import Ranks

INPUTS = ROOT / "tests/inputs"


def whole_table(rows=400, columns=0, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4 + columns))).add_prefix("w")
    table = table.rename(columns={"w0": "x", "w1": "z", "w2": "a", "w3": "b"})
    return table.assign(x=0.5 * table["z"] + 0.87 * table["x"]), rng


def without(table, rng, **shares):
    lost = {name: rng.random(len(table)) < share for name, share in shares.items()}
    return table.assign(**{name: table[name].mask(rows) for name, rows in lost.items()})


def assert_unmoved(whole, with_gaps, names, **settings):
    """Deleting at random moves an estimate by the part of its sd that the gaps add."""
    settings = {"prior": "flat", "ess": 100} | settings
    before = (
        priorbench.fit(whole, **{k: v for k, v in settings.items() if k != "impute_with"})
        .summary()
        .loc[names]
    )
    after = priorbench.fit(with_gaps, impute=True, **settings).summary().loc[names]
    error = np.hypot(after["sd"] * np.sqrt(after["due_to_gaps"]), after["mcse"])
    assert (abs(after["mean"] - before["mean"]) < 3.5 * error).all()
    assert (error < 0.1).all()  # so a slope of 1 could not pass as 0.6
    return after


@pytest.mark.parametrize(
    ("formula", "term", "names"),
    [
        ("y ~ x + z + I(z^2)", "2 * z * z", ["x"]),
        ("y ~ x + z + a*b", "2 * a * b", ["x", "a:b"]),
        ("y ~ x*z", "x * z", ["x", "x:z"]),
        ("y ~ z + x + I(x^2)", "x * x", ["x", "I(x ** 2)"]),
    ],
)
@pytest.mark.slow
def test_curves_and_interactions(formula, term, names):
    table, rng = whole_table()
    table["y"] = table["x"] + table.eval(term) + rng.normal(size=400)
    assert_unmoved(table, without(table, rng, x=0.3), names, formula=formula)


def test_many_columns_with_dense_slopes():
    table, rng = whole_table(columns=56)
    table["y"] = table["x"] + 0.4 * table.drop(columns="x").sum(axis=1) + rng.normal(size=400)
    assert_unmoved(table, without(table, rng, x=0.3), ["x"], response="y")


def test_outlying_responses_in_the_student_family():
    table, rng = whole_table()
    table["y"] = table["x"] + rng.normal(size=400) + np.append([80, -60], np.zeros(398))
    assert_unmoved(table, without(table, rng, x=0.3), ["x"], response="y", family="student")


@pytest.mark.slow
def test_counts_bounds_and_a_rare_level_together():
    table, rng = whole_table(800)
    table = table.assign(
        x=rng.poisson(np.exp(0.5 * table["z"])),
        a=3 * rng.beta(0.5, 0.5, 800),
        b=np.where(table["b"] > 1.4, "rare", np.where(table["z"] > 0, "high", "low")),
    )
    table["y"] = table["x"] + table["a"] + (table["b"] == "rare") + 0.7 * rng.normal(size=800)
    gaps = without(table, rng, x=0.2, a=0.2, b=0.15)
    assert_unmoved(table, gaps, ["x", "a", "b[T.rare]"], response="y")
    fills = priorbench.fit(gaps[:200], "y", prior="flat", impute=True).parts.completed.fills
    assert (fills["x"] % 1 == 0).all() and fills["x"].min() == 0
    assert fills["a"].min() >= 0 and fills["a"].max() <= 3


@pytest.mark.slow
def test_a_binary_outcome_with_groups_and_weights():
    table, rng = whole_table(600)
    table = table.assign(site=np.arange(600) % 12, n=1 + (np.arange(600) % 10 == 0))
    table["y"] = rng.random(600) < expit(table["x"] + rng.normal(size=12)[table["site"]])
    settings = {"formula": "y ~ x + z + (1 | site)", "weights": "n"}
    assert_unmoved(table, without(table, rng, x=0.1, z=0.05), ["x", "z"], **settings)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("skew", {"x0": 1.0}),
        ("total_gaps", {"q1": 0.99, "q2": 0, "q3": 0, "total": 0}),
        ("units_gaps", {"weight": 0.30, "pounds": 0.13, "sigma": 4.05}),
        ("bmi_gaps", {"sigma": 4.05}),
    ],
)
@pytest.mark.slow
def test_skewed_columns_and_identities(file, expected):
    found = priorbench.fit(INPUTS / f"{file}.csv", "y", impute=True).summary().loc[list(expected)]
    assert (abs(found["mean"] - pd.Series(expected)) < 2.5 * found["sd"]).all()
    # By the interval: two copies of a column share a slope with heavy tails, whose sd is unstable.
    assert ((found["upper"] - found["lower"]) / 3.92 < 0.5).all()


def test_columns_that_are_missing_together_keep_their_identity_and_mix():
    table = pd.read_csv(INPUTS / "bmi_gaps.csv")
    fills = priorbench.fit(table, "y", impute=True, prior="ridge").parts.completed.fills
    heights = table["height"][table["bmi"].isna()].to_numpy() / 100
    assert fills["bmi"] == pytest.approx(fills["weight"] / heights**2, rel=0.02)
    # Given y, weight has an sd of about σ over its slope, which is 7.
    assert 4 < fills["weight"].std(axis=0).mean() < 9


def test_a_factor_within_another_is_drawn_with_it():
    rng = np.random.default_rng(1)
    town = rng.integers(6, size=300)
    table = pd.DataFrame({"town": [f"t{k}" for k in town], "land": [f"l{k // 2}" for k in town]})
    table = table.mask(np.arange(300)[:, None] + [0, 0] < 45).assign(y=rng.normal(size=300))
    fills = priorbench.fit(table, "y", impute=True, prior="ridge").parts.completed.fills
    assert np.mean(fills["town"] // 2 == fills["land"]) > 0.95
    assert np.mean(fills["land"][1:] != fills["land"][:-1]) > 0.4


@pytest.mark.slow
def test_gaps_add_no_evidence_in_select():
    gains = []
    for seed in range(6):
        table, rng = whole_table(150, seed=seed)
        table = without(table.assign(y=table["z"] + rng.normal(size=150)), rng, a=0.55)
        imputed = priorbench.select(table, "y", impute=True).inclusion["a"]
        gains.append(imputed - priorbench.select(table.dropna(), "y").inclusion["a"])
    assert np.mean(gains) < 0.05


@pytest.mark.parametrize("helper", ["proxy", *slow("band")])
def test_a_further_column_helps_and_stays_out_of_the_model(helper, tmp_path):
    table, rng = whole_table()
    table["y"] = table["x"] + 2 * rng.normal(size=400)
    # It is measured later, and so depends on the response too.
    proxy = table["x"] + 0.1 * table["y"] + 0.2 * rng.normal(size=400)
    extra = {helper: proxy if helper == "proxy" else pd.qcut(proxy, 4, labels=[*"pqrs"])}
    gaps = without(table.assign(**extra), rng, x=0.3, **{helper: 0.05})
    assert_unmoved(table, gaps, ["x"], formula="y ~ .", impute_with=helper)
    fit = priorbench.fit(gaps, formula="y ~ .", prior="flat", impute=True, impute_with=helper)
    errors = fit.parts.completed.fills["x"].mean(axis=0) - table["x"][gaps["x"].isna()]
    assert errors.std() < 0.5 and fit.names == ["Intercept", "x", "z", "a", "b"]
    fit.save(tmp_path / "fit")
    new = gaps[:9].drop(columns=[helper, "y"])
    assert priorbench.load(tmp_path / "fit").predict(new).equals(fit.predict(new))
    assert np.isfinite(fit.performance(2).to_numpy()).all()


def test_what_cannot_be_imputed_is_refused_by_cause():
    done = cli(
        "fit",
        INPUTS / "first_visit_only.csv",
        "--formula",
        "y ~ x + smoker + (1|id)",
        "--impute",
        code=2,
    )
    assert "'smoker' is recorded only once for each id" in done.stderr
    table = whole_table(60)[0].rename(columns={"b": "y"})
    apart = table.assign(x=table["x"].mask(table.index < 30), z=table["z"].mask(table.index >= 30))
    for data, settings, cause in [
        (apart, {}, "'x' and 'z' are never recorded together"),
        (table.assign(x=table["x"].mask(table.index > 1)), {}, "'x' has only 2 values"),
        (table, {"impute_with": "y"}, "is in the model"),
        (table, {"impute_with": "a", "impute": False}, "needs --impute"),
    ]:
        with pytest.raises(InputError, match=cause):
            priorbench.fit(data, "y", **({"impute": True} | settings))


def test_progress_is_shown_from_the_start():
    table, rng = whole_table(60)
    told = []
    table = without(table.rename(columns={"b": "y"}), rng, x=0.1)
    priorbench.fit(table, "y", prior="flat", impute=True, progress=lambda *said: told.append(said))
    assert told[0] == ("Imputing", 0.0) and told[-1][1] == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_large_counts_that_all_lack_their_predictor_do_not_trap_the_slope(seed):
    table, rng = whole_table(300, seed=seed)
    table = table[["x", "z"]].assign(y=rng.poisson(np.exp(table["x"] + 0.5 * table["z"])))
    lost = rng.random(300) < expit(-2 + 1.2 * np.log(table["y"] + 0.5))
    with_gaps = table.assign(x=table["x"].mask(lost))
    assert_unmoved(table, with_gaps, ["x"], response="y", family="poisson")


def test_imputed_values_that_pile_up_at_an_end_make_no_bound():
    observed = np.random.default_rng(0).normal(size=200)
    scale = Ranks(observed)
    scale.learn(np.append(observed, [observed.max()] * 20), np.ones(220))
    assert scale.values(np.array([4.0]))[0] > observed.max() + 0.5

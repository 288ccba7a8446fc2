"""A kept effect is safe from shrunk confounders. benchmarks/kept_effect.py has the full study."""

import numpy as np
import pandas as pd
import pytest
from helpers import FURTHER_PRIORS, PRIORS, cli
from scipy.special import expit

import priorbench

EFFECT = 0.5


def confounded(seed=0, rows=200, columns=40, strength=1.5):
    """Every covariate has a small part in both d and y, which is what shrinkage misses."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    index = x.sum(axis=1) / np.sqrt(columns)
    d = strength * index + rng.normal(size=rows)
    y = EFFECT * d + index + rng.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(d=d, y=y)


def effect(table, name="d", keep="d", formula="y ~ .", **settings):
    return priorbench.fit(table, formula=formula, keep=keep, **settings).summary().loc[name]


def assert_as_unshrunk(table, name="d", keep="d", **settings):
    """The flat prior gives the independent answer, which the plain shrinkage prior misses."""
    flat = effect(table, name, (), **(settings | {"prior": "flat"}))
    guarded, plain = (effect(table, name, keep, guard=on, **settings) for on in (True, False))
    assert abs(guarded["mean"] - flat["mean"]) < flat["sd"]
    assert abs(plain["mean"] - flat["mean"]) > 2 * abs(guarded["mean"] - flat["mean"])


@pytest.mark.parametrize("shape", [(200, 40), pytest.param((80, 100), marks=pytest.mark.slow)])
@pytest.mark.slow
def test_the_interval_covers(shape):
    found = pd.DataFrame([effect(confounded(seed, *shape), ess=100) for seed in range(30)])
    errors = found["mean"] - EFFECT
    assert abs(errors.mean()) < 3 * errors.sem()
    # At 95%, six or more misses in 30 have a chance of 0.3%.
    assert ((found["lower"] > EFFECT) | (found["upper"] < EFFECT)).sum() < 6


@pytest.mark.parametrize("prior", [*PRIORS, *FURTHER_PRIORS, "eb_ridge"])
def test_every_prior_is_guarded(prior):
    table = confounded()
    flat, found = effect(table, keep=(), prior="flat"), effect(table, prior=prior)
    assert abs(found["mean"] - flat["mean"]) < flat["sd"]


@pytest.mark.parametrize("family", ["normal", "student", "binomial", "poisson"])
def test_every_family_is_guarded(family):
    table, rng = confounded(1, 1200), np.random.default_rng(1)
    eta = 0.4 * table["d"] + table.filter(like="x").sum(axis=1) / 9
    outcomes = {
        "binomial": 1.0 * (rng.random(1200) < expit(eta)),
        "poisson": rng.poisson(np.exp(eta - 1.5)),
    }
    assert_as_unshrunk(table.assign(y=outcomes.get(family, table["y"])), family=family)


def test_a_kept_factor():
    table = confounded(2, 300)
    arm = pd.cut(table["d"], [-np.inf, -1, 1, np.inf], labels=[*"abc"])
    table = table.assign(y=table["y"] - EFFECT * table["d"] + (arm == "c"), d=arm)
    assert_as_unshrunk(table, "d[T.c]")


def test_a_kept_interaction():
    table = confounded(3, 300)
    sign = np.resize([-1.0, 1.0], 300)
    table = table.assign(d=table["d"] * sign + 5, m=sign)
    assert_as_unshrunk(table, "d:m", ["d", "m", "d:m"], formula="y ~ . + d:m")


@pytest.mark.slow
def test_with_groups_that_hide_the_confounding():
    table, rng, site = confounded(4, 300), np.random.default_rng(4), np.arange(300) % 15
    of_d, of_y = 4 * rng.normal(size=(2, 15))[:, site]
    table = table.assign(site=site, d=table["d"] + of_d, y=table["y"] + EFFECT * of_d + of_y)
    assert_as_unshrunk(table, formula="y ~ . + (1 | site)")


def test_weights_count_as_copies():
    table = confounded(5, 120).assign(w=np.arange(120) % 3 + 1)
    weighted = effect(table, weights="w")
    copied = effect(table.loc[table.index.repeat(table["w"])].drop(columns="w"))
    assert abs(weighted["mean"] - copied["mean"]) < 4 * np.hypot(weighted["mcse"], copied["mcse"])


@pytest.mark.slow
def test_with_imputation():
    table = confounded(6)
    flat = effect(table, keep=(), prior="flat")
    table.loc[:19, "x0"], table.loc[20:29, "d"] = np.nan, np.nan
    assert abs(effect(table, impute=True, ess=100)["mean"] - flat["mean"]) < flat["sd"]


def test_a_column_that_the_others_determine_gets_the_priors_interval():
    table = confounded(7).assign(twin=lambda table: 2 * table["d"])
    fit = priorbench.fit(table, "y", keep="d")
    assert fit.to_dict()["predictability"]["d"]["r2"] == 1
    assert fit.summary().loc["d", "sd"] > 1


def test_the_output_says_how_well_the_others_predict_it(tmp_path):
    fit = priorbench.fit(confounded(rows=600), "y", keep="d")
    r2, lower, upper = fit.to_dict()["predictability"]["d"].values()
    assert lower - 0.03 < 1.5**2 / (1 + 1.5**2) < upper + 0.03
    fit.save(tmp_path / "fit")
    texts = (
        str(priorbench.load(tmp_path / "fit")),
        (tmp_path / "fit/report.html").read_text("utf-8"),
    )
    assert all(f"{r2:.0%} of the variance of d" in text and "--keep" in text for text in texts)
    trial = priorbench.fit(confounded(rows=600, strength=0), "y", keep="d")
    assert "variance of d" not in str(trial)
    assert "--keep" not in str(priorbench.fit(confounded(), "y", prior="flat"))


def test_a_projection_gives_the_full_fits_kept_effect(tmp_path):
    found = priorbench.project(confounded(), "y", keep="d", folds=2, max_size=2)
    full = found.reference.summary().loc["d", "mean"]
    assert found.to_dict()["kept"]["d"]["mean"] == full and f"{full:.4f}" in str(found)
    found.save(tmp_path / "small")
    assert 'id="kept"' in (tmp_path / "small/report.html").read_text("utf-8")


def test_no_guard_on_the_command_line(tmp_path):
    confounded().to_csv(tmp_path / "t.csv", index=False)
    said = cli("fit", tmp_path / "t.csv", "--response", "y", "--keep", "d", "--no-guard").stdout
    assert f"{effect(confounded(), guard=False)['mean']:.4f}" in said

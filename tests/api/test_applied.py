"""Kept terms, weights, events, rare levels and groups."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import ROOT, cli, reference_table, slow
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import digamma

import priorbench
from priorbench import InputError, SamplingWarning


def table(n=120, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.standard_normal((n, 4)), columns=list("abcd"))
    data["arm"] = rng.choice(["control", "drug"], n)
    eta = 0.9 * data["a"] + 0.3 * (data["arm"] == "drug")
    return data.assign(
        normal=eta + rng.standard_normal(n),
        student=eta + rng.standard_t(4, n),
        binomial=rng.binomial(1, 1 / (1 + np.exp(-eta))),
        poisson=rng.poisson(np.exp(eta)),
        times=rng.integers(1, 4, n),
    )


def fit(data, family, terms="a + b + c + d + arm", **more):
    return priorbench.fit(data, formula=f"{family} ~ {terms}", family=family, cores=1, **more)


def agree(first, second):
    first, second = first.summary(), second.summary()
    allowed = 4 * np.hypot(first["mcse"].fillna(0), second["mcse"].fillna(0)) + 1e-9
    return (abs(first["mean"] - second["mean"]) <= allowed).all()


@pytest.mark.parametrize(
    ("family", "prior"),
    [
        *(("normal", p) for p in ("regularized_horseshoe", "ridge", "eb_lasso", "flat", "g", "t")),
        *((family, "regularized_horseshoe") for family in ("binomial", "poisson", "student")),
        *((family, "adaptive") for family in ("normal", "binomial")),
        ("binomial", "normal"),
    ],
)
def test_a_weight_of_two_is_the_row_twice(family, prior):
    data = table(40)
    repeated = data.loc[data.index.repeat(data["times"])].reset_index(drop=True)
    weighted = fit(data, family, prior=prior, weights="times", ess=4000)
    written_out = fit(repeated, family, prior=prior, ess=4000)
    assert agree(weighted, written_out)
    assert np.allclose(weighted.summary()["sd"], written_out.summary()["sd"], rtol=0.1)
    assert not agree(weighted, fit(data, family, prior=prior, ess=4000))


@pytest.mark.parametrize("weight", [-1, 0.5, "many"])
def test_a_weight_is_a_count(weight):
    data = table().astype({"times": object})
    data.loc[3, "times"] = weight
    with pytest.raises(InputError, match=r"'times'.*row 3"):
        fit(data, "normal", weights="times")


@pytest.mark.parametrize("prior", ["lasso", "horseshoe", "r2d2"])
def test_a_kept_term_is_least_squares_given_the_others(prior):
    data = table()
    mean = fit(data, "normal", prior=prior, keep=["arm"], ess=4000).summary()
    rest = data["normal"] - data[list("abcd")] @ mean.loc[list("abcd"), "mean"]
    expected = rest.groupby(data["arm"]).mean().diff().iloc[1]
    (row,) = (row for name, row in mean.iterrows() if name.startswith("arm"))
    assert abs(row["mean"] - expected) <= 4 * row["mcse"]


def test_a_kept_term_is_named_and_saved(tmp_path):
    fit(table(), "binomial", prior="horseshoe", keep=["arm"]).save(tmp_path / "fit")
    assert "kept, and not shrunk: arm" in str(priorbench.load(tmp_path / "fit"))
    with pytest.raises(InputError, match="arm"):
        fit(table(), "binomial", prior="horseshoe", keep=["amr"])
    with pytest.raises(InputError, match="no predictors to shrink"):
        fit(table(), "binomial", "arm", prior="horseshoe", keep=["arm"])


@pytest.mark.parametrize(
    "levels", [("no", "yes"), ("0_no", "1_yes"), (False, True), ("benign", "malignant"), (1, 2)]
)
def test_any_two_values_are_a_response(levels):
    data = table()
    named = data.assign(binomial=np.array(levels)[data["binomial"]])
    plain, found = fit(data, "binomial"), fit(named, "binomial", event=levels[1])
    assert found.summary().equals(plain.summary())
    assert f"binomial = {levels[1]}" in str(found)
    other = fit(named, "binomial", event=levels[0]).summary()
    errors = np.hypot(other["mcse"], plain.summary()["mcse"])
    assert (abs(other["mean"] + plain.summary()["mean"]) <= 4 * errors).all()
    with pytest.raises(InputError, match=str(levels[1])):
        fit(named, "binomial", event="perhaps")


def test_two_rows_of_events_and_trials():
    data = pd.read_csv(ROOT / "tests/inputs/two_arms.csv")
    events, trials, arm = data.columns
    found = priorbench.fit(data, events, family="binomial", trials=trials, prior="flat", ess=8000)
    # Under a flat prior each arm's chance is a beta, whose log odds have this mean.
    each = (digamma(data[events]) - digamma(data[trials] - data[events])).set_axis(data[arm])
    row = found.summary().iloc[1]
    assert abs(row["mean"] - each.sort_index().diff().iloc[1]) <= 4 * row["mcse"]


def test_a_rare_level_without_events_is_not_selected():
    data = table(600).assign(site="usual")
    data.loc[data.index[data["binomial"] == 0][:3], "site"] = "z"
    with pytest.warns(SamplingWarning, match="Separation.*site"):
        found = fit(data, "binomial", "a + site")
    assert found.selected() == ["a"]
    assert found.summary()["sd"].max() < 5  # the prior's sd of the gap between two levels


def test_separation_names_every_column_and_the_remedy():
    data = table()
    data = data.assign(b=data["binomial"] * 2.0 + data["b"] / 100, d=-1.0 * data["binomial"])
    with pytest.warns(SamplingWarning) as caught:
        fit(data, "binomial", prior="horseshoe", max_iterations=200)
    assert "'b', 'd'" in str(caught[0].message).replace(" and", ",")
    assert "use the default prior, adaptive" in str(caught[0].message)


@pytest.mark.parametrize("family", ["normal", "binomial", "poisson", "student"])
def test_a_factor_is_one_group(family):
    data = table().assign(site=np.arange(120) % 3).astype({"site": "category"})
    found = fit(data, family, "a + site", prior="group_lasso")
    assert found.summary().equals(
        fit(data, family, "a + site", prior="group_lasso", groups=[0, 1, 1]).summary()
    )
    assert "groups: a, site, site" in str(found)


def test_heavy_tails_ignore_an_outlier_and_keep_their_df(tmp_path):
    data = table()
    spoilt = data.copy()
    spoilt.loc[data["a"].idxmax(), ["student", "normal"]] = -200.5
    clean, robust = (fit(d, "student", options={"df": 3}) for d in (data, spoilt))
    slope = clean.summary().loc["a"]
    assert abs(robust.summary().loc["a", "mean"] - slope["mean"]) < slope["sd"]
    assert fit(spoilt, "normal").summary().loc["a", "mean"] < 0
    robust.save(tmp_path / "fit")
    again = priorbench.load(tmp_path / "fit")
    assert again.predict(data).equals(robust.predict(data))
    assert "df = 3" in str(again)


@pytest.mark.parametrize("terms", [*slow("1"), "a + arm"])
@pytest.mark.parametrize("link", ["logit", *slow("probit", "cloglog")])
def test_a_flat_prior_on_many_rows_is_maximum_likelihood(link, terms):
    data = table(20_000)
    theirs = getattr(sm.families.links, {"cloglog": "CLogLog"}.get(link, link.capitalize()))
    model = sm.GLM.from_formula(f"binomial ~ {terms}", data, family=sm.families.Binomial(theirs()))
    best, found = model.fit(), fit(data, "binomial", terms, link=link, prior="flat", ess=2000)
    rows = found.summary().sort_values("mean")
    assert (abs(rows["mean"] - np.sort(best.params)) <= 4 * rows["mcse"]).all()
    assert np.allclose(np.sort(rows["sd"]), np.sort(best.bse), rtol=0.1)


@settings(max_examples=10)
@given(st.sampled_from(["binomial", "poisson"]), st.floats(-9, 9), st.floats(-1e4, 1e4))
def test_units_change_nothing(family, log_unit, origin):
    data, unit = table(), 10.0**log_unit
    first = fit(data, family, prior="lasso").summary().loc["a"]
    moved = data.assign(a=(data["a"] + origin) * unit)
    second = fit(moved, family, prior="lasso").summary().loc["a"] * unit
    assert abs(first["mean"] - second["mean"]) <= 4.5 * np.hypot(first["mcse"], second["mcse"])


def test_progress_counts_real_work():
    seen = []
    fit(table(), "binomial", prior="horseshoe", progress=lambda *step: seen.append(step))
    warming = [share for what, share in seen if what == "Warming up"]
    assert warming == sorted(set(warming))
    assert warming[-1] == 1
    assert len(seen) > len(warming)


def test_the_command_line_takes_them_all(tmp_path):
    table().assign(binomial=lambda d: d["binomial"].map({0: "alive", 1: "dead"})).to_csv(
        tmp_path / "trial.csv", index=False
    )
    flags = "--family binomial --prior horseshoe --keep arm --weights times --event alive"
    said = cli("fit", tmp_path / "trial.csv", "--formula", "binomial ~ a + b + arm", *flags.split())
    assert "binomial = alive" in said.stdout
    assert "kept, and not shrunk: arm" in said.stdout


def test_a_fit_at_the_cap_is_kept_and_flagged():
    data = reference_table("families")[["x1", "x2", "x3", "event"]]
    with pytest.warns(SamplingWarning, match="not converged"):
        found = priorbench.fit(data, "event", family="binomial", prior="r2d2", max_iterations=30)
    assert not found.converged

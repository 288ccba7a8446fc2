"""What must not matter, over families and options together."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import priorbench
from priorbench.api.response import prepare
from priorbench.api.results.prediction import new_rows_of
from priorbench.core.observations import Rows
from priorbench.data.dataset import Roles
from priorbench.families.parts.family import Family

FORMULA = "y ~ a * b + I(a**2) + g * c + d"
OPTIONS = {
    "normal": {},
    "kept": {"keep": ["d", "g"]},
    "binary, kept": {"family": "binomial", "keep": ["g"]},
    "counts, weights": {"family": "poisson", "weights": "w", "prior": "horseshoe"},
    "student, groups": {"family": "student", "formula": FORMULA + " + (1 | site)", "keep": "d"},
    "fixed prior": {"family": "gamma", "prior": "normal"},
    "imputed, kept": {"impute": True, "keep": "d", "ess": 100},
}


def table_for(options, rows=150):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=[*"abcd"])
    table = table.assign(g=rng.choice([*"pqrs"], rows), w=rng.integers(1, 4, rows))
    table = table.assign(site=np.arange(rows) % 10, d=table["d"] + table["c"])
    eta = 0.4 * table["a"] * table["b"] + 0.8 * (table["g"] == "p") + 0.3 * table["d"]
    family = Family.named(options.get("family", "normal"))
    dispersion = 4.0 if family.name == "gamma" else 1.0
    table["y"] = family.simulate(rng, eta.to_numpy(), np.ones(rows), dispersion)
    if options.get("impute"):
        table.loc[::15, "c"], table.loc[1::15, "g"] = np.nan, None
    return table


def linear_predictor(table, options, seed=0):
    """At the complete rows: its posterior mean, and that mean's Monte Carlo error, by batches."""
    fit = priorbench.fit(table, **({"formula": FORMULA} | options), seed=seed)
    rows, _ = new_rows_of(fit.parts.design, None, table.dropna().sort_index(), False)
    draws = fit.parts.model.linear_predictor(Rows.to_predict(rows.x))
    batches = np.array([part.mean(axis=1) for part in np.array_split(draws, 20, axis=1)])
    return draws.mean(axis=1), batches.std(axis=0, ddof=1) / np.sqrt(20)


def assert_alike(one, other):
    scores = (one[0] - other[0]) / np.hypot(one[1], other[1])
    assert np.sqrt(np.mean(scores**2)) < 2.5


def renamed(table):
    """The level that differs sorted first, and now sorts last."""
    return table.replace({"g": {"p": "z", "r": "k"}})


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_names_origins_units_orders_and_the_seed_decide_nothing(options):
    table = table_for(options)
    other = renamed(table).assign(
        a=table["a"] + 30, b=10 - 1000 * table["b"], c=table["c"] / 50 - 2
    )
    other = other.sample(frac=1, random_state=0)[table.columns[::-1]]
    groups = options.get("formula", FORMULA).removeprefix(FORMULA)
    reordered = options | {"formula": "y ~ d + c * C(g, Sum) + I(a^2) + b * a" + groups}
    assert_alike(
        linear_predictor(table, options),
        linear_predictor(other, reordered | _sum_coded(options), 1),
    )


def _sum_coded(options):
    keep = options.get("keep", ())
    return {"keep": ["C(g, Sum)" if name == "g" else name for name in keep]}


@pytest.mark.parametrize("prior", ["cv_lasso", "cv_ridge", "cv_group_lasso", "forward_cp"])
def test_a_classical_method_gives_the_same_predictions(prior):
    table = table_for({})
    other = renamed(table).assign(a=table["a"] + 30, b=table["b"] + 10)
    first, second = (
        priorbench.fit(t, formula=FORMULA, prior=prior).predict(t) for t in (table, other)
    )
    assert first["mean"].to_numpy() == pytest.approx(second["mean"].to_numpy(), abs=1e-3)


def test_one_site_of_twelve_differs_under_any_name():
    rng, site = np.random.default_rng(1), np.arange(120) % 12
    y = 1.5 * (site == 0) + rng.normal(size=120)
    for name in ("a", "z"):
        table = pd.DataFrame({"y": y, "site": np.where(site, [f"s{k}" for k in site], name)})
        found = priorbench.fit(table, "y").predict(table)["mean"]
        assert found[site == 0].mean() - found[site > 0].mean() > 0.7 * (
            y[site == 0].mean() - y[site > 0].mean()
        )


def test_folds_and_projections_do_not_depend_on_names_or_origins():
    table = table_for({})
    other = renamed(table).assign(a=table["a"] + 30, b=table["b"] + 10)
    asked = {"formula": FORMULA, "folds": 3}
    first, second = (
        priorbench.compare(t, **asked, priors=["cv_ridge", "flat"]) for t in (table, other)
    )
    assert first.errors.to_numpy() == pytest.approx(
        second.errors[first.errors.columns].to_numpy(), abs=1e-4
    )
    bent = [t.assign(y=t["y"] + table["a"] ** 2) for t in (table, other)]
    for found in (priorbench.project(t, **asked, max_size=2) for t in bent):
        assert found.order == ["a", "I(a ** 2)"]


def test_a_duplicated_column_shares_its_slope():
    table = table_for({})[[*"abcdy"]]
    once, twice = (priorbench.fit(t, "y").summary() for t in (table, table.assign(e=table["d"])))
    together = twice.loc[["d", "e"], "mean"].sum()
    assert abs(together - once.loc["d", "mean"]) < once.loc["d", "sd"] / 2


TERMS = [
    "a",
    "b",
    "g",
    "h",
    "a:b",
    "a:g",
    "g:h",
    "a:g:h",
    "I(a**2)",
    "I(a**2):g",
    "log(c):h",
    "log(c)",
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(TERMS), min_size=1, unique=True))
@pytest.mark.slow
def test_the_samplers_columns_span_the_users_and_ignore_the_baseline(terms):
    rng = np.random.default_rng(2)
    table = table_for({}, 200).assign(c=rng.uniform(1, 3, 200), h=rng.choice([*"uvw"], 200))
    kernels = []
    for own in (table, renamed(table)):
        _, _, data = prepare(
            own, None, None, None, Roles(formula="y ~ " + " + ".join(terms)), None, ()
        )
        z = data.x @ data.coding.matrix if data.coding else data.x
        z, x = z - z.mean(axis=0), data.x - data.x.mean(axis=0)
        assert x == pytest.approx(z @ np.linalg.lstsq(z, x, rcond=1e-10)[0], abs=1e-8)
        kernels.append(z @ z.T)
    assert kernels[0] == pytest.approx(kernels[1], abs=1e-8)


@pytest.mark.parametrize("prior", ["adaptive", "horseshoe", "ridge", "normal"])
def test_one_far_value_does_not_set_a_columns_scale(prior):
    table = pd.read_csv(ROOT / "tests/inputs/leverage.csv")
    without = table[table["x0"] < 100]
    found, expected = (
        priorbench.fit(t, "y", prior=prior).summary().loc["x0"] for t in (table, without)
    )
    assert abs(found["mean"] - expected["mean"]) < expected["sd"] / 4


@pytest.mark.parametrize("family", ["normal", "student", "poisson"])
def test_a_far_value_in_any_family_and_in_a_product(family):
    table = table_for({"family": family})
    far = table.copy()
    far.loc[0, ["d", "y"]] = (-10_000.5, 0.0) if family == "poisson" else (10_000.5, 3000.2)
    if family == "poisson":
        formula, names = "y ~ a + d * c", ["d"]
        far.loc[0, "c"] = 0.0
    else:
        formula, names = "y ~ a * b + d + c", ["a:b"]
    found, expected = (
        priorbench.fit(t, formula=formula, family=family).summary().loc[names]
        for t in (far, table[1:])
    )
    assert (abs(found["mean"] - expected["mean"]) < expected["sd"]).all()

"""s(x), and curves=True."""

import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import slow
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

import priorbench
from priorbench import InputError, SamplingWarning
from priorbench.assess.bends import bending_columns
from priorbench.numerics.curves import BENDS, Bends


def bent(n=300, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-2, 2, (n, 3)), columns=["u", "a line", "noise"])
    table["few"], table["g"] = rng.integers(4, size=n), rng.choice(["p", "q"], n)
    return table.assign(y=table["u"] ** 2 + table["a line"] + 0.5 * rng.standard_normal(n))


TRAIN, TEST = bent(), bent(1000, 1)


def error_of(predicted):
    return np.mean((predicted - TEST["u"] ** 2 - TEST["a line"]) ** 2)


@given(st.integers(0, 1000), st.sampled_from(["normal", "skewed", "zeros", "whole"]))
def test_bends_are_orthonormal_natural_splines(seed, kind):
    z = np.random.default_rng(seed).standard_normal(200)
    x = {"normal": z, "skewed": np.exp(2 * z), "zeros": z.clip(0), "whole": (3 * z).round()}[kind]
    bends = Bends.learn(x)
    correlations = np.corrcoef(x, bends.at(x), rowvar=False)
    assert correlations == pytest.approx(np.eye(1 + BENDS), abs=1e-6)
    assert bends.at(x).std(axis=0, ddof=1) == pytest.approx(1)
    inside = np.linspace(*np.clip(bends.knots[[0, -1]], *bends.bounds), 50)
    natural = CubicSpline(bends.knots, bends.at(bends.knots), bc_type="natural")
    assert bends.at(inside) == pytest.approx(natural(inside), abs=1e-6)


def with_a_gap(seed, n=600):
    """Mostly 0 or 1, as a flag is whose missing values were filled in with means."""
    rng = np.random.default_rng(seed)
    x = np.where(rng.random(n) < 0.1, 1.0, 0.0)
    x[:24] = np.resize([0.021, 0.025, 0.033, 0.041, 0.14, 0.14, 0.14, 0.15], 24)
    return pd.DataFrame({"x": x, "z": rng.standard_normal(n), "y": rng.poisson(3, n)})


def test_no_curve_swings_where_there_are_no_rows(tmp_path):
    table, new = with_a_gap(0), pd.DataFrame({"x": np.linspace(0, 1, 21), "z": 0.0})
    fit = priorbench.fit(table, "y", family="poisson", curves=True)
    assert "s(x)[bend 1]" in fit.names and "s(x)[bend 4]" not in fit.names
    predicted = fit.predict(new)["mean"]
    assert predicted.between(1.5, 6).all()
    fit.save(tmp_path / "fit")
    assert priorbench.load(tmp_path / "fit").predict(new)["mean"].equals(predicted)
    estimator = priorbench.ShrinkageRegressor(curves=True, random_state=0)
    assert np.abs(estimator.fit(table[["x", "z"]], table["y"]).predict(new) - 3).max() < 3


@given(st.integers(0, 1000), st.integers(8, 60))
def test_no_point_between_the_knots_has_more_leverage_than_a_row_can(seed, n):
    x = np.exp(2 * np.random.default_rng(seed).standard_normal(n)) + 50 * (np.arange(n) % 2)
    bends = Bends.learn(x)
    rows, grid = bends.at(x), bends.at(np.linspace(*bends.knots[[0, -1]], 77))
    leverage = np.einsum("ij,ij->i", grid @ np.linalg.inv(rows.T @ rows), grid)
    assert leverage.max() < 1.02


@pytest.fixture(scope="module")
def curved():
    return priorbench.fit(TRAIN, "y", curves=True)


def test_curves_find_the_bend_and_a_straight_fit_names_it(curved):
    assert [term.name for term in curved.parts.design.terms] == [
        *("s(u)", "s(`a line`)", "s(noise)", "few", "g")
    ]
    with pytest.warns(SamplingWarning, match="bend with 'u',"):
        straight = priorbench.fit(TRAIN, "y")
    assert (
        error_of(curved.predict(TEST)["mean"]) < 0.02 < 1 < error_of(straight.predict(TEST)["mean"])
    )
    assert not curved.warnings and "interval excludes 0: u." in str(curved)
    same = priorbench.fit(TRAIN, formula="y ~ s(u) + s(`a line`) + s(noise) + few + g")
    pd.testing.assert_frame_equal(same.summary(), curved.summary())


def test_beyond_the_data_a_curve_goes_on_as_its_line(curved):
    far = TRAIN.iloc[[0, 0]].assign(u=[10.0, 1010.0])
    slope = curved.summary().loc["s(u)[line]", "mean"]
    assert np.diff(curved.predict(far)["mean"]) / 1000 == pytest.approx(slope)


def test_a_saved_curve_predicts_and_is_drawn(curved, tmp_path):
    curved.save(tmp_path / "fit")
    reopened = priorbench.load(tmp_path / "fit")
    pd.testing.assert_frame_equal(reopened.predict(TEST[:9]), curved.predict(TEST[:9]))
    assert "<h2>Curves</h2>" in (tmp_path / "fit/report.html").read_text("utf-8")
    panels = {axes.get_xlabel(): axes.lines[-1] for axes in curved.plot("curves").axes}
    assert set(panels) == {"u", "a line"}
    u, drawn = panels["u"].get_data()
    assert drawn == pytest.approx(u**2 - np.mean(TRAIN["u"] ** 2), abs=0.3)


def test_a_kept_column_and_an_interaction_stay_straight():
    with warnings.catch_warnings(action="ignore"):
        fit = priorbench.fit(TRAIN, formula="y ~ . + noise:g", keep=["a line"], curves=True)
    assert [term.name for term in fit.parts.design.curves] == ["s(u)"]


def test_a_curve_is_one_term_of_a_projection():
    found = priorbench.project(TRAIN, "y", curves=True, folds=2, max_size=2)
    assert set(found.order) == {"s(u)", "s(`a line`)"}
    assert error_of(found.at_size(2).predict(TEST[["u", "a line"]])["mean"]) < 0.02


@pytest.mark.slow
def test_compare_tries_curves_unasked():
    found = priorbench.compare(TRAIN, "y", folds=3)
    assert found.table.index[0] == "adaptive --curves" and found.table["worse"][1:].all()


@pytest.mark.parametrize("kind", ["regressor", *slow("classifier")])
def test_the_estimators_bend(kind):
    x, new = (table[["u", "a line", "noise", "few"]] for table in (TRAIN, TEST))
    if kind == "regressor":
        model = priorbench.ShrinkageRegressor(curves=True).fit(x, TRAIN["y"])
        assert error_of(model.predict(new)) < 0.02 and model.coef_.shape == (4,)
    else:
        models = (priorbench.ShrinkageClassifier(curves=curves) for curves in (False, True))
        straight, bending = (m.fit(x, TRAIN["y"] > 1).score(new, TEST["y"] > 1) for m in models)
        assert bending > straight + 0.1


@pytest.mark.slow
def test_curves_go_with_groups_and_missing_values():
    table = TRAIN.assign(u=TRAIN["u"].mask(TRAIN.index % 8 == 0), c=TRAIN.index % 10)
    fit = priorbench.fit(table, formula="y ~ u + `a line` + (1 | c)", curves=True, impute=True)
    assert error_of(fit.predict(TEST.assign(c=0))["mean"]) < 0.03
    difference = fit.effect("u", [0, 1.5]).loc["difference"]
    assert abs(difference["mean"] - 2.25) < 4 * difference["sd"]


def test_unequal_spread_and_skew_raise_no_alarm():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        x = rng.lognormal(size=100)
        alarms += len(bending_columns({"x": x}, x * (rng.exponential(size=100) - 1), np.ones(100)))
    assert alarms <= 2  # the chance is to be 0.001


@pytest.mark.parametrize(
    ("term", "said"), [("s(g)", "numbers"), ("s(few)", "distinct"), ("s(u, k=5)", "no settings")]
)
def test_a_wrong_curve_is_named(term, said):
    with pytest.raises(InputError, match=said):
        priorbench.fit(TRAIN, formula=f"y ~ {term}")

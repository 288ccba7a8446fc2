"""Formulas with (1 | g), from the table to the saved fit."""

import numpy as np
import pandas as pd
import pytest
from helpers import cli, slow
from sklearn.metrics import r2_score, roc_auc_score

import priorbench
from priorbench.api.recipe import assign_folds
from priorbench.core.errors import InputError
from priorbench.data.formula.random_terms import split_random_terms

FORMULA = "y ~ . + (1 | clinic)"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    clinic, x = np.repeat(np.arange(24), 10), rng.standard_normal(240)
    y = x + 2 * rng.standard_normal(24)[clinic] + 0.5 * rng.standard_normal(240)
    names = [f"Infirmary{number}" for number in clinic]
    return pd.DataFrame({"y": y, "x": x, "treated": clinic % 2, "clinic": names})


@pytest.fixture(scope="module")
def fit(table):
    return priorbench.fit(table, formula=FORMULA)


@pytest.mark.parametrize(
    ("formula", "rest", "terms"),
    [
        ("y ~ (1|a)", "y ~ 1", [["a"]]),
        ("y ~ (1 | a / b) + x - z", "y ~ x - z", [["a"], ["a", "b"]]),
        ("y ~ x + (1 | `a + b`:c) + (1 || C(d))", "y ~ x", [["a + b", "c"], ["d"]]),
        ("y ~ I((x > 0) | (z > 0)) + `(1|a)`", "y ~ I((x > 0) | (z > 0)) + `(1|a)`", []),
    ],
)
def test_random_terms_are_taken_out(formula, rest, terms):
    text, found = split_random_terms(formula)
    assert (text, [term.columns for term in found]) == (rest, terms)


@pytest.mark.parametrize(
    ("formula", "settings", "message"),
    [
        ("y ~ x * (1 | clinic)", {}, "a term of its own"),
        ("y ~ x + (1 | clinik)", {}, "Did you mean 'clinic'"),
        ("y ~ treated + (1 | x)", {}, "Every row has its own x"),
        ("y ~ x + (1 | y)", {}, "both sides"),
        (FORMULA, {"prior": "cv_lasso"}, "cannot fit random intercepts"),
    ],
)
def test_what_cannot_be_fitted_is_refused(table, formula, settings, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(table, formula=formula, **settings)


def test_known_groups_get_their_own_intercept_and_new_ones_the_spread(table, fit):
    assert fit.names == ["Intercept", "x", "treated"] and "24 of clinic" in str(fit)
    new = pd.DataFrame({"x": 0.0, "treated": 1, "clinic": ["INFIRMARY3", "Elsewhere", None]})
    found, summary = fit.predict(new), fit.summary()["mean"]
    assert found["clinic_group"].tolist() == ["known", "new", "new"]
    own = fit.random_intercepts().loc[("clinic", "Infirmary3"), "mean"]
    assert found["mean"][0] == pytest.approx(summary["Intercept"] + summary["treated"] + own)
    widths = (found["new_upper"] - found["new_lower"]) / (2 * 1.96)
    assert summary["sigma"] < widths[0] < 1.2 * summary["sigma"]
    assert 0.95 < widths[1] / np.hypot(summary["sigma"], summary["sd(clinic)"]) < 1.2
    assert fit.residuals()["response"].std() < summary["sigma"]
    draws = fit.predictive_draws(new.iloc[[1, 1, 2]].reset_index(drop=True))
    assert np.corrcoef(draws.T)[0, 1] > 0.9 and np.corrcoef(draws.T)[0, 2] < 0.3


def test_a_saved_fit_knows_its_groups_and_does_not_name_them(table, fit, tmp_path):
    fit.save(tmp_path / "fit", intercepts=True)
    assert not any(b"Infirmary" in file.read_bytes() for file in (tmp_path / "fit").iterdir())
    loaded = priorbench.load(tmp_path / "fit")
    pd.testing.assert_frame_equal(loaded.predict(table[::7]), fit.predict(table[::7]))
    table[:1].drop(columns="clinic").to_csv(tmp_path / "new.csv", index=False)
    done = cli("predict", tmp_path / "fit", tmp_path / "new.csv")
    assert done.stdout.strip().endswith(",new") and "each row is a new group" in done.stderr


def test_folds_hold_whole_groups_so_performance_is_for_new_ones(table, fit):
    counts = assign_folds(fit.parts.observations, fit.parts.family, 5, 0)
    assert (counts.sum(axis=0) == 1).all() and set(counts.reshape(5, 24, 10).sum(axis=2).flat) == {
        0,
        10,
    }
    found = fit.performance(folds=3)
    assert found.loc["rmse", "estimate"] > 1.5
    # Rows taken as independent would give about rmse/√(2n).
    assert found.loc["rmse", "se"] > 2 * found.loc["rmse", "estimate"] / np.sqrt(2 * 240)
    compared = priorbench.compare(table, formula=FORMULA, priors=["adaptive", "flat"], folds=3)
    assert (compared.table["mse"] > 1.5**2).all()


def test_a_projection_keeps_the_groups(table, fit):
    found = priorbench.project(fit, folds=3)
    assert found.order[0] == "x"
    assert set(found.at_size(1).predict(table[["x", "clinic"]])["clinic_group"]) == {"known"}


@pytest.mark.parametrize("name", ["subject", "Patient No", "clinicID", "school"])
def test_numbered_groups_are_not_silently_a_slope(table, name):
    numbered = table.drop(columns="clinic").assign(**{name: np.repeat(np.arange(1, 25), 10)})
    for settings in ({"response": "y"}, {"formula": "y ~ ."}):
        with pytest.raises(InputError, match=r"numbers of groups(?s:.*)y ~ \. \+ \(1 \|"):
            priorbench.fit(numbered, prior="flat", **settings)
    with pytest.warns(priorbench.DataWarning, match="fitted as an amount"):
        priorbench.fit(numbered, formula=f"y ~ `{name}`", prior="flat")


def test_more_predictors_than_rows_can_have_groups(table):
    noise = np.random.default_rng(1).standard_normal((40, 50))
    wide = table[:40].join(pd.DataFrame(noise).add_prefix("z"))
    fit = priorbench.fit(wide, formula=FORMULA)
    assert fit.converged and fit.selected() == ["x"]


@pytest.mark.parametrize("family", [*slow("binomial"), "normal"])
def test_performance_is_that_of_fitting_without_each_group_and_predicting_it(family):
    rng, centre = np.random.default_rng(0), np.arange(600) % 4
    x = rng.normal(size=600)
    eta = 0.8 * x + np.array([-2.0, -1.0, 0.0, 1.0])[centre]
    y = eta > rng.logistic(size=600) if family == "binomial" else eta + rng.normal(size=600)
    table = pd.DataFrame({"y": 1.0 * y, "x": x, "centre": centre})
    formula, predicted = "y ~ x + (1 | centre)", np.zeros(600)
    for held in (centre == k for k in range(4)):
        fit = priorbench.fit(table[~held], formula=formula, ess=4000)
        predicted[held] = fit.predict(table[held])["mean"]
    found = priorbench.fit(table, formula=formula, ess=4000).performance()
    if family == "binomial":
        pairs = np.bincount(centre, y) * np.bincount(centre, ~y)
        within = [roc_auc_score(y[centre == k], predicted[centre == k]) for k in range(4)]
        expected = {
            "auc": roc_auc_score(y, predicted),
            "auc_within_groups": np.average(within, weights=pairs),
        }
    else:
        centred = [v - (np.bincount(centre, v) / 150)[centre] for v in (y, predicted)]
        expected = {"r2": r2_score(y, predicted), "r2_within_groups": r2_score(*centred)}
    for name, value in expected.items():
        assert abs(found.loc[name, "estimate"] - value) < found.loc[name, "se"] / 4

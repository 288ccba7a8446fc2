"""Missing predictors, through the public functions."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import priorbench
from priorbench.api.folds import assign_folds, each_fold
from priorbench.api.imputing import drawn_by
from priorbench.api.response import prepare
from priorbench.core.errors import InputError
from priorbench.data.dataset import Roles
from priorbench.imputation.tables import impute
from priorbench.methods.registry import make_method
from priorbench.numerics.summary import error_over_tables


def complete_table(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    b = rng.normal(size=rows)
    a = 0.6 * b + 0.8 * rng.normal(size=rows)
    g = rng.choice(["u", "v", "w"], rows)
    y = 1 + a + 0.5 * b + (g == "w") + 0.5 * rng.normal(size=rows)
    return pd.DataFrame({"y": y, "a": a, "b": b, "g": g})


def with_gaps(table, share=0.15, columns=("a",)):
    rng = np.random.default_rng(1)
    return table.assign(**{c: table[c].mask(rng.random(len(table)) < share) for c in columns})


def imputed(table, formula="y ~ a + b + g", prior="flat", **settings):
    return priorbench.fit(table, formula=formula, prior=prior, impute=True, **settings)


@pytest.fixture(scope="module")
def table():
    return with_gaps(complete_table(), 0.1, ("a", "g"))


@pytest.fixture(scope="module")
def fit(table):
    return imputed(table)


def test_the_refusal_names_both_ways_out(table):
    with pytest.raises(InputError, match=r"(?s)use --impute.*use --drop-missing"):
        priorbench.fit(table, response="y")
    plain = priorbench.fit(table.dropna(), response="y", prior="flat")
    with pytest.raises(InputError, match=r"(?s)fit with --impute.*use --drop-missing"):
        plain.predict(table)


@pytest.mark.parametrize("column", ["y", "w", "site"])
def test_only_predictors_are_imputed(column):
    table = with_gaps(complete_table(40)).assign(w=1.0, site=[1.5, 2, 4, 8, 9] * 8)
    table.loc[3, column] = None
    roles = {"formula": "y ~ a + site + (1 | site)", "weights": "w", "impute": True}
    with pytest.raises(InputError, match=f"predictors alone, and not '{column}'"):
        prepare(table, None, None, None, Roles(**roles), None, ())
    with pytest.warns(UserWarning, match="Dropped 1 of 40 rows"):
        design, *_ = prepare(table, None, None, None, Roles(**roles, drop_missing=True), None, ())
    assert design.dataset.frame["a"].hasnans


def test_data_without_gaps_are_fitted_as_ever_and_can_predict_rows_with_some():
    table = complete_table(2000)
    plain, ready = priorbench.fit(table, formula="y ~ a + b + g", prior="flat"), imputed(table)
    pd.testing.assert_frame_equal(plain.summary(), ready.summary())
    new = pd.DataFrame({"a": [np.nan, 0.6, np.nan], "b": [1, 1, np.nan], "g": "u"})
    found = ready.predict(new)
    pd.testing.assert_frame_equal(found[1:2], plain.predict(new[1:2]))
    # Given b, a has the mean 0.6 b and the variance 0.64. Without b, a + b/2 has the variance 1.85.
    assert found["mean"].to_numpy() == pytest.approx([2.1, 2.1, 1.0], abs=0.15)
    sds = (found["new_upper"] - found["new_lower"]).to_numpy() / 3.92
    assert sds == pytest.approx(np.sqrt(0.25 + np.array([0.64, 0, 1.85])), rel=0.1)


def test_slopes_are_recovered_where_complete_cases_fail():
    full = complete_table(1500)
    lost = np.random.default_rng(2).random(1500) < expit(3 * (full["y"] - 2.2))
    table = full.assign(a=full["a"].mask(lost))
    found = imputed(table).summary().loc["a"]
    cases = priorbench.fit(table.dropna(), response="y", prior="flat").summary().loc["a"]
    assert abs(found["mean"] - 1) < 3 * found["sd"]
    assert abs(cases["mean"] - 1) > 3 * cases["sd"]


def test_pooling_agrees_with_rubins_rules(fit):
    means, variances, y = [], [], fit.parts.observations.y
    for table in range(count := fit.parts.completed.count):
        x = np.column_stack([np.ones(len(y)), fit.parts.completed.x(table)])
        beta, (squares,), *_ = np.linalg.lstsq(x, y)
        means.append(beta)
        variances.append(np.diag(np.linalg.inv(x.T @ x)) * squares / (len(y) - x.shape[1] - 2))
    between = np.var(means, axis=0, ddof=1)
    total = np.mean(variances, axis=0) + (1 + 1 / count) * between
    found = fit.summary()[:-1]
    assert (np.abs(found["mean"] - np.mean(means, axis=0)) < 4 * np.sqrt(total / 8000)).all()
    assert found["sd"].to_numpy() == pytest.approx(np.sqrt(total), rel=0.05)
    assert found["due_to_gaps"].to_numpy() == pytest.approx(
        (1 + 1 / count) * between / total, abs=0.02
    )
    # The tables' means come from 400 draws each. Any correlation between tables adds to this.
    independent = np.sqrt((between + np.mean(variances, axis=0) / 400) / count)
    assert (found["mcse"] > 0.85 * independent).all()


def test_the_error_over_tables_allows_for_their_correlation():
    rng, series = np.random.default_rng(0), np.zeros((60, 2000))
    for step in range(60):
        series[step] = 0.5 * series[step - 1] + rng.normal(size=2000)
    found = np.sqrt(np.mean(error_over_tables(series[10:]) ** 2))
    assert found == pytest.approx(series[10:].mean(axis=0).std(), rel=0.1)


def test_the_seed_decides_the_result():
    table = with_gaps(complete_table(40))
    first, again, other = (imputed(table, seed=seed).summary() for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_convergence_is_judged_within_a_table():
    fit = imputed(with_gaps(complete_table(40), 0.3), "y ~ a + b", prior="ridge")
    summary = fit.summary()
    assert summary["due_to_gaps"].max() > 0.1
    assert fit.converged and summary["rhat"].max() <= 1.01


def test_every_output_says_what_was_missing(fit, table, tmp_path):
    counts, rows = table.isna().sum(), int(table.isna().any(axis=1).sum())
    content = json.loads(json.dumps(fit.to_dict()))
    assert content["imputation"]["missing"] == {"a": counts["a"], "g": counts["g"]}
    assert 0 < content["coefficients"]["a"]["due_to_gaps"] < 1
    fit.save(tmp_path / "fit")
    page = (tmp_path / "fit/report.html").read_text("utf-8")
    assert "Due to missing values" in page and "due_to_gaps" in str(fit)
    assert all(f"{rows} of 120 rows have missing values" in text for text in (page, str(fit)))


@pytest.mark.parametrize("rows", [False, True])
def test_a_saved_fit_predicts_rows_with_gaps(fit, table, tmp_path, rows):
    new = table[:6].drop(columns="y").assign(b=[np.nan, 0, 1, np.nan, 1, 2])
    fit.save(tmp_path / "fit", rows=rows)
    again = priorbench.load(tmp_path / "fit")
    pd.testing.assert_frame_equal(again.predict(new), fit.predict(new))
    pd.testing.assert_frame_equal(again.summary(), fit.summary())
    if rows:
        assert np.array_equal(again.predictive_draws(draws=50), fit.predictive_draws(draws=50))
    else:
        with np.load(tmp_path / "fit/arrays.npz") as arrays:
            stored = np.concatenate([values.ravel() for values in arrays.values()])
        assert not np.isin(table[["y", "a", "b"]], stored).any()


def test_a_prediction_depends_on_neither_the_response_nor_the_other_rows(fit, table):
    new = table[table["a"].isna()].copy()
    new.iloc[1, 2:] = None
    together = fit.predict(new.assign(y=100.0))
    for row in (0, 1):
        pd.testing.assert_frame_equal(fit.predict(new[row : row + 1]), together[row : row + 1])


@pytest.mark.parametrize("name", ["residuals", "deviance", "dic", "loo", "cases"])
def test_what_would_use_a_rows_response_twice_is_refused(fit, name):
    with pytest.raises(InputError, match="imputed values"):
        getattr(fit, name)()


def test_nothing_about_a_held_out_row_reaches_the_imputation():
    def first_fold(table):
        roles = Roles(formula="y ~ scale(a) + b + g", impute=True)
        design, family, whole = prepare(table, None, None, None, roles, None, ())
        counts = assign_folds(whole, family, 3, 0)
        return next(each_fold(design, make_method("flat"), whole, counts, 0)), counts[0] > 0

    table = with_gaps(complete_table(60), 0.3)
    fold, held = first_fold(table)
    other_responses, _ = first_fold(table.assign(y=table["y"] + 9 * held))
    other_rows, _ = first_fold(table.assign(a=table["a"] + held, b=table["b"] - held))
    assert len(fold.train) > 1 and len(fold.origin) > held.sum()
    for place, train in enumerate(fold.train):
        assert np.array_equal(train.x, other_responses.train[place].x)
        assert np.array_equal(train.x, other_rows.train[place].x)
        assert np.array_equal(fold.test[place].x, other_responses.test[place].x)


@pytest.mark.slow
def test_performance_is_that_of_rows_whose_response_is_unknown():
    table = with_gaps(complete_table(600), 0.5)
    found = imputed(table).performance(3)
    # A row without a has the error variance 0.25 + 0.64.
    variances = np.where(table["a"].isna(), 0.89, 0.25)
    expected = {
        "rmse": np.sqrt(variances.mean()),
        "log_score": -0.5 * np.mean(np.log(2 * np.pi * np.e * variances)),
    }
    for name, value in expected.items():
        assert abs(found.loc[name, "estimate"] - value) < 3 * found.loc[name, "se"]


def test_compare_and_a_classical_method():
    table = with_gaps(complete_table(60))
    found = priorbench.compare(
        table, response="y", priors=["flat", "cv_ridge"], folds=2, impute=True
    )
    assert found.errors.shape == (60, 2) and found.table["mse"].between(0.2, 1).all()
    assert "rows have missing values: a" in str(found)
    assert found.to_dict()["imputation"]["incomplete_rows"] == table["a"].isna().sum()
    ridge, flat = imputed(table, prior="cv_ridge"), imputed(table)
    assert "mean over 20 completed tables" in str(ridge)
    assert np.abs(ridge.predict(table)["mean"] - flat.predict(table)["mean"]).max() < 0.5


def test_a_projection_predicts_from_its_own_columns_with_gaps(tmp_path):
    table = with_gaps(complete_table(), 0.04)
    found = priorbench.project(
        table, formula="y ~ a + g * b", prior="flat", impute=True, folds=2, heredity="none"
    )
    assert found.order[0] == "a" and "rows have missing values: a" in str(found)
    assert found.model.summary()["due_to_gaps"].between(0, 1).all()
    found.at_size(1).save(tmp_path / "small")
    new = priorbench.load(tmp_path / "small").predict(pd.DataFrame({"a": [0.0, np.nan]}))
    narrow, wide = new["new_upper"] - new["new_lower"]
    assert wide > 1.3 * narrow
    assert found.at_size(0).names == ["Intercept"]


def test_imputed_values_suit_the_formula():
    table = complete_table(80)
    table = table.assign(a=np.exp(2 * table["a"]), b=table["b"] ** 2, k=np.arange(80) % 2 * 5.0)
    table = with_gaps(table.assign(c=np.arange(80.0) % 17), 0.1, ("a", "b", "c", "k"))
    fit = imputed(table, "y ~ log(a) + sqrt(b) + bs(c, df=4) + k")
    assert set(fit.parts.completed.fills["k"].ravel()) == {0, 5}
    assert np.isfinite(fit.predict(table).to_numpy()).all()


def test_a_weight_counts_as_copies_that_each_have_their_own_gap():
    table = with_gaps(complete_table(60), 0.3).assign(w=8)
    weighted = imputed(table, weights="w").summary()
    copied = imputed(table.loc[table.index.repeat(8)].reset_index(drop=True)).summary()
    assert (
        abs(weighted["mean"] - copied["mean"]) < 4 * np.hypot(weighted["mcse"], copied["mcse"])
    ).all()
    assert weighted["sd"].to_numpy() == pytest.approx(copied["sd"].to_numpy(), rel=0.15)


@pytest.mark.slow
def test_wide_and_collinear_tables():
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.normal(size=(40, 120))).add_prefix("x")
    table = table.assign(x1=table["x0"], y=table["x0"] + rng.normal(size=40))
    gappy = with_gaps(table, 0.15, ("x0", "x2"))
    fit = imputed(gappy, "y ~ .", prior="nig")
    fills = fit.parts.completed.fills
    assert np.abs(fills["x0"] - table["x1"][gappy["x0"].isna()].to_numpy()).max() < 0.2
    assert 0.6 < fills["x2"].std(axis=0).mean() < 1.6  # nothing predicts it
    assert np.isfinite(fit.predict(gappy).to_numpy()).all()


def grouped_table():
    rng, site = np.random.default_rng(4), np.repeat(np.arange(30), 6)
    a, size = 2 * rng.normal(size=30)[site] + 0.5 * rng.normal(size=180), rng.normal(size=30)[site]
    y = 0.5 * a + size + 2 * rng.normal(size=30)[site] + rng.normal(size=180)
    full = pd.DataFrame({"y": y, "a": a, "size": size, "site": [f"s{k}" for k in site]})
    table = with_gaps(full, 0.1, ("a", "size"))
    table.loc[site == 0, "size"] = np.nan
    return full, table


@pytest.mark.slow
def test_groups_inform_the_imputation():
    full, table = grouped_table()
    fit = imputed(table, "y ~ a + size + (1 | site)")
    fills = fit.parts.completed.fills
    # Within a site a has the sd 0.5, and over them all 2.
    errors = fills["a"].mean(axis=0) - full["a"][table["a"].isna()]
    assert np.sqrt(np.mean(errors**2)) < 0.8 and 0.35 < fills["a"].std(axis=0).mean() < 0.8
    assert not np.ptp(fills["size"][:, :6], axis=1).any() and fills["size"][:, 0].std() > 0.4
    assert fills["size"][0, 6:] == pytest.approx(full["size"][table["size"].isna()][6:].to_numpy())
    assert fit.summary().index[-1] == "sd(site)" and len(fit.random_intercepts()) == 30
    assert (fit.predict(table)["site_group"] == "known").all()
    assert np.isfinite(fit.performance(2).to_numpy()).all()


@pytest.mark.parametrize("family", ["poisson", "binomial"])
def test_counts_inform_the_imputation_through_their_rate(family):
    rng = np.random.default_rng(5)
    a, size = rng.normal(size=300), rng.integers(20, 400, 300)
    y = (
        rng.binomial(size, expit(a - 1))
        if family == "binomial"
        else rng.poisson(size * np.exp(a - 1))
    )
    table = with_gaps(pd.DataFrame({"y": y, "a": a, "n": size}))
    role = {"trials" if family == "binomial" else "exposure": "n"}
    design, model, observed = prepare(
        table, None, family, None, Roles("y", impute=True, **role), None, ()
    )
    draw = drawn_by(make_method("flat", family=model), observed)
    fills = impute(design, model, observed, draw, 0).fills["a"]
    assert np.std(fills.mean(axis=0) - a[table["a"].isna()]) < 0.35

"""Selection after multiple imputation, against a selection for each completed table."""

import json

import numpy as np
import pandas as pd
import pytest

import priorbench
from priorbench.numerics.summary import error_over_tables


def holed(family):
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.standard_normal((100, 3)), columns=[*"abc"])
    eta = table.a + 0.4 * table.b
    y = eta + rng.standard_normal(100) if family == "normal" else eta > rng.logistic(size=100)
    return table.assign(y=y.astype(float), b=table.b.mask(table.index % 7 == 0))


@pytest.mark.parametrize("family", ["normal", "binomial"])
def test_the_posterior_is_the_mean_of_the_tables(family):
    found = priorbench.select(holed(family), "y", impute=True)
    completed = found.parts.completed
    each = [priorbench.select(completed.frame(table), "y") for table in range(completed.count)]
    inclusion = pd.DataFrame([own.inclusion for own in each])
    assert found.inclusion.to_numpy() == pytest.approx(inclusion.mean().to_numpy())
    assert found.inclusion_mcse.to_numpy() == pytest.approx(
        error_over_tables(inclusion.to_numpy()), abs=1e-12
    )
    models = pd.concat([own.models for own in each])
    chances = models.groupby(models["variables"].map(" ".join))["probability"].mean()
    ours = found.models.set_index(found.models["variables"].map(" ".join))["probability"]
    assert ours.to_dict() == pytest.approx(chances.to_dict())
    assert found.log_bayes_factor(["a", "b"], ["a"]) == pytest.approx(
        np.log(chances["a b"] / chances["a"])
    )
    summary, means = found.summary(), np.mean([own.summary()["mean"] for own in each], axis=0)
    assert summary["mean"].to_numpy() == pytest.approx(means)
    assert summary["due_to_gaps"].idxmax() == "b"
    assert "15 of 100 rows have missing values" in str(found)


def test_mcmc_agrees_with_enumeration_on_the_same_tables():
    exact, chain = (
        priorbench.select(holed("binomial"), "y", impute=True, search=search)
        for search in ("exact", "mcmc")
    )
    assert chain.converged
    assert (chain.inclusion - exact.inclusion).abs().max() < 4 * 0.003


@pytest.mark.parametrize("rows", [False, True])
def test_a_saved_selection_predicts_rows_with_gaps(rows, tmp_path):
    table = holed("normal")
    found = priorbench.select(table, "y", impute=True)
    found.save(tmp_path / "saved", rows=rows)
    reopened, new = priorbench.load(tmp_path / "saved"), table.head(3).drop(columns="y")
    assert reopened.predict(new).equals(found.predict(new))
    assert found.predict(new).notna().all(axis=None)
    assert json.dumps(reopened.to_dict()) == json.dumps(found.to_dict())
    if rows:
        assert reopened.log_bayes_factor(["b"]) == found.log_bayes_factor(["b"])


def test_with_no_gaps_imputing_changes_nothing():
    table = holed("binomial").dropna()
    assert str(priorbench.select(table, "y", impute=True)) == str(priorbench.select(table, "y"))

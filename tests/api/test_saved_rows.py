"""A saved result holds no row of the data unless that is asked for, and costs the user no file."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import cli, simulated

import priorbench
from priorbench import InputError

X, Y = simulated(60, [1.5, 0, 1])
TABLE = pd.DataFrame(X, [f"person{i}" for i in range(60)], ["a", "b", "c"]).assign(y=Y)
RESULTS = {
    "exact": lambda: priorbench.fit(TABLE, "y", prior="flat"),
    "sampled": lambda: priorbench.fit(TABLE, formula="y ~ scale(a) + b * c"),
    "projection": lambda: priorbench.project(TABLE, "y", folds=2),
    "selection": lambda: priorbench.select(TABLE, "y"),
    "comparison": lambda: priorbench.compare(TABLE, "y", priors=["flat", "g"]),
}


def numbers_in(path):
    if path.suffix == ".npz":
        return np.concatenate([np.ravel(array) for array in [[], *np.load(path).values()]])
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_numpy().ravel()
    return np.array(re.findall(r"-?\d+\.\d+", path.read_text()), float)


def files_with_rows(folder):
    """Those with a cell of the table, a row's label, or a line for each row."""
    found = set()
    for path in folder.rglob("*"):
        if path.suffix == ".png":
            continue
        has_cell = np.isin(numbers_in(path).round(11), TABLE.to_numpy().round(11)).any()
        has_lines = path.suffix == ".csv" and len(pd.read_csv(path)) == len(TABLE)
        if has_cell or has_lines or b"person" in path.read_bytes():
            found.add(path.name)
    return found


@pytest.mark.parametrize("kind", RESULTS)
def test_rows_are_saved_only_when_asked_for(tmp_path, kind):
    result = RESULTS[kind]()
    result.save(tmp_path, rows=True)
    assert "data.parquet" in files_with_rows(tmp_path)
    result.save(tmp_path)
    assert not files_with_rows(tmp_path)
    assert not {"data.parquet", "residuals.png"} & {path.name for path in tmp_path.iterdir()}
    if kind != "comparison":
        pd.testing.assert_frame_equal(
            priorbench.load(tmp_path).predict(TABLE), result.predict(TABLE)
        )


def test_a_selection_without_rows_keeps_its_findings(tmp_path):
    found = RESULTS["selection"]()
    found.save(tmp_path / "bare")
    found.save(tmp_path / "whole", rows=True)
    assert priorbench.load(tmp_path / "bare").to_dict() == found.to_dict()
    assert priorbench.load(tmp_path / "whole").log_bayes_factor("a") == found.log_bayes_factor("a")
    with pytest.raises(InputError, match="--rows"):
        priorbench.load(tmp_path / "bare").log_bayes_factor("a")


def test_what_needs_the_rows_says_how_to_get_them(tmp_path):
    fit = RESULTS["exact"]()
    fit.save(tmp_path / "fit")
    saved = priorbench.load(tmp_path / "fit")
    assert saved.performance().equals(fit.performance())
    for needs_rows in (
        saved.residuals,
        saved.cases,
        saved.loo,
        lambda: saved.influence(["person1"]),
        lambda: saved.performance(folds=5),
        lambda: saved.save(tmp_path / "again", rows=True),
    ):
        with pytest.raises(InputError, match="--rows"):
            needs_rows()


@pytest.mark.parametrize("columns", [30, 300])
def test_a_wide_exact_fit_is_saved_as_draws(tmp_path, columns):
    x, y = simulated(20, [2] + [0] * (columns - 1))
    fit = priorbench.fit(x, y, prior="nig")
    fit.save(tmp_path)
    assert set(np.load(tmp_path / "arrays.npz")) == {"coefficients", "draws"}
    saved = priorbench.load(tmp_path)
    assert saved.log_marginal_likelihood == fit.log_marginal_likelihood
    gaps = saved.summary()["mean"] - fit.summary()["mean"]
    assert (gaps.abs() < 5 * saved.summary()["mcse"]).all()


def test_the_rows_of_a_killed_save_are_removed(tmp_path):
    fit = RESULTS["exact"]()
    fit.save(tmp_path / ".partial-0123abcd", rows=True)
    fit.save(tmp_path)
    assert not list(tmp_path.glob(".partial-*"))


def test_a_result_is_not_saved_over_its_own_data(tmp_path):
    RESULTS["exact"]().save(tmp_path, rows=True)
    data = tmp_path / "data.parquet"
    before = data.read_bytes()
    assert "holds the data" in cli("fit", data, "--response", "y", "--out", tmp_path, code=2).stderr
    with pytest.raises(InputError, match="holds the data"):
        priorbench.select(data, "y").save(tmp_path)
    assert data.read_bytes() == before


def test_an_edited_index_is_not_replaced(tmp_path):
    fit = RESULTS["exact"]()
    fit.save(tmp_path)
    edited = json.dumps(json.loads((tmp_path / "result.json").read_text()) | {"mine": "a note"})
    (tmp_path / "result.json").write_text(edited)
    with pytest.raises(InputError, match="changed since"):
        fit.save(tmp_path)
    assert (tmp_path / "result.json").read_text() == edited


def test_a_fit_that_does_not_converge_is_saved_and_exits_3(tmp_path):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    options = ("--response", "y", "--max-iterations", 20, "--out", tmp_path / "fit")
    assert "NOT CONVERGED" in cli("fit", tmp_path / "table.csv", *options, code=3).stdout
    assert not priorbench.load(tmp_path / "fit").converged
    assert not (tmp_path / "fit" / "data.parquet").exists()

"""A saved fit names no one."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import cli

import priorbench

FORMULA = "y ~ x + (1 | patient)"
EVERYONE = pd.DataFrame({"x": 0.0, "patient": np.arange(1000, 1200)})


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    patient = np.repeat(rng.choice(EVERYONE["patient"], 20, replace=False), 5)
    x = rng.uniform(20, 90, 100).round(3)
    return pd.DataFrame({"y": patient % 7 + rng.normal(size=100), "x": x, "patient": patient})


@pytest.mark.parametrize("kind", ["fit", "project"])
def test_guessing_labels_finds_no_one(kind, table, tmp_path):
    more = {"folds": 2} if kind == "project" else {}
    result = getattr(priorbench, kind)(table, formula=FORMULA, **more)
    result.save(tmp_path / "plain")
    with pytest.warns(priorbench.DataWarning, match="without the intercept of each patient"):
        found = priorbench.load(tmp_path / "plain").predict(EVERYONE)
    assert len(found.drop_duplicates()) == 1 and set(found["patient_group"]) == {"new"}
    stranger = EVERYONE[:1].assign(patient=1)
    assert found[:1].equals(result.predict(stranger))
    assert "20 of patient" in str(priorbench.load(tmp_path / "plain"))
    with np.load(tmp_path / "plain/arrays.npz") as arrays:
        assert not any(len(values) == 20 for values in arrays.values())

    for option in ("intercepts", "rows"):
        result.save(tmp_path / option, **{option: True})
        again = priorbench.load(tmp_path / option)
        assert again.predict(EVERYONE).equals(result.predict(EVERYONE))
        again.save(tmp_path / "passed on")
        with pytest.warns(priorbench.DataWarning):
            assert priorbench.load(tmp_path / "passed on").predict(EVERYONE).equals(found)


def test_the_flag_saves_them(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    cli("fit", tmp_path / "t.csv", "--formula", FORMULA, "--intercepts", "--out", tmp_path / "fit")
    assert (
        priorbench.load(tmp_path / "fit").predict(EVERYONE)["patient_group"] == "known"
    ).sum() == 20


@pytest.mark.parametrize(
    "term",
    [
        "bs(x, df=6)",
        "cr(x, df=4, constraints='center')",
        "cc(x, df=3)",
        "bs(x, knots=[50])",
        "sqrt(x)",
    ],
)
def test_no_knot_or_bound_is_a_persons_value(term, table, tmp_path):
    rows = table[:97].drop(columns="patient")  # so that each quartile is one row's
    fit = priorbench.fit(rows, formula=f"y ~ {term}", impute=True)
    fit.save(tmp_path / "fit")
    text = json.dumps(json.loads((tmp_path / "fit/result.json").read_bytes())["facts"])
    saved = [float(number) for number in re.findall(r"\d+\.\d+", text)]
    assert not np.isin(rows["x"], saved).any()
    pd.testing.assert_frame_equal(
        priorbench.load(tmp_path / "fit").predict(rows), fit.predict(rows)
    )

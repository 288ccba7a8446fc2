"""Codes for missing values, and other cells that must not be read as they stand."""

import warnings

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import ROOT, simulated
from scipy import sparse

import priorbench
from priorbench import InputError
from priorbench.data.missing import labelled_codes, suspected_codes

INPUTS = ROOT / "tests/inputs"


@pytest.mark.parametrize(
    ("file", "response", "codes", "slope", "expected"),
    [
        ("sensor.csv", "humidity", "-200", "temp", -1.23),
        ("skip_codes.csv", "income", "-4,-3", "score", 69.2),
        ("one9999.csv", "y", "9999", "age", 0.053),
        ("scale.sav", "y", "8,9", "trust", 0.51),
        ("scale.dta", "y", "8,9", "trust", 0.51),
    ],
)
def test_a_code_is_refused_with_the_flag_for_each_reading(file, response, codes, slope, expected):
    with pytest.raises(
        InputError, match=f"--missing={codes}\n.*real, use --missing='not "
    ) as error:
        priorbench.fit(INPUTS / file, response)
    assert ("Don't know" in str(error.value)) == file.startswith("scale")
    table = priorbench.read_table(INPUTS / file, missing=codes)
    with pytest.warns(priorbench.DataWarning, match="Dropped"):
        found = priorbench.fit(table, response, drop_missing=True).summary().loc[slope]
    assert abs(found["mean"] - expected) < found["sd"] / 2
    real = priorbench.read_table(INPUTS / file, missing=[f"not {c}" for c in codes.split(",")])
    assert priorbench.fit(real, response, prior="flat").parts.record.rows == len(real.rows)


def test_all_numbers_can_be_declared_real_and_the_usual_words_stay_missing():
    table = pd.DataFrame({"y": np.arange(40.0) % 7, "x": [9999, *range(39)], "g": [*"ab"] * 20})
    table.loc[1, "g"] = "NA"
    fit = priorbench.fit(
        priorbench.read_table(table, missing="not *"), "y", prior="flat", drop_missing=True
    )
    assert fit.parts.record.rows == 39


RNG = np.random.default_rng(0)
AGES, SCALE = RNG.integers(18, 80, 200), RNG.integers(1, 6, 200)


@pytest.mark.parametrize(
    ("values", "added", "codes"),
    [
        (AGES, [-1] * 4, [-1]),
        (AGES, [-200], [-200]),
        (AGES, [150] * 3 + [151], [150, 151]),
        (AGES, [-8, -9, -9, -9, 5000], [-9, -8, 5000]),
        (SCALE, [77] * 9, [77]),
        (SCALE % 2, [9] * 9, [9]),
        (np.repeat([*range(0, 160, 5), 200, 250, 300], 4) ** 2, [], []),
        (np.append(AGES, 620.5), [999] * 3, [999]),
        (AGES + 1000, [0] * 30, []),
        (AGES, [120], []),
        (AGES, [8312.7], []),
        (SCALE, [10] * 40, []),
        (np.round(np.exp(2 * RNG.normal(size=500)) * 100), [], []),
    ],
)
def test_the_rule(values, added, codes):
    assert suspected_codes(np.append(values, [*added, np.nan])) == codes


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        ({1: "Gar nicht", 7: "Völlig", 8: "Weiß nicht"}, [8]),
        ({8: "Ne sait pas"}, [8]),
        ({1: "Low", 8: "No answer"}, [8]),
        ({1: "Low", 4: "Middle", 8: "High"}, []),
        ({8: "8 or more"}, []),
    ],
)
def test_a_files_own_labels(labels, codes):
    assert labelled_codes(np.arange(1.0, 9), labels) == codes


@pytest.mark.parametrize("form", ["%tdDD/NN/CCYY", "%-tdMon_dd", "%tcHH:MM", "%tm", "%tw"])
def test_a_stata_date_is_a_date_however_it_is_displayed(form, tmp_path):
    table = pd.DataFrame({"visit": 700.0 + np.arange(30) % 7, "y": np.arange(30.0)})
    pyreadstat.write_dta(table, tmp_path / "t.dta", variable_format={"visit": form})
    for file in (tmp_path / "t.dta", INPUTS / "date.dta"):
        with pytest.raises(InputError, match="'visit' holds dates"):
            priorbench.fit(file, "y")


def test_bounds_are_classes_and_not_numbers_with_units():
    table = pd.DataFrame({"age": ["<6m", ">6m"] * 10, "y": np.arange(20.0) % 3})
    assert priorbench.fit(table, "y", prior="flat").names == ["Intercept", "age[T.>6m]"]


def test_rs_missing_values_raise_no_warning_of_numpys():
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        assert priorbench.fit(INPUTS / "gaps.rds", "y", impute=True, prior="flat").converged


def test_a_sparse_matrix_is_as_its_array():
    x, y = simulated(30, [1, 0])
    assert priorbench.fit(sparse.csr_array(x), y).summary().equals(priorbench.fit(x, y).summary())
    found = priorbench.ShrinkageRegressor().fit(sparse.csr_matrix(x), y)
    assert np.array_equal(found.coef_, priorbench.ShrinkageRegressor().fit(x, y).coef_)

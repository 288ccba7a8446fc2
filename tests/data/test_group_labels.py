"""A group's label is text, and means the same in every kind of file."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import ROOT, slow

import priorbench
from priorbench import InputError

INPUTS = ROOT / "tests/inputs"


def groups_in(fit):
    return next(iter(fit.to_dict()["random_intercepts"].values()))["groups"]


def test_labels_that_are_equal_as_numbers_are_two_groups():
    fit = priorbench.fit(INPUTS / "plots.csv", formula="y ~ x + (1 | plot)")
    assert groups_in(fit) == 20
    assert fit.summary().loc["sigma", "mean"] == pytest.approx(0.49, abs=0.01)
    found = fit.predict(pd.DataFrame({"x": 0.0, "plot": ["1.1", "1.10"]}))
    assert (found["plot_group"] == "known").all() and np.ptp(found["mean"]) > 1


def test_labels_that_differ_in_case_are_refused_as_a_factors_are():
    asked = {"data": INPUTS / "clinic_case.csv", "formula": "score ~ dose + (1 | clinic)"}
    with pytest.raises(InputError, match=r"(?s)'LEEDS', 'Leeds'.*--factors clinic"):
        priorbench.fit(**asked)
    distinct = pd.read_csv(asked["data"])["clinic"].nunique()
    assert groups_in(priorbench.fit(**asked, factors=["clinic"])) == distinct


@pytest.mark.parametrize("file", ["days.csv", "days.parquet"])
def test_a_date_is_the_same_group_in_any_file(file):
    found = priorbench.fit(INPUTS / file, formula="y ~ x + (1 | day)").predict(
        INPUTS / "days_new.csv"
    )
    assert (found["day_group"] == "known").all()
    assert found["mean"].tolist() == pytest.approx([1.81, 2.58], abs=0.03)


def test_long_numbers_keep_their_last_digits():
    ids = 10**17 + np.arange(40) % 8
    table = pd.DataFrame({"y": np.cos(np.arange(40.0)), "patient": ids})
    assert groups_in(priorbench.fit(table, formula="y ~ (1 | patient)")) == 8


def test_a_factor_beside_its_own_random_intercepts_is_refused():
    with pytest.raises(InputError, match=r"C\(day\) gives each day its own level"):
        priorbench.fit(INPUTS / "days.csv", formula="y ~ C(day) + (1 | day)")


@pytest.mark.parametrize("files", ["european.csv", *slow("*")])
def test_a_table_with_a_factor_groups_and_gaps_has_one_answer_in_every_form(tmp_path, files):
    rng, rows = np.random.default_rng(0), 48
    table = pd.DataFrame(rng.normal(size=(rows, 2)).round(2), columns=["y", "x"])
    table = table.assign(arm=rng.choice([*"abc"], rows), site=np.arange(rows) % 12 + 1.0)
    table.loc[[3, 17], "x"], table.loc[5, "arm"] = np.nan, None
    table.to_csv(tmp_path / "plain.csv", index=False, float_format="%g")
    table.to_csv(tmp_path / "european.csv", index=False, sep=";", decimal=",", na_rep="NA")
    table.to_excel(tmp_path / "book.xlsx", index=False)
    table.astype({"site": int}).to_parquet(tmp_path / "typed.parquet")
    pyreadstat.write_sav(table.fillna({"arm": ""}), tmp_path / "spss.sav")
    pyreadstat.write_dta(table.fillna({"arm": ""}), tmp_path / "stata.dta")
    forms = [table.astype({"site": "category", "arm": "category"}), *tmp_path.glob(files)]
    asked = {"formula": "y ~ x + arm + (1 | site)", "impute": True, "prior": "flat", "ess": 50}
    first, *others = (priorbench.fit(form, **asked).summary() for form in forms)
    assert others
    for other in others:
        pd.testing.assert_frame_equal(first, other, check_exact=True)

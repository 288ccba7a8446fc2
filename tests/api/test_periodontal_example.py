"""The example that takes a public table with gaps and groups from the file to the page."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import priorbench

FOLDER = Path(__file__).parents[2] / "examples/periodontal"


@pytest.mark.slow
def test_the_example_writes_its_page(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["analysis.py", str(tmp_path / "fit")])
    with pytest.warns(priorbench.DataWarning, match="Dropped 164 of 823 rows"):
        fit = runpy.run_path(str(FOLDER / "analysis.py"))["fit"]
    assert fit.converged and "treated" in capsys.readouterr().out
    page = (tmp_path / "fit/report.html").read_text("utf-8")
    assert "71 of 659 rows have missing values: BMI (63), Use.Tob (8)" in page
    assert "4 of Clinic" in page and "Due to missing values" in page

    # Treatment was randomised within clinics, so least squares without the covariates agrees.
    table = pd.read_csv(FOLDER / "opt.csv").dropna(subset="V5.PD.avg")
    x = np.column_stack(
        [table["Group"] == "T", table["BL.PD.avg"], pd.get_dummies(table["Clinic"])]
    )
    effect = np.linalg.lstsq(x.astype(float), table["V5.PD.avg"])[0][0]
    found = fit.summary().loc["Group[T.T]"]
    assert abs(found["mean"] - effect) < found["sd"] / 4

"""What a release saved must open, and answer as that release did."""

import json

import numpy as np
import pytest
from helpers import ROOT

import priorbench

FORMATS = ROOT / "tests/formats"
ANSWERS = {
    f"{version}/{name}": answer
    for version in "23"
    for name, answer in json.loads((FORMATS / version / "predictions.json").read_bytes()).items()
}

FITS_OF_3 = [name for name in ANSWERS if name.startswith("3/") and name != "3/selection"]


@pytest.mark.parametrize(
    ("name", "saved_again"),
    [(name, False) for name in ANSWERS] + [(name, True) for name in FITS_OF_3],
)
def test_a_saved_result_answers_as_it_did(name, saved_again, tmp_path):
    result, then = priorbench.load(FORMATS / name), ANSWERS[name]
    if saved_again:
        result.save(tmp_path / "again", intercepts=True)
        result = priorbench.load(tmp_path / "again")
    means = result.summary()["mean"]
    assert means[list(then["means"])].to_dict() == pytest.approx(then["means"], nan_ok=True)
    now = result.predict((FORMATS / name).parent / then["data"]).select_dtypes("number").head(5)
    assert now.to_numpy() == pytest.approx(np.array(then["predictions"], float), nan_ok=True)

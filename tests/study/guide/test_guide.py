"""The guide and the README's findings."""

import pandas as pd
import pytest
from helpers import PUBLISHED, ROOT

import priorbench
from priorbench.study.guide import advice, beyond_prediction, kept_effect
from priorbench.study.guide.writing import documents
from priorbench.study.simulation.report.overview import losses_by_setting
from priorbench.study.simulation.report.worst_cases import Worst


def test_they_are_what_the_published_studies_give():
    for path, text in documents(ROOT).items():
        assert path.read_text("utf-8") == text, "Run `make guide`."


@pytest.mark.parametrize("name", PUBLISHED)
def test_nearly_all_fits_of_a_published_study_are_sound(name):
    assert priorbench.load_study(ROOT / "results" / name).fits["status"].ne("ok").mean() <= 0.01


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_study_is_small(name):
    files = [file for file in (ROOT / "results" / name).rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 6e6


def test_the_advice_follows_the_losses():
    losses = pd.DataFrame(
        [
            ("a", "spared", 0.0, 0.0),
            ("a", "bold", 0.01, 0.01),
            ("a", "adaptive", 0.1, 0.01),
            ("a", "steady", 0.25, 0.01),
            ("b", "adaptive", 0.0, 0.0),
            ("b", "steady", 0.25, 0.01),
            ("b", "bold", 0.4, 0.1),
        ],
        columns=["grid", "method", "excess", "se"],
    ).assign(levels="", failed=0)
    design = pd.DataFrame({"grid": ["a", "b"], "label": ["A", "B"]})
    names = losses["method"].unique()
    methods = pd.DataFrame({"method": names, "label": names, "kind": "full", "oracle": False})
    worst = {
        name: Worst(name, own.max(), 0, "", "") for name, own in losses.groupby("method")["excess"]
    }
    found = advice.standing(losses_by_setting(losses, design, methods), worst)
    said = [(row.place, row.best, row.tied, row.default.behind) for row in found.settings]
    assert said == [("A", "spared", ["bold"], True), ("B", "adaptive", [], False)]
    assert found.default.mean == 0.05
    assert (found.rival.method, found.safest.method) == ("bold", "steady")


def test_a_gain_in_selection_is_paired_on_the_replicates_that_both_have():
    default = {"method": "adaptive", "replicate": [1, 2, 3], "mcc": [0.1, 0.3, 0.8]}
    rival = {"method": "lasso", "replicate": [1, 2], "mcc": [0.2, 0.6]}
    fits = pd.concat(map(pd.DataFrame, [default, rival]))
    fits = fits.assign(label=fits["method"], condition="a", place="A", sparse=True)
    (found,) = beyond_prediction.selection(fits)
    assert (found.rival, found.default.mean) == ("lasso", pytest.approx(0.4))
    assert found.gain == pytest.approx((0.2, 0.1))


def test_our_every_call_is_set_against_the_best_rival_that_covers():
    rows = pd.DataFrame(
        [
            ("a", "ours", 0.04, False, 200),
            ("a", "ours, bent", 0.09, True, 200),
            ("a", "bold", 0.01, True, 200),
            ("a", "spared", 0.02, False, 150),
            ("a", "loose", 0.36, False, 200),
            ("a", "sound", 0.25, False, 200),
            ("b", "ours", 0.04, True, 200),
            ("b", "bold", 0.01, True, 200),
        ],
        columns=["place", "method", "mse", "is_short", "intervals"],
    ).assign(mse_mcse=0.004, coverage=0.9, coverage_mcse=0.02)
    rows["is_whole"] = rows["intervals"] == 200
    found = kept_effect.cases(rows.assign(label=rows["method"]), ["ours", "ours, bent"])
    said = [(c.place, c.ours.label, c.ours.is_short, c.rival and c.rival.label) for c in found]
    assert said == [
        ("a", "ours", False, "sound"),
        ("a", "ours, bent", True, "sound"),
        ("b", "ours", True, None),
    ]
    assert found[0].ours.rmse == pytest.approx((0.2, 0.01))

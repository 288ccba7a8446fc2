"""The guide and the README's findings."""

import pandas as pd
import pytest
from helpers import PUBLISHED, ROOT

import priorbench
from priorbench.study.guide import advice
from priorbench.study.guide.writing import documents


def test_they_are_what_the_published_studies_give():
    for path, text in documents(ROOT).items():
        assert path.read_text("utf-8") == text, "Run `make guide`."


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_study_is_small_and_nearly_all_of_its_fits_are_sound(name):
    folder = ROOT / "results" / name
    assert sum(file.stat().st_size for file in folder.rglob("*")) < 21e6
    assert priorbench.load_study(folder).fits["status"].ne("ok").mean() <= 0.01


def test_the_advice_follows_the_losses_and_invents_no_evidence():
    losses = pd.DataFrame(
        [
            ("high", "cv", False, 0.0, 0.0),
            ("high", "tied", False, 0.01, 0.01),
            ("high", "steady", True, 0.1, 0.01),
            ("high", "bold", True, 0.5, 0.1),
            ("low", "bold", True, 0.0, 0.0),
            ("low", "steady", True, 0.06, 0.01),
        ],
        columns=["noise", "method", "is_prior", "excess", "se"],
    ).assign(shape="p ≥ n", sparsity="sparse", label=lambda table: table["method"])
    known = [row for row in advice.by_situation(losses) if "best" in row]
    said = [(row["noise"], row["best"].label, row["prior"].label, row["tied"]) for row in known]
    assert said == [("high", "cv", "steady", ["tied"]), ("low", "bold", "bold", [])]
    worst = {row.method: (row.excess, row.behind) for row in advice.worst_cases(losses)}
    assert worst == {"cv": (0, 0), "tied": (0.01, 0), "steady": (0.1, 1), "bold": (0.5, 1)}

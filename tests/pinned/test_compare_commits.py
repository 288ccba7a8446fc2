import runpy

import numpy as np
import pytest
from helpers import ROOT

SCRIPT = runpy.run_path(str(ROOT / "scripts/compare_commits.py"))
OLD = np.array([1.0, np.nan, -200.0])


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (OLD.copy(), "identical"),
        (OLD * (1 + 1e-14), "equal but for rounding"),
        (OLD + 1e-5, "moved"),
        (np.nan_to_num(OLD), "moved"),
        (OLD[:2], "moved"),
        (np.array(["1", "nan", "-200"]), "moved"),
        (None, "moved"),
    ],
)
def test_any_change_beyond_rounding_fails_the_comparison(new, verdict, capsys):
    status = SCRIPT["report"]({"a": OLD}, {} if new is None else {"a": new})
    assert f"1 {verdict}" in capsys.readouterr().out
    assert status == (verdict == "moved")


def test_a_comparison_of_nothing_fails():
    assert SCRIPT["report"]({}, {}) == 1

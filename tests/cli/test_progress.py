"""What a command prints, and loads, before it has a result."""

from types import SimpleNamespace

import pytest
from helpers import cli, simulated

import priorbench
from priorbench.cli import terminal


def test_compare_tells_the_share_of_its_folds_that_is_done(monkeypatch, capsys):
    steps = []
    priors = ["ridge", "flat", "least_squares"]
    priorbench.compare(*simulated(40, [1, 0]), priors=priors, progress=lambda *s: steps.append(s))
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with terminal.working() as report:
        for status, share in steps:
            clock.now = 100 * share
            report(status, share)
    shares = [line.rpartition(", ")[2] for line in capsys.readouterr().err.splitlines()]
    assert shares[-4:] == ["20% done", "40% done", "60% done", "80% done"]


@pytest.mark.slow
def test_a_fault_in_the_table_is_named_before_numba_is_loaded(tmp_path):
    (tmp_path / "t.csv").write_text("y,x\n1,2\n2,5\n4,3\n")
    profile = {"PYTHONPROFILEIMPORTTIME": "1"}
    said = cli("fit", tmp_path / "t.csv", "--response", "z", code=2, env=profile).stderr
    assert "Unknown column 'z'" in said and " pandas" in said and " numba" not in said

"""The time left that a command prints."""

import re
from types import SimpleNamespace

import pytest
from helpers import simulated

import priorbench
from priorbench.cli import terminal


def test_compare_judges_the_time_left_by_whole_folds_after_the_first(monkeypatch, capsys):
    steps = []
    priors = ["ridge", "flat", "least_squares"]
    priorbench.compare(*simulated(40, [1, 0]), priors=priors, progress=lambda *s: steps.append(s))
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with terminal.working() as report:
        for status, share in steps:
            # Each fold takes 20 seconds, and the first also compiles for 100.
            clock.now = 100 * share + 500 * min(share, 0.2)
            report(status, share)
    left = re.findall(r"up to (\d+) (\w+) left", capsys.readouterr().err)
    assert [unit for _, unit in left] == ["s"] * 3
    assert [int(amount) for amount, _ in left] == pytest.approx([60, 40, 20], abs=1)

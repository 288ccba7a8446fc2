"""What the trial of a user's method says of its cost."""

import pytest
from helpers import resolved, small_study

from priorbench.study.simulation.fitting import trial
from priorbench.study.simulation.fitting.plan import plan_blocks
from priorbench.study.simulation.fitting.replicate import Outcome


@pytest.mark.parametrize(
    ("times", "said"),
    [([0.01], None), ([12, 0.01], None), ([12, 9], "took 9 s"), ([80], "took 80 s")],
)
def test_a_slow_start_is_not_taken_for_a_slow_method(times, said, tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text("def own(x, y, rng): return [0, 0, 0, 0]")
    methods = [{"name": "own", "function": "own.py:own"}]
    config, files = resolved(small_study(methods=methods), tmp_path)
    waiting = list(times)
    monkeypatch.setattr(
        trial, "fit_replicate", lambda *_: Outcome({"seconds": waiting.pop(0)}, None, None)
    )
    _, notes = trial.try_methods(plan_blocks(config), files.home)
    assert not waiting
    assert said in notes[0] if said else not notes

import os
import shutil
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, run_study, simulated, small_study

import priorbench
from priorbench import InputError
from priorbench.inference.nuts import sampler as nuts
from priorbench.numerics.pymc_bridge import pm, pt

pytestmark = pytest.mark.filterwarnings("ignore:.*diverged")


def own_ridge(sigma, p, scale=1.0):
    spread = sigma / pt.sqrt(pm.HalfCauchy("penalty", scale))
    return spread * pm.Normal("standardised", shape=p)


@pytest.mark.slow
def test_an_own_prior_matches_its_built_in_twin_and_compiles_once_for_a_shape(monkeypatch):
    compiled, original = [], nuts.compile_model
    monkeypatch.setattr(nuts, "compile_model", lambda model: compiled.append(1) or original(model))
    x, y = simulated(20, [1, 0, 0.5])
    own, twin = (
        priorbench.fit(x[:16], y[:16], prior=prior, options={"sigma_scale": 2}, ess=4000).summary()
        for prior in (own_ridge, "ridge")
    )
    assert (abs(own["mean"] - twin["mean"]) <= 4 * np.hypot(own["mcse"], twin["mcse"])).all()
    found = priorbench.compare(
        x, y, priors=[own_ridge, "ridge"], options={"own_ridge": {"sigma_scale": 2}}
    )
    assert not found.table["worse"].any()
    assert len(compiled) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def mine(:", "line 1"),
        ("def mien(p): pass", "Did you mean 'mien'"),
        ("def mine(p):\n    return 1 / 0", "line 2: ZeroDivisionError"),
        ("def mine(p):\n    return 3", "must return the slopes"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, message):
    (tmp_path / "my prior.py").write_text(text)
    with pytest.raises(InputError, match=message):
        priorbench.fit(*simulated(10, [1, 0]), prior=f"{tmp_path / 'my prior.py'}:mine")


@pytest.mark.slow
def test_the_example_runs_in_a_study_and_an_audit_asks_before_running_it(tmp_path):
    shutil.copy(ROOT / "examples/r2d2.py", tmp_path)
    run_study(small_study(methods=["lasso", "r2d2.py:r2d2"]), tmp_path)
    pmse = pd.read_csv(tmp_path / "out/tables/pmse.csv").set_index("method")
    assert pmse.loc["r2d2", "usable"] == 4
    assert "--trust" in cli("verify", tmp_path / "out", "--recompute", 8, code=2).stderr
    assert (
        cli("verify", tmp_path / "out", "--recompute", 8, "--trust").stdout.count("identical") == 8
    )


@pytest.fixture
def ctrl_c_heard():
    # A shell's background job inherits an ignored SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.slow
def test_ctrl_c_stops_nuts(ctrl_c_heard):
    x, y = simulated(16, [1, 0, 0.5])
    priorbench.fit(x, y, prior=own_ridge)
    rounds = []

    def interrupt(status, share):
        rounds.append(status)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()

    with pytest.raises(KeyboardInterrupt):
        priorbench.fit(x, y, prior=own_ridge, ess=1_000_000, progress=interrupt)
    assert len(rounds) == 1


def test_a_single_divergence_means_that_a_fit_has_not_converged(monkeypatch):
    draws = np.random.default_rng(0).random((4, 4, 1000))
    monkeypatch.setattr(nuts, "draw", lambda *_: nuts.Trace(draws, divergences=1))
    with pytest.warns(priorbench.SamplingWarning, match="1 of 4,000 transitions diverged"):
        fit = priorbench.fit(
            *simulated(16, [1, 0, 0.5]), prior=own_ridge, options={"sigma_scale": 2}
        )
    assert not fit.converged


@pytest.mark.slow
def test_a_fit_with_divergences_has_not_converged():
    def walled(p):
        beta = pm.Normal("beta", shape=p)
        pm.Potential("wall", pt.switch(beta[0] < 0.2, 0.0, -np.inf))
        return beta

    with pytest.warns(priorbench.SamplingWarning, match="transitions diverged"):
        fit = priorbench.fit(*simulated(16, [0.2, 0, 0.5]), prior=walled, ess=20, max_iterations=50)
    assert not fit.converged

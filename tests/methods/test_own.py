"""Functions, estimators and commands of a user's own."""

import shutil
import sys

import numpy as np
import pytest
from helpers import ROOT, fit_of, resolved, small_study

from priorbench.core.errors import ContractError
from priorbench.numerics.isolation import end_worker

PARTS = """
import os, sys, time
import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.linear_model import LinearRegression

def by_hand(x, y, rng):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), y)[0]

def spoiling(x, y, rng):
    found = by_hand(x, y, rng)
    x[:], y[:] = 0, 0
    return list(found)

def pipeline():
    return make_pipeline(StandardScaler(), LinearRegression())

def run(x, y, rng, code):
    return eval(code)
"""
SCRIPT = """
import sys, numpy as np
folder = sys.argv[-1]
train = np.loadtxt(f"{folder}/train.csv", delimiter=",", skiprows=1)
found = np.linalg.lstsq(np.column_stack([np.ones(len(train)), train[:, 1:]]), train[:, 0])[0]
np.savetxt(f"{folder}/coefficients.csv", found, header="b")
"""
NEEDS_R = [pytest.mark.r, pytest.mark.skipif(not shutil.which("Rscript"), reason="needs .ci/r")]


@pytest.fixture
def fit(tmp_path):
    (tmp_path / "mine.py").write_text(PARTS)
    (tmp_path / "a $script; ls.py").write_text(SCRIPT)
    for script in (ROOT / "examples").glob("*.R"):
        shutil.copy(script, tmp_path)

    def fit(entry, replicate=1):
        config, files = resolved(small_study(methods=[{"name": "m"} | entry]), tmp_path)
        return fit_of(config, replicate=replicate, home=files.home)

    yield fit
    end_worker()


@pytest.mark.parametrize(
    "entry",
    [
        {"function": "mine.py:by_hand"},
        {"function": "mine:spoiling"},
        {"estimator": "sklearn.linear_model:LinearRegression"},
        {"estimator": "mine.py:pipeline"},
        {"command": [sys.executable, "a $script; ls.py"]},
        pytest.param({"command": ["Rscript", "least_squares.R"]}, marks=NEEDS_R),
    ],
)
def test_one_estimator_gives_the_same_numbers_however_it_is_entered(fit, entry):
    ours, theirs = fit({"prior": "least_squares"}), fit(entry)
    assert theirs.fit.coefficients == pytest.approx(ours.fit.coefficients, abs=1e-10)
    assert theirs.row["pmse"] == pytest.approx(ours.row["pmse"], rel=1e-10)


@pytest.mark.parametrize("script", [pytest.param("glmnet.R", marks=NEEDS_R)])
def test_glmnet_takes_its_seed_and_options(fit, script):
    lasso, again, ridge = (
        fit({"command": ["Rscript", script], "options": {"alpha": alpha}}).fit.coefficients
        for alpha in (1, 1, 0)
    )
    assert list(lasso) == list(again) != list(ridge)
    assert lasso == pytest.approx([0, 3, 0, 1], abs=4 * 15**-0.5)


def code(text, **more):
    return {"function": "mine.py:run", "options": {"code": text}} | more


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (code("1 / 0"), "failed on line 20 of mine.py: ZeroDivisionError"),
        (code("open('absent')"), "FileNotFoundError"),
        (code("sys.exit('gave up')"), "gave up"),
        (code("os._exit(3)"), "crashed its process, with exit status 3"),
        (code("os.kill(os.getpid(), 14)"), "crashed its process, with SIGALRM"),
        (code("time.sleep(60)", timeout=0.2), "timeout of 0.2"),
        (code("np.full(4, np.nan)"), "not all finite"),
        (
            {"command": [sys.executable, "-c", "exit('no such ' + 'luck')"]},
            "status 1: no such luck",
        ),
        (
            {"command": [sys.executable, "-c", "import time; time.sleep(60)"], "timeout": 0.2},
            "timeout",
        ),
    ],
)
def test_a_crash_costs_one_fit_and_keeps_its_message(fit, entry, message):
    row, _, _, error = fit(entry)
    assert row["status"] == "failed" and message in row["error"]
    assert not isinstance(error, ContractError)
    assert fit({"function": "mine.py:by_hand"}).row["status"] == "ok"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (code("np.ones(3)"), "must give 4 numbers"),
        (code("np.ones((4, 50))"), "one row a draw"),
        (code("np.ones(4), np.ones(4)"), "20 or more draws"),
        (code("None"), "must be numbers"),
        (code("(1.0, np.ones(3))"), "must be numbers"),
        (code("{'predictions': y}"), "15 predictions for 10 rows"),
        (code("{'slopes': y}"), "It gave slopes"),
        ({"function": "mine.py:by_hand", "options": {"k": 1}}, "unexpected keyword argument 'k'"),
        ({"command": [sys.executable, "-c", "pass"]}, "wrote neither"),
    ],
)
def test_a_wrong_answer_is_told_from_a_crash(fit, entry, message):
    error = fit(entry).error
    assert isinstance(error, ContractError) and message in str(error)


def test_a_fault_of_the_machine_in_own_code_is_no_result(fit):
    with pytest.raises(OSError, match="absent_library"):
        fit(code("__import__('absent_library')"))


@pytest.mark.parametrize(
    "entry",
    [
        code("rng.normal(size=4)"),
        code("np.random.normal(size=(50, 4))"),
        {"estimator": "sklearn.ensemble:ExtraTreesRegressor", "options": {"n_estimators": 3}},
    ],
)
def test_random_methods_are_seeded(fit, entry):
    first, _, again = (fit(entry, replicate).row["pmse"] for replicate in (1, 2, 1))
    assert first == again and np.isfinite(first)


def test_own_code_is_told_the_link(tmp_path):
    (tmp_path / "a.py").write_text("def f(x, y, rng, link): return [link == 'probit', 0]")
    (tmp_path / "b.sh").write_text(
        "grep -q probit $1/settings.csv && printf 'b\\n1\\n0' > $1/coefficients.csv"
    )
    methods = [{"name": "a", "function": "a.py:f"}, {"name": "b", "command": ["sh", "b.sh"]}]
    condition = {"beta": [1], "n_train": 9, "n_test": 9, "family": "binomial", "link": "probit"}
    config, files = resolved(small_study(methods=methods, conditions={"c": condition}), tmp_path)
    assert [fit_of(config, m, home=files.home).fit.coefficients[0] for m in (0, 1)] == [1, 1]
    end_worker()

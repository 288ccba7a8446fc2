"""What a user's method can ask for and give back."""

import sys

import numpy as np
import pytest
from helpers import fit_of, resolved, small_study

from priorbench.assess import estimands
from priorbench.core.errors import ContractError, InputError
from priorbench.study.config.methods import describe
from priorbench.study.simulation.design.choices import pairings
from priorbench.study.simulation.fitting.measuring import measured
from priorbench.study.simulation.fitting.plan import measuring

CODE = """
import warnings
import numpy as np

def tuned(x, y, rng, x_val, y_val):
    return {"coefficients": np.zeros(4), "extras": {"rows": len(x_val), "first": y_val[0]}}

def oracle(x, y, rng, beta, sigma):
    return {"coefficients": [0, *beta], "extras": {"noise": sigma}}

def setting(x, y, rng, beta=0.5, sigma=None):
    return [0, beta, sigma, 0]

def ends(x, y, rng):
    names = ["x3", "x2", "x1", "Intercept"]
    return {
        "coefficients": [0, 3, 1, 0],
        "lower": dict(zip(names, [-1, 0.5, 2, -9])),
        "upper": [9, 4, 1.5, 1.5],
    }

def band(x, y, rng, x_test):
    zeros = np.zeros(len(x_test))
    return {"predictions": zeros, "lower": zeros, "upper": zeros + np.inf}

def draws(x, y, rng):
    shared = rng.standard_normal((4000, 1))
    return [0, 3, 0, 1] + shared + 0.1 * rng.standard_normal((4000, 4))

class ConvergenceWarning(UserWarning): ...

def noisy(x, y, rng):
    for _ in range(3):
        warnings.warn("too few steps", ConvergenceWarning)
    np.log(np.zeros(1))
    return np.zeros(4)

def gives(x, y, rng, **parts):
    return {"coefficients": np.zeros(4)} | parts
"""
COMMAND = """
import shutil, sys
folder = sys.argv[1]
truth = open(f"{folder}/truth.csv").read().split()[1].rpartition(",")[0]
rows = len(open(f"{folder}/validation.csv").readlines()) - 1
for name in ("coefficients", "lower", "upper"):
    open(f"{folder}/{name}.csv", "w").write(f"Intercept,x1,x2,x3\\n0,{truth}\\n")
open(f"{folder}/extras.csv", "w").write(f"rows\\n{rows}\\n")
print("Warning message:\\nIn glm(y) :\\n  did not settle", file=sys.stderr)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(CODE)
    (tmp_path / "program.py").write_text(COMMAND)
    kept = []

    def run(name, entry=(), condition=(), replicate=1, **simulation):
        method = {"name": name, **(dict(entry) or {"function": f"mine.py:{name}"})}
        config = small_study(methods=[method, "ridge"], **simulation)
        config["simulation"]["conditions"]["a"] |= dict(condition)
        config, files = resolved(config, tmp_path)
        kept.append(files)
        row, data, _, error = fit_of(config, replicate=replicate, home=files.home)
        return config, measured(row, lambda _: data, measuring(config)), data, error

    return run


def extras_of(row):
    return {extra["name"]: extra["value"] for extra in row["extras"]}


def test_validation_rows_are_new_and_change_no_others(run):
    _, row, data, _ = run("tuned", condition={"n_val": 7})
    assert extras_of(row) == {"rows": 7, "first": data.y_val[0]}
    assert not np.isin(data.x_val, np.vstack([data.x, data.x_test])).any()
    config, _, without, _ = run("tuned")
    assert without.fingerprint == data.fingerprint
    assert "n_val" in pairings(config)[0].reason


def test_an_oracle_gets_the_truth_and_is_labelled(run):
    config, row, *_ = run("oracle", condition={"sigma": 2})
    assert row["excess_risk"] == 0 and extras_of(row) == {"noise": 2}
    assert describe(config["simulation"]["methods"][0])["label"] == "oracle (oracle)"


def test_settings_that_are_named_like_the_truth_stay_the_users(run):
    config, row, *_ = run("setting", {"function": "mine.py:setting", "options": {"sigma": 4}})
    assert list(row["estimand_estimate"]) == [0.5, 4, 0]
    assert "oracle" not in config["simulation"]["methods"][0]


def test_own_intervals_are_measured(run):
    contrasts = {"minus": {"x1": -2}, "sum": {"x1": 1, "x2": 1}}
    _, row, *_ = run("ends", contrasts=contrasts)
    assert row["coverage"] == pytest.approx(2 / 3) and row["width"] == pytest.approx(5.5 / 3)
    assert estimands.names_of(["x1", "x2", "x3"], contrasts, [])[3:] == ["minus", "sum"]
    np.testing.assert_array_equal(row["estimand_truth"], [3, 0, 1, -6, 3])
    np.testing.assert_array_equal(row["estimand_covered"], [1, 0, 1, 1, np.nan])
    _, row, data, _ = run("band", measures=["prediction_coverage"])
    assert row["prediction_coverage"] == np.mean(data.y_test >= 0)


def test_a_contrast_takes_its_error_from_the_joint_draws(run):
    _, row, *_ = run("draws", contrasts={"gap": {"x1": 1, "x2": -1}})
    wanted = [*[np.hypot(1, 0.1)] * 3, np.hypot(0.1, 0.1)]
    np.testing.assert_allclose(row["estimand_se"], wanted, rtol=4 / np.sqrt(2 * 4000))


@pytest.mark.filterwarnings("default")
def test_warnings_are_counted_in_every_fit_by_kind(run):
    _, row, *_ = run("noisy")
    assert [w["kind"] for w in row["warnings"]] == ["ConvergenceWarning", "RuntimeWarning"]
    assert row["status"] == "unconverged" and row["pmse"] > 0


def test_a_command_can_do_the_same(run):
    entry = {"command": [sys.executable, "program.py"], "oracle": True}
    _, row, *_ = run("program", entry, {"n_val": 6})
    assert (row["excess_risk"], row["coverage"], extras_of(row)) == (0, 1, {"rows": 6})
    assert row["warnings"] == [{"kind": "Warning", "message": "did not settle"}]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"lower": [0, 0, 0, 0]}, "both lower and upper"),
        ({"lower": [0, 0, 0], "upper": [1, 1, 1]}, "must be 4 numbers"),
        ({"extras": {"path": [1, 2]}}, "one number"),
        ({"extra": {"a": 1}}, "Did you mean 'extras'"),
    ],
)
def test_a_wrong_answer_is_explained(run, parts, message):
    *_, error = run("gives", {"function": "mine.py:gives", "options": parts})
    assert isinstance(error, ContractError) and message in str(error)


def test_a_contrast_of_slopes_that_are_not_there_is_refused(run):
    with pytest.raises(InputError, match=r"contrasts\.far: no condition"):
        run("ends", contrasts={"far": {"x4": 1}})


def test_zero_slopes_have_a_slope_risk_of_one_whatever_the_intercept(run):
    options = {"coefficients": [50, 0, 0, 0]}
    _, row, *_ = run(
        "gives", {"function": "mine.py:gives", "options": options}, measures=["slope_risk"]
    )
    assert row["slope_risk"] == 1

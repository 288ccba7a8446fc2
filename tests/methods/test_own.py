"""Functions, estimators and commands of a user's own."""

import shutil
import sys

import numpy as np
import pytest
from helpers import ROOT, fit_of, resolved, small_study

from priorbench.core.errors import ContractError, OwnCodeError, is_machine_fault
from priorbench.user_code.process import end_processes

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

def named(x, y, rng, names):
    import pandas as pd
    ours = ["Intercept", *(f"x{j + 1}" for j in range(x.shape[1]))]
    return pd.Series(by_hand(x, y, rng), ours).sort_index(ascending=False).rename(names)

def scaled_lasso():
    from sklearn.linear_model import Lasso
    return make_pipeline(StandardScaler(), Lasso(0.5))

def scaled_logistic():
    from sklearn.linear_model import LogisticRegression
    return make_pipeline(StandardScaler(), LogisticRegression(C=1e12, tol=1e-12))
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
    end_processes()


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
        (code("{'slopes': y}"), "Unknown key 'slopes'"),
        ({"function": "mine.py:by_hand", "options": {"k": 1}}, "unexpected keyword argument 'k'"),
        ({"command": [sys.executable, "-c", "pass"]}, "wrote neither"),
    ],
)
def test_a_wrong_answer_is_told_from_a_crash(fit, entry, message):
    error = fit(entry).error
    assert isinstance(error, ContractError) and message in str(error)


def test_a_fault_of_the_machine_in_own_code_is_no_result(fit):
    with pytest.raises(OwnCodeError, match="absent_library") as raised:
        fit(code("__import__('absent_library')"))
    assert is_machine_fault(raised.value)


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
    end_processes()


TWELVE = {"beta": [*range(1, 7), *[0] * 6], "sigma": 1, "n_train": 60, "n_test": 20}


def fits_of(folder, methods, condition=TWELVE, replicates=(1,)):
    """For each method, its outcome in each replicate."""
    (folder / "mine.py").write_text(PARTS)
    methods = [{"name": f"m{number}"} | entry for number, entry in enumerate(methods)]
    config, files = resolved(small_study(methods=methods, conditions={"c": condition}), folder)
    try:
        return [
            [fit_of(config, method, replicate, home=files.home) for replicate in replicates]
            for method in range(len(methods))
        ]
    finally:
        end_processes()


BY_NAME = """
import sys, numpy as np, pandas as pd
train = pd.read_csv(f"{sys.argv[-1]}/train.csv")
x = train.drop(columns="y").sort_index(axis=1).assign(const=1)
found = pd.Series(np.linalg.lstsq(x, train["y"])[0], x.columns)
table = found.to_frame().T if sys.argv[1] == "row" else found.to_frame("estimate")
table.to_csv(f"{sys.argv[-1]}/coefficients.csv", index=sys.argv[1] != "row")
"""


@pytest.mark.parametrize(
    "entry",
    [
        {"function": "mine.py:named", "options": {"names": {}}},
        {"function": "mine.py:named", "options": {"names": {"Intercept": "(Intercept)"}}},
        {"command": [sys.executable, "by_name.py", "row"]},
        {"command": [sys.executable, "by_name.py", "column"]},
    ],
)
def test_named_coefficients_are_read_by_name(tmp_path, entry):
    (tmp_path / "by_name.py").write_text(BY_NAME)
    (ours,), (theirs,) = fits_of(tmp_path, [{"prior": "least_squares"}, entry])
    assert theirs.fit.coefficients == pytest.approx(ours.fit.coefficients, abs=1e-9)


def test_an_unknown_name_is_refused(tmp_path):
    entry = {"function": "mine.py:named", "options": {"names": {"x3": "age"}}}
    ((outcome,),) = fits_of(tmp_path, [entry])
    assert isinstance(outcome.error, ContractError) and "'age'" in str(outcome.error)


def test_a_pipelines_zeros_stay_zeros(tmp_path):
    from sklearn.linear_model import Lasso

    (outcomes,) = fits_of(
        tmp_path, [{"estimator": "mine.py:scaled_lasso"}], replicates=range(1, 41)
    )
    for _, data, fit, _ in outcomes:
        expected = Lasso(0.5).fit(data.x / data.x.std(axis=0), data.y).coef_ != 0
        assert list(fit.coefficients[1:] != 0) == list(expected)


def test_a_logistic_pipeline_has_its_coefficients(tmp_path):
    import statsmodels.api as sm

    condition = {"beta": [1, -1], "n_train": 80, "n_test": 20, "family": "binomial"}
    (((_, data, fit, _),),) = fits_of(
        tmp_path, [{"estimator": "mine.py:scaled_logistic"}], condition
    )
    expected = sm.Logit(data.y, sm.add_constant(data.x)).fit(disp=0).params
    assert fit.coefficients == pytest.approx(expected, abs=1e-5)


def test_each_method_has_its_own_imports(tmp_path):
    for number in (1, 2):
        (tmp_path / f"v{number}").mkdir()
        (tmp_path / f"v{number}/helper.py").write_text(f"VALUE = {number}")
        code = "import helper\ndef f(x, y, rng): return [helper.VALUE] * 13"
        (tmp_path / f"v{number}/method.py").write_text(code)
    found = fits_of(tmp_path, [{"function": f"v{number}/method.py:f"} for number in (1, 2)])
    assert [outcome.fit.coefficients[0] for (outcome,) in found] == [1, 2]


def test_a_command_that_runs_out_of_memory_gives_no_result(fit):
    said = "exit('Error: cannot allocate vector of size 9 Gb')"
    with pytest.raises(OSError, match="cannot allocate"):
        fit({"command": [sys.executable, "-c", said]})


READS_OPTIONS = """
folder <- tail(commandArgs(TRUE), 1)
source("lib/more.R")
row <- read.csv(file.path(folder, "settings.csv"))
all <- dget(file.path(folder, "settings.R"))
found <- c(isTRUE(row$flag), isTRUE(all$flag), sum(all$sizes), nchar(all$id), more, rep(0, 8))
write.csv(data.frame(b = found), file.path(folder, "coefficients.csv"), row.names = FALSE)
"""


@pytest.mark.parametrize("program", [pytest.param("Rscript", marks=NEEDS_R)])
def test_r_reads_a_logical_a_vector_and_the_file_that_it_sources(tmp_path, program):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/more.R").write_text("more <- 9\n")
    (tmp_path / "fit.R").write_text(READS_OPTIONS)
    options = {"flag": True, "sizes": [1, 2.5], "id": "007"}
    ((outcome,),) = fits_of(tmp_path, [{"command": [program, "fit.R"], "options": options}])
    assert list(outcome.fit.coefficients[:5]) == [1, 1, 3.5, 3, 9]


@pytest.mark.parametrize("script", [pytest.param("glmnet.R", marks=NEEDS_R)])
def test_glmnet_fits_the_negative_binomial(tmp_path, script):
    shutil.copy(ROOT / "examples" / script, tmp_path)
    condition = {"beta": [0.5, 0], "n_train": 300, "n_test": 9, "intercept": 2}
    condition |= {"family": "negative_binomial", "dispersion": 5}
    ((outcome,),) = fits_of(tmp_path, [{"command": ["Rscript", script]}], condition)
    # Each row has an information of about three.
    assert outcome.fit.coefficients == pytest.approx([2, 0.5, 0], abs=4 * 900**-0.5)

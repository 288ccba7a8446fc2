"""`try`, `run_study`, `StudyResults.data` and `replay`, as a method's author uses them."""

import importlib.util
import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, command, edit, slow, small_study, write_config
from typer.testing import CliRunner

import priorbench
from priorbench import InputError
from priorbench.cli.app import app
from priorbench.study.config.python_values import plain
from priorbench.study.develop.attempt import attempt
from priorbench.study.develop.selection import select

PARTS = """
import warnings
import numpy as np

def noisy(x, y, rng, shrink=1.0):
    design = np.column_stack([np.ones(len(y)), x])
    b = shrink * np.linalg.lstsq(design, y)[0] + rng.normal(0, 0.1, 4)
    if y[0] > 0:
        warnings.warn("positive", RuntimeWarning)
    return {"coefficients": b, "lower": b - rng.random(), "upper": b + 0.3}

def helper(first):
    raise ValueError("a negative start")

def brittle(x, y, rng):
    if y[0] < 0:
        helper(y[0])
    return [y.mean(), 0, 0, 0]

def make(rng):
    x = rng.standard_normal((20, 3))
    y = x[:, 0] + rng.standard_normal(20)
    return {"x": x[:12], "y": y[:12], "x_test": x[12:], "y_test": y[12:], "beta": [1, 0, 0]}

def first_y(fit, data):
    return data.y[0]
"""
SIMPLE = small_study()["simulation"]["conditions"]["a"]
CONFIG = small_study(
    replicates=8,
    measures=["pmse", "width", "parts.py:first_y"],
    methods=[
        {"name": "noisy", "function": "parts.py:noisy", "vary": {"shrink": [1.0, 0.5]}},
        {"name": "brittle", "function": "parts.py:brittle"},
    ],
    conditions={
        "grid": SIMPLE | {"vary": {"sigma": [1, 2], "n_train": [15, 20]}},
        "made": {"generator": "parts.py:make"},
    },
) | {"report": {"figures": []}}
CELLS = ["grid[sigma=1,n_train=20]", "grid[sigma=2,n_train=15]"]
FORMATS = ROOT / "tests/formats"


def written(folder, config=CONFIG):
    (folder / "parts.py").write_text(PARTS)
    return write_config(config, folder)


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture
def config(tmp_path):
    return written(tmp_path)


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """From a dict, in a folder that is then the working directory."""
    folder = tmp_path_factory.mktemp("loop")
    written(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        handler = signal.getsignal(signal.SIGINT)
        study = priorbench.run_study(CONFIG | {"seed": np.int64(5)}, cores=1)
        assert (Path.cwd(), signal.getsignal(signal.SIGINT)) == (folder, handler)
    return folder, study


@pytest.mark.parametrize(
    ("methods", "conditions", "count"),
    [([], [], 15), (["noisy[shrink=0.5]"], CELLS, 2), (["noisy"], ["grid"], 8)],
)
def test_try_gives_the_first_replicates_of_a_run(ran, methods, conditions, count):
    folder, study = ran
    fits = attempt(select(str(folder / "study.yaml"), methods, conditions), 5).fits
    keys, measures = ["condition", "method", "replicate"], ["pmse", "width", "first_y"]
    assert len(fits) == 5 * count
    real = fits[keys].merge(study.fits)
    assert list(real["status"]) == list(fits["status"])
    np.testing.assert_allclose(fits[measures], real[measures].astype(float), rtol=1e-9)


def test_try_prints_the_summary_of_a_run_and_writes_nothing(ran, config):
    _, study = ran
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    words = command("try", config, "--method", "noisy", "--condition", "made", "--replicates", 8)
    words[1:1] = ["-X", "importtime"]
    done = subprocess.run(words, capture_output=True, text=True, cwd=config.parent, env=environment)
    assert done.returncode == 0
    assert sorted(file.name for file in config.parent.iterdir()) == ["parts.py", "study.yaml"]
    assert "pandas" in done.stderr
    assert "snakemake" not in done.stderr
    assert "matplotlib" not in done.stderr
    wanted = "condition == 'made' and method == 'noisy[shrink=0.5]'"
    for table, column in ((study.summary, "mean"), (study.differences, "difference")):
        row = table.query(f"{wanted} and measure == 'pmse'").iloc[0]
        assert f"{row[column]:.4g} ({row['se']:.2g})" in done.stdout
    positive = (study.fits.query(wanted)["first_y"] > 0).sum()
    assert f"noisy[shrink=0.5]: RuntimeWarning in {positive} of 8 fits" in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "function"),
    [
        ("b = shrink", "b = 1 / 0 * shrink", "noisy"),
        ("y = x[:, 0]", "y = x[:, 9]", "make"),
        ("return data.y[0]", "return data.z", "first_y"),
        ("import warnings", "import not_installed", "<module>"),
    ],
)
def test_an_error_shows_the_users_frames_alone(config, old, new, function):
    file = config.parent / "parts.py"
    edit(file, old, new)
    line = next(n for n, text in enumerate(file.read_text().splitlines(), 1) if new in text)
    done = invoke("try", config, "--method", "noisy", "--condition", "made", "--replicates", 2)
    assert done.exit_code == 1
    frames = [text.strip() for text in done.stderr.splitlines() if text.startswith("  File")]
    assert frames == [f'File "{file}", line {line}, in {function}']


def test_pdb_stops_in_the_users_frame(config):
    words = command("try", config, "--method", "brittle", "--pdb")
    typed = "p 'first is negative: %s' % (first < 0)\nup\np x.shape\nquit\n"
    done = subprocess.run(words, input=typed, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert f"> {config.parent / 'parts.py'}(13)helper()" in done.stderr
    assert "first is negative: True" in done.stderr
    assert "(15, 3)" in done.stderr
    assert done.stderr.count("Traceback") == 1


def test_code_that_was_not_chosen_is_not_loaded(tmp_path):
    (tmp_path / "broken.py").write_text("raise SystemExit\n")
    section = CONFIG["simulation"]
    config = small_study(
        reference="other",
        methods=[*section["methods"], {"name": "other", "function": "broken.py:fit"}],
        conditions={
            "a": SIMPLE | {"methods": ["other", "noisy"]},
            "b": {"generator": "broken.py:f"},
        },
    )
    path = written(tmp_path, config)
    assert invoke("try", path, "--method", "noisy", "--condition", "a").exit_code == 0
    assert invoke("try", path, "--condition", "a").exit_code == 1


def test_a_big_grid_is_thinned_and_says_so(tmp_path):
    vary = {"sigma": list(range(1, 21)), "n_train": list(range(10, 30))}
    methods = CONFIG["simulation"]["methods"]
    path = written(
        tmp_path, small_study(methods=methods, conditions={"g": SIMPLE | {"vary": vary}})
    )
    said = invoke("try", path, "--method", "noisy[shrink=0.5]", "--replicates", 1).stdout
    assert said.count("Condition g[") == 8
    assert "Cells left out, to be quick: 392." in said


def test_a_mistyped_name_suggests_the_nearest(config):
    assert "Did you mean 'noisy'?" in str(invoke("try", config, "--method", "nosy").exception)
    assert "Did you mean 'made'?" in str(invoke("try", config, "--condition", "mad").exception)


def test_data_are_those_that_the_users_code_saw(ran):
    folder, study = ran
    seen = study.fits.query("method == 'noisy[shrink=0.5]' and replicate == 3")
    for condition, first in zip(seen["condition"], seen["first_y"], strict=True):
        assert study.data(condition, 3).y[0] == pytest.approx(first, rel=1e-9)
    opened = priorbench.load_study(folder / "results/small")
    assert list(opened.data(CELLS[0], 1).beta) == SIMPLE["beta"]
    with pytest.raises(InputError, match="trust=True"):
        opened.data("made", 1)
    with pytest.raises(InputError, match="from 1 to 8"):
        opened.data(CELLS[0], 9)


@pytest.mark.parametrize("name", ["1/study", "2/study", "2/published"])
def test_data_of_earlier_formats(name):
    study = priorbench.load_study(FORMATS / name)
    for row in study.fits.drop_duplicates("condition").itertuples():
        data = study.data(row.condition, row.replicate, trust=True)
        assert data.fingerprint == pytest.approx(row.fingerprint, rel=1e-8)


def test_data_need_only_their_own_table_and_must_be_those_fitted(tmp_path):
    copy = shutil.copytree(FORMATS / "2/published", tmp_path / "copy")
    (copy / "data.csv").rename(tmp_path / "data.csv")
    study = priorbench.load_study(copy)
    assert study.data("a", 1).x.shape == (15, 3)
    with pytest.raises(InputError, match="does not hold"):
        study.data("table", 1)
    assert study.data("table", 1, data=tmp_path).beta is None
    edit(copy / "manifest.json", '"seed": 5', '"seed": 6')
    with pytest.raises(InputError, match="not the one that was fitted"):
        study.data("a", 1)


def test_replay_shows_the_traceback_and_tells_of_a_mended_file(ran):
    folder, study = ran
    failed = study.fits.query("status == 'failed'").iloc[0]
    words = ["replay", folder / "results/small", "--method", "brittle"]
    words += ["--condition", failed["condition"], "--replicate", failed["replicate"]]
    said = invoke(*words, "--trust").stdout
    assert f'File "{folder}/results/small/own/parts.py", line 13, in helper' in said
    assert "Changed since" not in said
    try:
        edit(folder / "parts.py", "helper(y[0])", "pass")
        kept = invoke(*words, "--trust").stdout
        today = invoke(*words, "--config", folder / "study.yaml").stdout
    finally:
        written(folder)
    assert "failed again" in kept
    assert f"NOT used here: '{folder / 'parts.py'}'" in kept
    assert "failed then, ok now" in today
    assert "Code: today's" in today


def test_python_values_become_those_of_a_file(config, monkeypatch):
    spec = importlib.util.spec_from_file_location("parts", config.parent / "parts.py")
    parts = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "parts", parts)
    spec.loader.exec_module(parts)
    condition = {"beta": np.array([3.0, 0, 1]), "sigma": np.float32(1), "n_train": np.int8(15)}
    given = small_study(
        methods=(parts.noisy, {"name": "b", "function": parts.brittle}),
        conditions={"a": condition | {"n_test": 10, "vary": {"intercept": range(2)}}},
    )
    found = plain(given | {"files": [Path("parts.py")]})
    fits = attempt(select(str(write_config(found, config.parent)), [], []), 1).fits
    assert list(fits["method"]) == ["noisy", "b"] * 2


def test_what_a_job_could_not_load_is_refused():
    cell = {"__name__": "a_notebook"}
    exec("def mine(x, y, rng): ...", cell)
    for function in (cell["mine"], lambda x, y, rng: 0):
        with pytest.raises(InputError, match="%%writefile"):
            priorbench.run_study(small_study(methods=[function]))
    with pytest.raises(InputError, match=r"simulation.conditions.a.data: .* not a DataFrame"):
        priorbench.run_study(small_study(conditions={"a": {"data": pd.DataFrame()}}))


def test_a_script_that_would_start_itself_again_is_told_why(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import priorbench\ndef mine(x, y, rng): ...\n"
        f"config = {small_study()}\nconfig['simulation']['methods'] = [mine]\n"
        "priorbench.run_study(config)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    error = done.stderr.partition("priorbench.core.errors.InputError: ")[2]
    assert "if __name__ == '__main__'" in error


@pytest.mark.parametrize("stop", [signal.SIGINT, *slow(signal.SIGTERM)])
@pytest.mark.slow
def test_an_interrupted_call_stops_its_jobs_and_resumes(stop, tmp_path):
    (tmp_path / "waits.py").write_text(
        "import os, time\n"
        "def waits(x, y, rng, calls=[]):\n"
        "    calls.append(1)\n"
        f"    if len(calls) > 1 and not os.path.exists({str(tmp_path / 'go')!r}):\n"
        f"        os.mkdir({str(tmp_path / 'waiting')!r})\n"
        "        time.sleep(600)\n"
        "    return [y.mean(), 0, 0, 0]\n"
    )
    config = small_study(methods=[{"name": "waits", "function": "waits.py:waits"}])
    path = write_config(config | {"report": {"figures": []}}, tmp_path)
    code = (
        "import priorbench, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "priorbench.run_study('study.yaml', 'out', 1)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, stderr=subprocess.PIPE
    ) as run:
        while run.poll() is None and not (tmp_path / "waiting").exists():
            time.sleep(0.1)
        run.send_signal(stop)
        assert b"Finished work is kept" in run.communicate(timeout=120)[1] and run.returncode
    # A run that went on would still hold the folder's lock.
    (tmp_path / "go").touch()
    cli("run", path, "--out", tmp_path / "out")
    assert list(priorbench.load_study(tmp_path / "out").fits["status"]) == ["ok"] * 4


@pytest.mark.slow
def test_the_example_reaches_its_precision_and_t_intervals_cover(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coverage = runpy.run_path(str(ROOT / "examples/develop_a_method.py"))["coverage"]
    assert coverage["replicates"] > 100
    assert coverage["se"] <= 0.005
    assert abs(coverage["mean"] - 0.95) < 3 * coverage["se"]

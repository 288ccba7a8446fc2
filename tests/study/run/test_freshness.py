"""What a user's code really loads and opens decides what is refitted, kept and published."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, contents, fits_computed, run_study, small_study

import priorbench

# Each method's intercept is a number from somewhere, which a measure reports.
SOURCES = {
    "installed": "from library import VALUE",
    "upgraded": "import importlib.metadata as m, versioned; VALUE = int(m.version('versioned'))",
    "on_path": "import sys; sys.path.append('{root}/elsewhere'); from far import VALUE",
    "absolute": "VALUE = int(open('{root}/elsewhere/value.txt').read())",
    "for_effect": "import builtins, effect; VALUE = builtins.EFFECT",
    "late": "import pandas; VALUE = pandas.read_csv('la' + 'te.csv')['v'][0]",
    "untouched": "VALUE = 1",
}
EDITED = {
    "site/library/__init__.py": "VALUE = {}",
    "site/versioned-0.dist-info/METADATA": "Name: versioned\nVersion: {}",
    "elsewhere/far.py": "VALUE = {}",
    "elsewhere/value.txt": "{}",
    "elsewhere/program": "#!/bin/sh\nprintf 'b\\n{}\\n0\\n0\\n0' > $1/coefficients.csv",
    "study/effect.py": "import builtins; builtins.EFFECT = {}",
    "study/late.csv": "v\n{}",
    "study/lib/sourced.py": "VALUE = {}",
    "site/of_measure.py": "SHIFT = {}",
}
SCRIPT = """
import sys
from lib.sourced import VALUE
open(f"{sys.argv[-1]}/coefficients.csv", "w").write(f"b\\n{VALUE}\\n0\\n0\\n0")
"""
MEASURES = """
def value(fit, data): return fit.intercept
def shift(fit, data):
    from of_measure import SHIFT
    return SHIFT
"""


def set_all_to(value, root):
    for name, text in EDITED.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.format(value))
    (root / "elsewhere/program").chmod(0o755)


@pytest.mark.slow
def test_an_edit_to_anything_that_a_fit_used_refits_it_and_no_other(tmp_path):
    set_all_to(1, tmp_path)
    study = tmp_path / "study"
    (tmp_path / "site/versioned.py").touch()
    (study / "measures.py").write_text(MEASURES)
    (study / "script.py").write_text(SCRIPT)
    (study / "unused.csv").write_text("v\n1")
    for name, line in SOURCES.items():
        code = f"def f(x, y, rng):\n    {line}  # unused.csv\n    return [VALUE, 0, 0, 0]"
        (study / f"{name}.py").write_text(code.format(root=tmp_path))
    methods = [{"name": name, "function": f"{name}.py:f"} for name in SOURCES]
    methods.append({"name": "program", "command": [str(tmp_path / "elsewhere/program")]})
    methods.append({"name": "script", "command": [sys.executable, "script.py"]})
    config = small_study(methods=methods, replicates=2)
    config["simulation"]["measures"] = ["measures.py:value", "measures.py:shift"]
    config["report"] = {"figures": []}
    env = {"PYTHONPATH": ":".join([str(tmp_path / "site"), *sys.path])}
    run_study(config, study, env=env)
    assert "Still to do: 0" in run_study(config, study, "--dry-run", env=env)[1]

    set_all_to(2, tmp_path)
    config["simulation"]["replicates"] = 3
    assert "Reused: 2." in run_study(config, study, "--dry-run", env=env)[1]
    assert "Reused: 2." in run_study(config, study, env=env)[1]
    fits = priorbench.load_study(study / "out").fits
    assert list(fits["value"]) == [1 if name == "untouched" else 2 for name in fits["method"]]
    assert set(fits["shift"]) == {2}

    manifest = json.loads((study / "out/manifest.json").read_text("utf-8"))
    assert manifest["used"]["packages"]["versioned"]["version"] == "2"
    assert manifest["used"]["packages"]["pandas"]["version"] == pd.__version__
    assert str(tmp_path) not in str(manifest["used"])
    kept = manifest["config"]["own"]["files"]
    assert {"effect.py", "late.csv", "lib/sourced.py"} <= set(kept) and "unused.csv" not in kept
    assert (study / "out/own/late.csv").read_text() == "v\n2"
    cli("verify", study / "out", "--recompute", 27, "--trust", env=env)


def test_a_published_copy_holds_no_cell_of_the_data_unless_asked(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30, 3)).round(7), columns=["y", "a", "b"])
    table["name"] = [f"Patient-{number}-Z" for number in range(30)]
    study, public = tmp_path / "study", tmp_path / "public"
    study.mkdir()
    table.to_csv(study / "people.csv", index=False)
    condition = {"data": {"path": "people.csv", "response": "y", "drop": ["name"]}}
    run_study(small_study(methods=["least_squares"], conditions={"t": condition}), study)
    manifest = json.loads((study / "out/manifest.json").read_text("utf-8"))
    manifest["source"]["dirty"] = False
    (study / "out/manifest.json").write_text(json.dumps(manifest))

    def cells_found():
        everything = b"".join(file.read_bytes() for file in public.rglob("*") if file.is_file())
        return sum(str(cell).encode() in everything for cell in table.to_numpy().ravel())

    said = cli("publish", study / "out", public, "--with-data").stdout
    assert "Copied your file people.csv" in said and cells_found() == table.size
    said = cli("publish", study / "out", public).stdout
    assert "Left out, but for its checksum: people.csv" in said and cells_found() == 0
    cli("verify", public)
    assert "--data" in cli("verify", public, "--recompute", 4, code=2).stderr
    assert "in 4 of 4" in cli("verify", public, "--recompute", 4, "--data", study).stdout
    table[1:].to_csv(tmp_path / "study/people.csv", index=False)
    shutil.rmtree(study / "out")
    said = cli("verify", public, "--recompute", 4, "--data", study, code=2).stderr
    assert "not as the study had it" in said


@pytest.mark.parametrize("name", ["study", "published"])
def test_a_study_of_format_2_opens_and_recomputes(name):
    folder = ROOT / "tests/formats/2" / name
    assert len(priorbench.load_study(folder).fits) == 36
    assert "Verified." in cli("verify", folder, "--recompute", 36, "--trust").stdout


@pytest.mark.parametrize(("name", "fits"), [("study", 12), ("published", 36)])
def test_a_study_of_format_3_opens_and_recomputes(name, fits):
    folder = ROOT / "tests/formats/3" / name
    assert len(priorbench.load_study(folder).fits) == fits
    assert "Verified." in cli("verify", folder, "--recompute", 12, "--trust").stdout


@pytest.mark.slow
def test_a_folder_of_format_3_is_run_again_on_the_same_data(tmp_path):
    old = ROOT / "tests/formats/3"
    shutil.copytree(old / "study", tmp_path / "out")
    cli("run", old / "study.yaml", "--out", tmp_path / "out")
    before, after = (priorbench.load_study(one).fits for one in (old / "study", tmp_path / "out"))
    assert after["pmse"].to_numpy() == pytest.approx(before["pmse"].to_numpy())
    assert "Verified." in cli("verify", tmp_path / "out").stdout


def test_a_folder_of_format_2_grows_on_its_data_sets_and_keeps_its_tables(tmp_path):
    old = ROOT / "tests/formats/2"
    shutil.copytree(old / "study", tmp_path / "out")
    for name in ("study.yaml", "parts.py", "shrink.py", "data.csv"):
        shutil.copy(old / name, tmp_path)
    more = ("--config", "simulation={replicates: 7}")
    done = cli("run", tmp_path / "study.yaml", "--out", tmp_path / "out", "tables/fits.csv", *more)
    assert "An earlier release made this folder" in done.stderr.splitlines()[0]
    kept = tmp_path / "out/set-aside/1"
    assert contents(kept, "tables/*") == contents(old / "study", "tables/*")
    before, after = priorbench.load_study(kept).fits, pd.read_csv(tmp_path / "out/tables/fits.csv")
    both = before.merge(after, on=["condition", "method", "replicate"])
    assert len(both) == 36 and both["fingerprint_x"].equals(both["fingerprint_y"])


HIDDEN = {
    "mapped": "import numpy; VALUE = numpy.memmap('mapped.bin', dtype='u1')[0] - 48",
    "cached": "import platformdirs as p; VALUE = int(open(p.user_cache_path('mine/v')).read())",
    "child": "import subprocess; VALUE = int(subprocess.check_output(['cat', 'child.txt']))",
    "sought": "import os; VALUE = 1 + os.path.exists('flag')",
    "listed": "import glob; VALUE = 1 + len(glob.glob('*.extra'))",
    "optional": "try:\n    from plugin import VALUE\nexcept ImportError:\n    VALUE = 1",
    "scripted": "import subprocess; VALUE = int(subprocess.check_output(['sh', 'outer.sh']))",
    "untouched": "VALUE = 1",
}


@pytest.mark.slow
def test_what_a_fit_maps_looks_for_or_hands_to_a_child_counts_too(tmp_path, monkeypatch):
    study = tmp_path / "study"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    files = ["study/mapped.bin", "cache/mine/v", "study/child.txt", "study/inner.txt"]
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("1")
    (study / "outer.sh").write_text("cat inner.txt")
    (study / "measures.py").write_text(MEASURES)
    for name, line in HIDDEN.items():
        (study / f"{name}.py").write_text(f"{line}\ndef fit(x, y, rng): return [VALUE, 0, 0, 0]")
    methods = [{"name": name, "function": f"{name}.py:fit"} for name in HIDDEN]
    measures = ["pmse", "measures.py:value"]
    config = small_study(replicates=2, methods=methods, measures=measures)

    def run():
        run_study(config, study)
        return priorbench.load_study(study / "out").fits.groupby("method")["value"].mean()

    assert (run() == 1).all() and fits_computed(study) == 2 * len(HIDDEN)
    # What a script opens cannot be seen, so it alone is fitted again.
    assert (run() == 1).all() and fits_computed(study) == 2
    for name in [*files, "study/flag", "study/one.extra"]:
        (tmp_path / name).write_text("2")
    (study / "plugin.py").write_text("VALUE = 2")
    assert run().to_dict() == dict.fromkeys(HIDDEN, 2) | {"untouched": 1}
    assert fits_computed(study) == 2 * (len(HIDDEN) - 1)
    assert {"mapped.bin", "child.txt"} <= {file.name for file in (study / "out/own").iterdir()}

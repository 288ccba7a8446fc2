"""What the tests share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from forked import run_forked

from priorbench.files.digests import file_digest
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import methods_of
from priorbench.study.simulation.fitting.plan import fit_spec
from priorbench.study.simulation.fitting.replicate import fit_replicate

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
DATASETS = ROOT / "workflow" / "studies" / "data"
PUBLISHED = ("paper", "noise", "sparsity", "real", "effects")
PRIORS = (
    *("ridge", "student_t", "lasso", "elastic_net", "group_lasso"),
    *("hyperlasso", "horseshoe", "regularized_horseshoe", "spike_slab"),
)
FURTHER_PRIORS = ("horseshoe_plus", "r2d2", "dirichlet_laplace")


def slow(*values):
    """Cases of a parametrised test that are left to .ci/full."""
    each = (value if isinstance(value, tuple) else (value,) for value in values)
    return [pytest.param(*case, marks=pytest.mark.slow) for case in each]


def reference_table(name):
    folder = DATASETS if (DATASETS / f"{name}.csv").exists() else REFERENCE
    return pd.read_csv(folder / f"{name}.csv")


def command(*arguments):
    return [sys.executable, "-m", "priorbench", *map(str, arguments)]


def cli(*arguments, code=0, env=None, cwd=None):
    """With an `env`, even an empty one, it has a new interpreter."""
    if env is None:
        done = run_forked("priorbench", [*map(str, arguments)], cwd)
    else:
        done = subprocess.run(
            command(*arguments), capture_output=True, text=True, env=os.environ | env, cwd=cwd
        )
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def simulated(n, beta, sigma=1.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, len(beta)))
    return x, x @ np.array(beta, float) + sigma * rng.standard_normal(n)


def small_study(**simulation):
    condition = {"beta": [3, 0, 1], "sigma": 1, "n_train": 15, "n_test": 10}
    defaults = {"replicates": 4, "methods": ["ridge", "lasso"], "conditions": {"a": condition}}
    return {"name": "small", "seed": 5, "simulation": defaults | simulation}


def fit_of(config, method=0, replicate=1, cell=0, home=Path()):
    """One fit of a resolved config, in this process."""
    spec = fit_spec(config, cells_of(config)[cell], methods_of(config)[method])
    return fit_replicate(spec, replicate, home)


def resolved(config, folder):
    """The config, and the user's files, whose `home` lasts as long as they are kept."""
    files = OwnFiles(folder)
    return resolve_config(config, files), files


def fits_computed(folder):
    """By the study in `folder`/out, since this was last called. Each has a line with its time."""
    files = list(folder.glob("out/logs/timings/*.csv"))
    total = sum(len(file.read_text().splitlines()) for file in files)
    for file in files:
        file.unlink()
    return total


def write_config(config, folder):
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    return path


def editable_copy(folder):
    """A copy of the project to edit, and the environment that runs it."""
    for name in ("src", "scripts", "workflow"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml", "environment.yml", "requirements.lock"):
        shutil.copy(ROOT / name, folder)
    return {"PYTHONPATH": str(folder / "src")}


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def fragile_method(folder):
    """A method that a fault of the machine strikes while the file `folder`/fail exists. Its first
    fit in a process is spared, so that it passes the trial before the run."""
    (folder / "fragile.py").write_text(
        "import os\nFIRST = {}\n"
        "def fragile(x, y, rng):\n"
        f"    if os.path.exists({str(folder / 'fail')!r}) and y[0] != FIRST.setdefault(0, y[0]):\n"
        "        raise OSError(5, 'lost node')\n"
        "    return [y.mean(), 0, 0, 0]\n"
    )
    return {"name": "fragile", "function": "fragile.py:fragile"}


def run_study(config, folder, *options, **keywords):
    """Run a config in `folder`/out. Returns the rules that wrote something, and what it said."""

    def records():
        return {file: file.stat().st_mtime_ns for file in folder.glob("out/provenance/**/*.json")}

    folder.mkdir(exist_ok=True)
    before = records()
    done = cli("run", write_config(config, folder), "--out", folder / "out", *options, **keywords)
    written = [file for file, time in records().items() if time != before.get(file)]
    return {json.loads(file.read_bytes())["rule"] for file in written}, done.stdout + done.stderr


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def mend_checksum(folder, file):
    """As a forger would."""
    edit_manifest(folder, lambda m: m["outputs"][file].update(sha256=file_digest(folder / file)))


def contents(folder, *patterns):
    files = sorted(path for pattern in patterns for path in folder.glob(pattern))
    assert files
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def followed_up(n, seed=0, rounded=False):
    """The hazard is exp(0.8 x − 0.5 arm)/10, and about a third of the times are censored."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"x": rng.normal(size=n), "z": rng.normal(size=n), "arm": np.arange(n) % 2}
    )
    times, ends = (
        rng.exponential(10 * np.exp(0.5 * table["arm"] - 0.8 * table["x"])),
        rng.uniform(0, 45, n),
    )
    seen = np.minimum(times, ends)
    return table.assign(time=np.ceil(seen) if rounded else seen, event=(times <= ends).astype(int))

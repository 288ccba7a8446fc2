"""What the tests share."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from priorbench.study.config.own_files import OwnFiles
from priorbench.study.config.resolve import resolve_config
from priorbench.study.stages.simulation.cells import cells_of
from priorbench.study.stages.simulation.choices import methods_of
from priorbench.study.stages.simulation.compute import fit_replicate
from priorbench.study.stages.simulation.plan import fit_spec

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
DATASETS = ROOT / "src" / "priorbench" / "study" / "datasets"
PUBLISHED = ("paper", "noise", "real")
PRIORS = (
    *("ridge", "student_t", "lasso", "elastic_net", "group_lasso"),
    *("hyperlasso", "horseshoe", "regularized_horseshoe", "spike_slab"),
)
FURTHER_PRIORS = ("horseshoe_plus", "r2d2", "dirichlet_laplace")


def reference_table(name):
    folder = DATASETS if (DATASETS / f"{name}.csv").exists() else REFERENCE
    return pd.read_csv(folder / f"{name}.csv")


def command(*arguments):
    return [sys.executable, "-m", "priorbench", *map(str, arguments)]


def cli(*arguments, code=0, env=None, cwd=None):
    environment = os.environ | (env or {})
    done = subprocess.run(
        command(*arguments), capture_output=True, text=True, env=environment, cwd=cwd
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
    """By the study in `folder`/out, since this was last called."""
    logs = list(folder.glob("out/logs/packs/*.log"))
    total = sum(int(n) for log in logs for n in re.findall(r"computed: (\d+)", log.read_text()))
    for log in logs:
        log.unlink()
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


def fail_blocks(copy, when):
    """In an editable copy, a fault of the machine strikes the blocks whose `path` meets this."""
    line = "    done: dict[int, Row] = {}\n"
    fault = f"    if {when}:\n        raise OSError('lost node')\n"
    edit(copy / "src/priorbench/study/stages/simulation/blocks.py", line, fault + line)


def run_study(config, folder, *options, **keywords):
    """Run a config in `folder`/out; returns the rules of its finished jobs, and what it said."""
    folder.mkdir(exist_ok=True)
    done = cli("run", write_config(config, folder), "--out", folder / "out", *options, **keywords)
    said = done.stdout + done.stderr
    log = "".join(Path(path).read_text() for path in re.findall(r"The full log is (.*)", said))
    return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", log)), said


def contents(folder, *patterns):
    files = sorted(path for pattern in patterns for path in folder.glob(pattern))
    assert files
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}

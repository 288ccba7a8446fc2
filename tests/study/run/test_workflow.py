"""The workflow under plain Snakemake, and inside someone else's."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest
from forked import run_forked
from helpers import ROOT, cli, edit, small_study, write_config

import priorbench


def snakemake(*words, cwd, code=0):
    done = run_forked("snakemake", ["--cores", "2", *map(str, words)], cwd)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def visible_files(folder):
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {str(file) for file in files if ".snakemake" not in file.parts}


def test_the_example_imports_the_study_as_a_module(tmp_path):
    shutil.copytree(ROOT / "examples/module", tmp_path, dirs_exist_ok=True)
    snakemake("--dry-run", cwd=tmp_path)
    assert visible_files(tmp_path) == {"Snakefile", "notes.txt"}
    snakemake(cwd=tmp_path)
    summary = (tmp_path / "results/inside/tables/summary.csv").read_text()
    joined = (tmp_path / "notes_and_errors.txt").read_text()
    assert joined == (tmp_path / "notes.txt").read_text() + summary
    assert len(pd.read_csv(tmp_path / "results/inside/tables/fits.csv")) == 20
    outside = {name for name in visible_files(tmp_path) if not name.startswith("results/inside/")}
    assert outside == {"Snakefile", "notes.txt", "notes_and_errors.txt"}


@pytest.mark.slow
def test_a_module_under_a_prefix_refits_when_a_file_that_a_fit_opened_changes(tmp_path):
    (tmp_path / "mine.py").write_text("def f(x, y, rng): return [int(open('v').read()), 0, 0, 0]")
    config = small_study(methods=[{"name": "mine", "function": "mine.py:f"}])
    config["report"] = {"figures": []}
    (tmp_path / "Snakefile").write_text(
        f"module study:\n    snakefile: {priorbench.SNAKEFILE!r}\n    config: {config!r}\n"
        "    prefix: 'below'\n\nuse rule * from study\n"
    )
    folder, errors = tmp_path / "below/results/small", []
    for value in ("0", "100"):
        (tmp_path / "v").write_text(value)
        snakemake("all", cwd=tmp_path)
        errors.append(priorbench.load_study(folder).fits["pmse"].mean())
    assert errors[1] > 100 * errors[0]
    assert "Nothing to be done" in snakemake("all", "--dry-run", cwd=tmp_path)
    cli("verify", folder)


def test_plain_snakemake_reads_yaml_as_priorbench_does_and_names_a_bad_key(tmp_path):
    config = write_config(small_study(), tmp_path)
    edit(config, "name: small", "name: 007")
    words = ("--snakefile", priorbench.SNAKEFILE, "--configfile", config)
    snakemake(*words, "--", "inputs.json", cwd=tmp_path)
    assert (tmp_path / "results/007/inputs.json").is_file()
    edit(config, "replicates", "replicas")
    said = snakemake(*words, cwd=tmp_path, code=1)
    assert "Did you mean 'replicates'" in said and "Traceback" not in said


@pytest.mark.parametrize(
    ("script", "file"),
    [
        ("rule_graph.py", "docs/workflow.md"),
        ("write_environment.py", "workflow/envs/priorbench.yaml"),
    ],
)
def test_generated_files_are_current(script, file):
    printed = subprocess.check_output([sys.executable, ROOT / "scripts" / script], text=True)
    assert printed.strip() and printed in (ROOT / file).read_text("utf-8")

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATASETS, ROOT, cli, slow

from priorbench.study.config.resolve import load_config

CRIME = (DATASETS / "uscrime_log.csv", "--response", "y")


def test_fit_prints_the_documented_json():
    found = json.loads(
        cli("fit", *CRIME, "--prior", "student_t", "--option", "nu=3", "--json").stdout
    )
    assert list(found["coefficients"])[:2] == ["Intercept", "M"]
    assert list(found["sigma"]) == ["mean", "sd", "lower", "upper", "mcse", "ess", "rhat"]
    for row in [*list(found["coefficients"].values())[1:], found["sigma"]]:
        assert row["ess"] >= 400 and row["rhat"] <= 1.01
    assert found["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--help"], 0),
        (["fit", *CRIME, "--prior", "horshoe"], 2),
        (["fit", "absent.csv", "--response", "y"], 2),
        (["run", "smok"], 2),
        *slow(
            (["fit", "--help"], 0),
            (["fit"], 2),
            (["fit", CRIME[0]], 2),
            (["fit", *CRIME, "--option", "nu"], 2),
            (["fit", *CRIME, "--level", "95"], 2),
            (["fit", *CRIME, "--family", "poison"], 2),
            (["select", *CRIME, "--search", "fast"], 2),
            (["compare", *CRIME, "--folds", "1"], 2),
            (["predict", "absent", "absent.csv"], 2),
            (["verify", "absent"], 2),
        ),
    ],
)
def test_help_and_argument_errors_import_neither_pymc_nor_numba(arguments, code):
    imports = cli(*arguments, code=code, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert re.search(r"\| +typer$", imports, re.MULTILINE)
    assert not re.search(r"\| +(numba|pymc)$", imports, re.MULTILINE)


def test_init_writes_a_valid_config_and_overwrites_nothing(tmp_path):
    cli("init", cwd=tmp_path)
    assert load_config(tmp_path / "study.yaml")["name"] == "mine"
    assert "already exists" in cli("init", cwd=tmp_path, code=2).stderr


@pytest.mark.slow
def test_the_tutorial_runs_and_says_what_happens(tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        shell = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run([*shell, code], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        printed += done.stdout
    assert "Suggested size" in printed
    assert float(re.search(r"^auc +(\S+)", printed, re.MULTILINE)[1]) > 0.98
    assert "Separation" in (tmp_path / "small/report.html").read_text()


def test_select_takes_the_flags_of_an_outcome():
    damage = (DATASETS / "aircraft_damage.csv", "--response", "damage", "--family", "poisson")
    flags = ("--exposure", "bombload", "--exponentiate", "--json")
    found = json.loads(cli("select", *damage, *flags).stdout)
    assert (found["family"], found["link"]) == ("poisson", "log")
    assert list(found["ratios"]) == ["Intercept", "type", "airexp"]


@pytest.mark.parametrize("command", ["fit", "project", "compare", "select"])
def test_the_data_commands_share_their_flags(command):
    shared = "family link exposure trials weights event keep drop factors drop-missing impute"
    offered = re.findall(r"--([a-z-]+)", cli(command, "--help").stdout)
    assert set(shared.split()) <= set(offered)

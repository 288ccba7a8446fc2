import json
import os
import re
import subprocess

import pytest
from helpers import DATASETS, cli, command, slow

import priorbench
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


def test_select_prints_the_likeliest_variables_first_and_its_prior_last():
    table = (DATASETS / "hald.csv", "--formula", "y ~ x4 + x3 + x2 + x1")
    opening, inclusion, *_, priors = cli("select", *table).stdout.split("\n\n")
    assert opening.endswith("Median-probability model: x1 + x2")
    assert re.findall(r"x\d", inclusion) == ["x1", "x2", "x4", "x3"]
    assert priors.startswith("Prior on slopes")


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


def test_a_result_is_saved_though_the_reader_of_its_output_has_gone(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    words = command(
        "fit", DATASETS / "hald.csv", "--response", "y", "--prior", "flat", "--out", "f"
    )
    subprocess.run(words, stdout=writing, cwd=tmp_path, env=os.environ | {"PYTHONUNBUFFERED": "1"})
    os.close(writing)
    assert len(priorbench.load(tmp_path / "f").summary()) == 6

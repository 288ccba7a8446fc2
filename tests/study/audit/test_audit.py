"""The manifest, verify, replay and publish, on a study with awkward names and failing fits."""

import getpass
import re
import shutil
import socket

import pandas as pd
import pytest
from helpers import ROOT, cli, contents, mend_checksum, run_study, small_study

from priorbench.files.csv_text import read_csv, write_csv
from priorbench.study.audit import checks as audit
from priorbench.study.audit.recompute import recompute
from priorbench.study.audit.trust import needs_trust
from priorbench.study.run.environment import describe_environment
from priorbench.study.run.manifest import read_manifest

AWKWARD = "=<b>价格 $x_{1 & 50%</b> ../'; rm"
CONDITION = small_study()["simulation"]["conditions"]["a"]
CONFIG = small_study(
    methods=["ridge", {"name": AWKWARD, "prior": "lasso"}],
    conditions={AWKWARD: CONDITION, "NA": CONDITION | {"sigma": 1e-14}},
) | {"name": AWKWARD, "report": {"figures": ["pmse"]}}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    run_study(CONFIG, folder)
    return folder / "out"


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


def forge(study, change):
    """Alter the table of fits, and the manifest to match."""
    fits = read_csv(study / audit.FITS)
    write_csv(change(fits[fits["status"] == "ok"]), study / audit.FITS)
    mend_checksum(study, audit.FITS)
    return list(recompute(study, read_manifest(study), 3, seed=1))[:3]


def test_failed_fits_are_recorded_and_the_rest_go_on(original):
    pmse = read_csv(original / "tables/pmse.csv").set_index("condition")
    assert list(pmse.loc["NA", "failed"]) == [4, 4]
    assert list(pmse.loc[AWKWARD, "usable"]) == [4, 4]
    page = " ".join((original / "report.html").read_text("utf-8").split())
    assert "8 failed" in page
    assert "fit the response exactly" in page


def test_names_stay_text(original):
    assert "<b>" not in (original / "report.html").read_text("utf-8")
    assert r"\$x\_\{1 \& 50\%" in (original / "tables/pmse.tex").read_text("utf-8")
    assert f"'{AWKWARD}" in set(pd.read_csv(original / "tables/pmse.csv")["method"])


def test_the_manifest_traces_outputs_and_names_no_machine(original):
    text = (original / "manifest.json").read_text("utf-8")
    for private in (original, ROOT, '"/', f'"{getpass.getuser()}"', f'"{socket.gethostname()}"'):
        assert str(private) not in text
    manifest = read_manifest(original)
    table = manifest["outputs"]["tables/pmse.csv"]
    assert table["rule"] == "summarise_simulation"
    assert {manifest["outputs"][name]["rule"] for name in table["inputs"]} == {"fit_block"}
    assert manifest["environments"][table["environment"]]["packages"]["numba"]


def test_verify_names_changed_and_missing_files(study):
    cli("verify", study)
    (study / "figures/pmse.pdf").unlink()
    (study / "tables/pmse.csv").write_text("better numbers")
    said = cli("verify", study, code=1).stdout
    assert "missing: figures/pmse.pdf" in said
    assert "changed: tables/pmse.csv" in said


@pytest.mark.parametrize(
    ("change", "passed", "said"),
    [
        (lambda f: f, True, "identical (exact test"),
        (lambda f: f.assign(pmse=f.pmse * (1 + 1e-7)), False, "same data, different fit"),
        (lambda f: f.assign(fingerprint=f.fingerprint * 1.001), False, "different data"),
        (lambda f: f.assign(environment="x", pmse=f.pmse + f.pmse_mcse), True, "Monte Carlo test"),
        (
            lambda f: f.assign(environment="x", pmse=f.pmse + 20 * f.pmse_mcse),
            False,
            "different fit",
        ),
    ],
)
def test_recomputing_says_which_test_it_applied(study, change, passed, said):
    findings = forge(study, change)
    assert [finding.passed for finding in findings] == [passed] * 3
    assert all(said in finding.text for finding in findings)


def test_another_numba_target_is_another_environment(monkeypatch):
    usual = describe_environment()["id"]
    assert describe_environment.__wrapped__()["id"] == usual
    monkeypatch.setenv("NUMBA_CPU_NAME", "another")
    assert describe_environment.__wrapped__()["id"] != usual


def test_a_published_copy_verifies_and_replays(study, tmp_path):
    public = tmp_path / "public"
    cli("publish", study, public)
    assert cli("verify", public, "--recompute", 99).stdout.count("identical") == 8
    assert "published copy" in cli("run", "smoke", "--out", public, code=2).stderr

    which = ("--condition", AWKWARD, "--method", "ridge", "--replicate", 2)
    assert "identical" in cli("replay", public, *which, "--out", tmp_path / "seen").stdout
    test, summary = (pd.read_csv(tmp_path / f"seen/{name}.csv") for name in ("test", "summary"))
    errors = test["y"] - summary["mean"][0] - test.iloc[:, 1:].to_numpy() @ summary["mean"][1:-1]
    assert (errors**2).mean() == pytest.approx(read_csv(public / audit.FITS)["pmse"][1])


@pytest.mark.slow
def test_the_pages_commands_rerun_the_study_and_check_it(study, tmp_path):
    page = (study / "report.html").read_text("utf-8")
    said = [
        cli(*line.split(), cwd=study).stdout
        for line in re.findall("(?m)^priorbench (.*?)(?:</.*)?$", page)
    ]
    assert len(said) == 3 and "identical" in said[0]
    assert contents(tmp_path / "again", audit.FITS) == contents(study, audit.FITS)


def test_only_a_prior_that_ships_with_priorbench_needs_no_trust():
    shipped = (ROOT / "workflow/studies/authors_variants.py").read_text("utf-8")
    assert not needs_trust([{"code": shipped}], [{}])
    assert needs_trust([{"code": shipped + "import os\n"}], [{}])
    assert needs_trust([{"code": shipped}], [{"generator": "mine.py:make"}])


def test_snakemakes_own_report_has_the_captions(study, tmp_path):
    study.rename(tmp_path / "out")
    run_study(CONFIG, tmp_path, "--report", tmp_path / "own.html")
    assert "Median PMSE over replicates" in (tmp_path / "own.html").read_text("utf-8")


def test_snakemakes_report_replaces_no_file(tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    assert (
        "already exists"
        in run_study(CONFIG, tmp_path, "--report", tmp_path / "mine.html", code=2)[1]
    )
    assert (tmp_path / "mine.html").read_text() == "mine"


@pytest.mark.slow
def test_two_runs_give_the_same_bytes(original, tmp_path):
    run_study(CONFIG, tmp_path, "--cores", 1)
    patterns = ("tables/*", "figures/*", "report.html", "fits/*/*/*")
    assert contents(tmp_path / "out", *patterns) == contents(original, *patterns)


def test_todays_code_is_judged_against_the_commit_of_a_released_study():
    said = cli("verify", ROOT / "tests/formats/1/study", "--recompute", 12).stdout
    assert "made by commit 29b64f5" in said
    assert said.count("identical (other code)") + said.count("within Monte Carlo error") == 12

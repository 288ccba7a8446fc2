"""Forgeries that `verify` must catch, each with its checksums mended, and `diff`."""

import lzma
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, edit_manifest, mend_checksum, run_study, slow, small_study

from priorbench.files.csv_text import read_csv, write_csv
from priorbench.study.audit import shifts
from priorbench.study.audit.agreement import compare_runs
from priorbench.study.audit.changes import describe_changes
from priorbench.study.audit.checks import config_of
from priorbench.study.audit.other_stages import redo_stages
from priorbench.study.audit.printed_numbers import Values, first_stray, numbers_in, rows_of_latex
from priorbench.study.audit.rebuild import Rebuilder
from priorbench.study.audit.recompute import recompute
from priorbench.study.audit.verification import check_study
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import read_manifest
from priorbench.study.simulation.summaries.derived import DerivedTables

OWN = """
import os
if "MUST_NOT_RUN" in os.environ:
    raise SystemExit("The study's own code ran.")

def mine(x, y, rng):
    if y[0] > 3:
        raise ValueError("too large")
    return {"coefficients": [y.mean(), 1, 0, 0], "extras": {"spread": y.std()}}

def worst(fit, data):
    return abs(fit.predictions - data.y_test).max()
"""
CONFIG = small_study(
    replicates=8,
    measures=["pmse", "r2", "coverage", "model_size", "own.py:worst"],
    methods=["ridge", "lasso", "cv_lasso", {"name": "mine", "function": "own.py:mine"}],
    bootstrap={"replicates": 8, "resamples": 40},
) | {
    "report": {"figures": ["pmse"]},
    "consistency": {"replicates": 3, "sample_sizes": [20, 40]},
    "aircraft": {"ess": 400},
    "claims": {},
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verification")
    (folder / "own.py").write_text(OWN)
    run_study(CONFIG, folder)
    return folder / "out"


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


def forge(study, name, change):
    file = f"tables/{name}.csv"
    if (packed := study / f"{file}.xz").exists():
        (study / file).write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()
        record = read_manifest(study)["outputs"][file]
        del record["compressed_sha256"]
        edit_manifest(study, lambda manifest: manifest["outputs"].pop(f"{file}.xz"))
        edit_manifest(study, lambda manifest: manifest["outputs"].update({file: record}))
    write_csv(change(read_csv(study / file)), study / file)
    mend_checksum(study, file)


def faults(findings):
    return "\n".join(finding.text for finding in findings if not finding.passed)


def faults_of(study):
    return faults(check_study(study, read_manifest(study)))


def redone(study, change):
    """The faults in the first fit of ridge, changed so."""
    forge(study, "fits", lambda fits: change(fits[fits["method"] == "ridge"].head(1)))
    return faults(recompute(study, read_manifest(study), 1, seed=1, trust=True))


def test_a_study_verifies_without_its_own_code_and_says_what_was_checked(original, monkeypatch):
    monkeypatch.setenv("MUST_NOT_RUN", "1")
    last = cli("verify", original).stdout.splitlines()[-1]
    checked, unchecked = last.split("Not checked:")
    assert checked.startswith("Verified.") and "with the verdicts" in checked
    for part in ("the fits themselves", "consistency"):
        assert part in unchecked
    for part in ("LaTeX", "summary", "estimands", "selection", "report.html", "figures"):
        assert part not in unchecked


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("summary", "mean"),
        ("losses", "excess"),
        ("pmse", "lower"),
        ("claims", "estimate"),
        *slow(
            ("summary", "se"),
            ("differences", "difference"),
            ("pmse", "median_pmse"),
            ("paired", "ratio"),
            ("paired_risk", "ratio_upper"),
            ("excess_risk", "median"),
            ("coefficient_error", "se"),
            ("guide", "ratio"),
            ("intervals", "coverage"),
            ("widths", "ratio"),
            ("convergence", "least_ess"),
            ("failures", "fits"),
            ("extras", "mean"),
            ("conditions", "n_train"),
            ("claim_parts", "ratio"),
        ),
    ],
)
@pytest.mark.slow
def test_a_change_in_the_sixth_digit_of_any_table_is_caught(study, name, column):
    forge(study, name, lambda table: table.assign(**{column: table[column] * (1 + 1e-5)}))
    assert f"tables/{name}.csv: {column} of " in faults_of(study)


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("claims", lambda t: t.assign(verdict="reproduced"), "claims.csv: verdict of"),
        ("methods", lambda t: t.assign(label=t["label"].to_numpy()[::-1]), "methods.csv: label"),
        ("summary", lambda t: t.iloc[1:], "summary.csv: it has 19 rows, and should have 20"),
        ("summary", lambda t: t.drop(columns="se"), "summary.csv: it lacks the column se"),
        ("summary", lambda t: t.assign(mean="large"), "summary.csv: mean of"),
        ("fits", lambda t: t.assign(pmse="large"), "not as a study writes them"),
        ("fits", lambda t: t.assign(r2=0.5), "summary.csv: mean of"),
        ("fits", lambda t: t.drop(columns="width"), "fits.csv: it lacks the column width"),
        ("fits", lambda t: t[t["replicate"] < 8], "has 7 fits, and the config asks for 8"),
        ("fits", lambda t: t[t["method"] != "mine"], "a, mine has 0 fits"),
        ("fits", lambda t: t.replace({"replicate": {2: 1}}), "are not those from 1 to 8"),
        ("aircraft_dic", lambda t: t.assign(model=t["model"].to_numpy()[::-1]), "claims.csv"),
    ],
)
def test_other_forgeries_are_named(study, name, change, said):
    forge(study, name, change)
    assert said in faults_of(study)


def test_a_table_cannot_be_dropped(study):
    (study / "tables/losses.csv").unlink()
    edit_manifest(study, lambda manifest: manifest["outputs"].pop("tables/losses.csv"))
    said = cli("verify", study, code=1).stdout
    assert "the config asks for tables/losses.csv" in said
    assert said.splitlines()[-1].startswith("NOT verified.")


def test_a_cell_cannot_stop_short_of_its_precision(study):
    edit_manifest(study, lambda m: m["config"]["simulation"].update(max_replicates=16))
    for file in ("tables/replicates.csv", "tables/replicates.tex"):
        (study / file).write_text("condition\n")
        edit_manifest(study, lambda m, file=file: m["outputs"].update({file: {}}))
        mend_checksum(study, file)
    assert "a stops at 8 replicates" in faults_of(study)


@pytest.mark.slow
def test_a_latex_table_is_checked_whichever_code_set_it(study):
    file = "tables/summary.tex"
    (study / file).write_text((study / file).read_text("utf-8").replace("0.", "1."), "utf-8")
    mend_checksum(study, file)
    assert f"{file}: it is not what its CSV files give" in faults_of(study)
    edit_manifest(study, lambda manifest: manifest["outputs"][file].update(code="another"))
    assert f"{file}: it has 1." in faults_of(study)


def test_every_fit_is_identical_when_it_is_redone(original):
    findings = list(recompute(original, read_manifest(original), 32, seed=1, trust=True))
    assert not faults(findings)
    assert "in 32 of 32" in findings[-1].text


@pytest.mark.parametrize("column", ["r2", "coverage", "worst", "width", "pmse_mcse", "ess"])
def test_each_measure_of_a_redone_fit_must_be_exact(study, column):
    change = {"pmse_mcse": 1e-2, "ess": 1e-3}.get(column, 1e-7)  # those two have 3 and 4 digits
    said = redone(study, lambda fit: fit.assign(**{column: fit[column] * (1 + change)}))
    assert f"different fit: {column} " in said and "exact test" in said


def test_an_extra_is_compared(study):
    forge(study, "fits", lambda fits: fits.dropna(subset="spread").head(1).assign(spread=1.0))
    assert "spread 1 then" in faults(recompute(study, read_manifest(study), 1, 1, trust=True))


@pytest.mark.parametrize("forged", [{"r2": 0.5}, {"pmse": 0.5}, {"coverage": 0}, {"r2": np.nan}])
def test_a_forged_environment_and_error_buy_no_wide_tolerance(study, forged):
    said = redone(study, lambda fit: fit.assign(environment="x", pmse_mcse=1e6, **forged))
    assert f"different fit: {next(iter(forged))} " in said and "Monte Carlo test" in said


def test_other_chains_on_the_same_data_raise_no_alarm(study):
    """A method's name seeds its chains. So a new name stands in for another processor."""

    def rename(manifest):
        for method in manifest["config"]["simulation"]["methods"][:2]:
            method["name"] += " again"

    edit_manifest(study, rename)
    forge(
        study,
        "fits",
        lambda fits: fits[fits["method"].isin(["ridge", "lasso"])].assign(
            method=fits["method"] + " again", environment="x"
        ),
    )
    *findings, _ = recompute(study, read_manifest(study), 16, seed=1, trust=True)
    assert [finding.text for finding in findings if "within Monte" not in finding.text] == []


@pytest.mark.slow
def test_the_other_stages_are_redone(original):
    last = cli("verify", original, "--stages").stdout.splitlines()[-1]
    checked, unchecked = last.split("Not checked:")
    assert "the stages consistency, aircraft, redone" in checked
    assert "aircraft" not in unchecked


@pytest.mark.parametrize(("name", "column"), [("consistency", "mean"), ("aircraft_dic", "dic")])
@pytest.mark.slow
def test_a_forged_stage_is_caught(study, name, column):
    forge(study, name, lambda table: table.assign(**{column: table[column] * 0.9}))
    assert f"{name}.csv: {column} of" in faults(redo_stages(study, read_manifest(study)))


def test_other_chains_of_the_aircraft_fit_raise_no_alarm(study):
    def reseed(manifest):
        manifest["config"]["seed"] += 100
        del manifest["config"]["consistency"]

    edit_manifest(study, reseed)
    findings = list(redo_stages(study, read_manifest(study)))
    assert len(findings) == 5 and not faults(findings)


@pytest.mark.parametrize(
    "folder", ["1/study", "2/published", "3/published", *slow("2/study", "3/study")]
)
def test_earlier_formats_verify_and_their_forgeries_do_not(folder, tmp_path):
    study = shutil.copytree(ROOT / "tests/formats" / folder, tmp_path / "study")
    assert not faults_of(study)
    forge(study, "fits", lambda fits: fits.assign(pmse=fits["pmse"] * 1.001))
    assert "should be" in faults_of(study)


def test_the_calibration_that_the_first_release_published_verifies():
    folder = ROOT / "tests/formats/1/paper_tables"
    tables = format_of({"format_version": 1}).up_to_date(
        {file.stem: read_csv(file) for file in folder.glob("*.csv")}, {}
    )
    (finding,) = Rebuilder(folder, {"format_version": 1}, {}, tables).findings()
    assert finding.passed and finding.checked == ("tables/calibration.csv",)


def test_a_layout_that_is_gone_is_checked_against_the_values():
    folder = ROOT / "tests/formats/1/paper_tables"
    values = Values([read_csv(folder / "aircraft_dic.csv")])
    text = (folder / "aircraft_dic.tex").read_text("utf-8")
    assert first_stray(numbers_in(rows_of_latex(text)), {}, values) is None
    forged = numbers_in(rows_of_latex(text.replace("21.34", "12.34")))
    assert first_stray(forged, {}, values) == "12.34 for airexp under Above the best"


def forged_csv_files(study):
    """The LaTeX tables and the report are left as they were, and so are caught too."""
    named = [line.partition(":")[0] for line in faults_of(study).splitlines()]
    return [name for name in named if name.endswith(".csv")]


@pytest.mark.slow
def test_the_real_study_with_every_r2_a_half_is_not_verified(tmp_path):
    study = shutil.copytree(ROOT / "results/real", tmp_path / "study")
    forge(study, "fits", lambda fits: fits.assign(r2=0.5))
    assert "summary.csv: mean of" in faults_of(study)
    # A thorough forger works the other tables out from the forged fits.
    manifest, fits = read_manifest(study), read_csv(study / "tables/fits.csv")
    makers = DerivedTables(fits, [], config_of(manifest)).makers()
    for name in ("summary", "differences", "published_means"):
        forge(study, name, lambda _, name=name: makers[name]())
    assert not forged_csv_files(study)
    forge(study, "fits", lambda fits: fits.query("condition == 'college' and method == 'ridge'"))
    assert "r2 0.5 then" in faults(recompute(study, read_manifest(study), 1, seed=1, trust=True))


def test_a_stored_study_reads_a_table_that_would_now_be_refused_for_its_codes(tmp_path):
    study = shutil.copytree(ROOT / "results/real", tmp_path / "study")
    forge(study, "fits", lambda fits: fits.query("condition == 'boston' and method == 'ridge'"))

    def as_format_3_had_it(manifest):
        del manifest["config"]["simulation"]["conditions"]["boston"]["data"]["missing"]
        manifest["format_version"] = 3

    edit_manifest(study, as_format_3_had_it)
    findings = list(recompute(study, read_manifest(study), 1, seed=1, trust=True))
    assert findings and not faults(findings)


@pytest.mark.slow
def test_a_forged_test_of_calibration_is_caught(tmp_path):
    study = shutil.copytree(ROOT / "results/paper", tmp_path / "study")
    forge(study, "calibration", lambda table: table.assign(p_value=0.5))
    forge(study, "criteria", lambda table: table.assign(passed=True))
    assert forged_csv_files(study) == ["tables/criteria.csv", "tables/calibration.csv"]


@pytest.mark.parametrize(("shift", "agree"), [(0.5, True), (3.0, False)])
def test_two_runs_agree_if_their_means_do(original, study, shift, agree):
    def shifted(fits):
        errors = fits.groupby("method")["r2"].transform("sem")
        return fits.assign(r2=fits["r2"] + shift * errors)

    forge(study, "fits", shifted)
    said = faults(compare_runs(study, original))
    assert (not said) == agree
    if not agree:
        mean = read_csv(original / "tables/summary.csv").query("measure == 'r2'")["mean"].iloc[0]
        assert "r2" in said and f"{mean:.3f}"[:3] in said


@pytest.mark.parametrize(("name", "agree"), [("own.py", True), ("people.csv", False)])
def test_runs_with_other_code_are_compared_but_not_runs_with_other_data(
    original, study, name, agree
):
    edit_manifest(study, lambda made: made["config"]["own"]["files"].update({name: "f" * 64}))
    found = list(compare_runs(study, original))
    assert all(one.passed for one in found) == agree
    assert any(name in one.text for one in found)


def test_diff_names_what_changed(original, study):
    assert "Config: the same." in "\n".join(describe_changes(original, study, 20))

    def change(manifest):
        manifest["config"]["simulation"]["conditions"]["a"]["sigma"] = 2
        manifest["config"]["own"]["files"]["own.py"] = "f" * 64
        next(iter(manifest["environments"].values()))["packages"]["scipy"] = "9.9"
        for name, facts in manifest["outputs"].items():
            if name.startswith("fits/a/ridge-"):
                facts["code"] = "changed"

    edit_manifest(study, change)
    forge(study, "fits", lambda fits: fits.assign(pmse=fits["pmse"] * 1.1))
    said = cli("diff", original, study, "--rows", 3).stdout
    for line in ("simulation.conditions.a.sigma: 1 → 2", "→ 9.9", "your file own.py", "and 1 more"):
        assert line in said
    assert "method ridge" in said and "method lasso" not in said
    assert "pmse: 4 of 4 means changed" in said and "r2: 0 of 4 means changed" in said


def test_diff_reads_any_two_formats(original):
    said = "\n".join(describe_changes(ROOT / "tests/formats/1/study", original, 40))
    assert "format: 1 → 4" in said and "only in the second run" in said


@pytest.mark.parametrize("same_data", [True, False])
def test_the_error_of_a_change_is_paired_where_the_data_are_the_same(same_data):
    rng = np.random.default_rng(0)
    first = pd.DataFrame({"replicate": range(30), "pmse": rng.normal(size=30)})
    first = first.assign(condition="a", method="m", fingerprint=1.0)
    second = first.assign(pmse=first["pmse"] + rng.normal(size=30) / 10, fingerprint=2 - same_data)
    paired = (second["pmse"] - first["pmse"]).sem()
    unpaired = np.hypot(first["pmse"].sem(), second["pmse"].sem())
    error = shifts.shifts(first, second, ["pmse"])["error"].item()
    assert error == pytest.approx(paired if same_data else unpaired)

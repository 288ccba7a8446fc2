"""New methods in a published study, which is not run again."""

import shutil
import sys

import pandas as pd
import pytest
from helpers import ROOT, cli, edit, fits_computed, mend_checksum, run_study, small_study

import priorbench
from priorbench.core.errors import InputError
from priorbench.files.csv_text import read_csv, write_csv
from priorbench.files.digests import file_digest
from priorbench.study.audit.checks import config_of
from priorbench.study.audit.inheritance import check_inheritance
from priorbench.study.audit.publish import publish
from priorbench.study.challenge.newcomers import newcomers_of
from priorbench.study.run.manifest import read_manifest
from priorbench.study.simulation.summaries.derived import DerivedTables

MINE = """
import numpy as np

def again(x, y, rng):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), y, rcond=None)[0]

def nothing(x, y, rng):
    return [y.mean(), 0, 0, 0]

def tree():
    from sklearn.tree import DecisionTreeRegressor
    return DecisionTreeRegressor()
"""
GRID = {"beta": [3, 0, 1], "n_train": 15, "n_test": 10, "vary": {"sigma": [0.5, 1]}}
PARENT = small_study(
    replicates=10, methods=["least_squares", "cv_ridge"], conditions={"a": GRID}
) | {"report": {"figures": []}}
NEW = ["--method", "mine.py:again", "--method", "mine.py:nothing"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a published `copy`, and its challenge in `out`."""
    folder = tmp_path_factory.mktemp("challenge")
    run_study(PARENT, folder / "theirs")
    publish(folder / "theirs/out", folder / "copy")
    (folder / "mine.py").write_text(MINE)
    cli("challenge", "copy", *NEW, "--measure", "r2", "--out", "out", cwd=folder)
    return folder


def test_only_the_newcomers_are_fitted_and_on_the_same_data(folder):
    theirs, ours = (priorbench.load_study(folder / name).fits for name in ("copy", "out"))
    assert fits_computed(folder) == 2 * 2 * 10
    inherited = ours[ours["method"].isin(theirs["method"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(inherited[theirs.columns], theirs)
    pmse = ours.pivot(index=["condition", "replicate"], columns="method", values="pmse")
    assert pmse["again"].to_numpy() == pytest.approx(pmse["least_squares"].to_numpy())


def test_the_report_opens_with_wins_ties_and_losses_and_names_the_parent(folder):
    rows = priorbench.load_study(folder / "out").tables["challenge"]
    verdicts = rows.groupby(["method", "reference", "measure"])["verdict"].agg(set)
    assert verdicts["again", "least_squares", "relative_risk"] == {"tie"}
    assert verdicts["nothing", "least_squares", "relative_risk"] == {"loss"}
    assert verdicts["again", "cv_ridge", "r2"] == {"missing"}
    page = (folder / "out/report.html").read_text("utf-8")
    opening = page.partition('id="findings"')[2].partition("<h2")[0]
    checksum = file_digest(folder / "copy/manifest.json")
    assert "nothing wins 0, ties 0 and loses 4" in opening and "lacks Test R²" in opening
    assert checksum[:16] in opening and checksum in page


def test_a_challenge_is_verified_against_its_parent(folder):
    said = cli("verify", folder / "out", "--recompute", 6, "--trust").stdout
    assert "40 fits are those of 'small'" in said

    manifest, fits = read_manifest(folder / "out"), read_csv(folder / "out/tables/fits.csv")
    config = config_of(manifest)
    fits.loc[fits["method"] == "cv_ridge", "pmse"] *= 1.1
    (finding,) = check_inheritance(folder / "out", manifest, config, fits)
    assert not finding.passed and "pmse" in finding.text

    config["simulation"]["standardize"] = False
    (finding,) = check_inheritance(folder / "out", manifest, config, fits)
    assert not finding.passed and "no such fits" in finding.text


def test_one_wild_fit_is_a_loss_and_no_tie(folder):
    config = config_of(read_manifest(folder / "out"))
    fits = read_csv(folder / "out/tables/fits.csv")
    fits.loc[(fits["method"] == "again") & (fits["replicate"] == 7), "relative_risk"] = 1e9
    rows = DerivedTables(fits, [], config).makers()["challenge"]()
    assert set(rows.query("method == 'again' and measure == 'relative_risk'")["verdict"]) == {
        "loss"
    }


def test_other_data_than_the_parents_are_refused(folder):
    config, fits = (
        config_of(read_manifest(folder / "out")),
        read_csv(folder / "out/tables/fits.csv"),
    )
    fits.loc[(fits["method"] == "again") & (fits["replicate"] == 7), "fingerprint"] += 1e-3
    with pytest.raises(InputError, match="Replicate 7"):
        DerivedTables(fits, [], config).makers()["challenge"]()


@pytest.mark.parametrize(
    ("care", "said"), [(0, "changed: tables/fits.csv"), (1, "should be"), (2, "different fit")]
)
def test_a_forged_parent_is_caught(folder, tmp_path, care, said):
    """The forger worsens a rival; then also mends the checksum; then also every table."""
    copy = shutil.copytree(folder / "copy", tmp_path / "copy")
    fits, config = read_csv(copy / "tables/fits.csv"), config_of(read_manifest(copy))
    fits.loc[fits["method"] == "least_squares", "pmse"] *= 1.5
    tables = {"fits": fits}
    if care == 2:
        plain = fits.drop(columns=["grid", "sigma"]).assign(error=None)
        tables |= {name: make() for name, make in DerivedTables(plain, [], config).makers().items()}
    for name, table in tables.items():
        write_csv(table, copy / f"tables/{name}.csv")
        if care:
            mend_checksum(copy, f"tables/{name}.csv")
    done = cli("challenge", copy, *NEW, "--out", tmp_path / "out", cwd=folder, code=1)
    assert said in done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["copy", "--method", "cv_ridge", "--out", "new"], "another name"),
        (["copy", "--method", "ridge", "--replicates", 11, "--out", "new"], "has 10"),
        (["copy", "--method", "ridge", "--out", "theirs/out"], "another study"),
        (["theirs/out", "--method", "ridge", "--out", "theirs/out"], "is challenged"),
        (["out", "--method", "ridge", "--out", "new"], "--trust"),
    ],
)
def test_refusals_write_nothing(folder, words, said):
    assert said in cli("challenge", *words, cwd=folder, code=2).stderr
    assert not (folder / "new").exists() and not (folder / "theirs/out/challenge").exists()


def test_a_newcomer_is_a_function_an_estimator_a_command_or_ours(folder, monkeypatch):
    monkeypatch.chdir(folder)
    given = ["mine.py:again", "mine.py:tree", "ridge", "{name: t, prior: student_t}"]
    assert newcomers_of(given, ["python3 mine.py"]) == [
        {"name": "again", "function": f"{folder}/mine.py:again"},
        {"name": "tree", "estimator": f"{folder}/mine.py:tree"},
        {"name": "ridge"},
        {"name": "t", "prior": "student_t"},
        {"name": "mine", "command": ["python3", f"{folder}/mine.py"]},
    ]


@pytest.mark.slow
def test_a_challenge_is_published_and_challenged_in_turn(folder, tmp_path):
    cli("publish", folder / "out", tmp_path / "copy")
    cli("verify", tmp_path / "copy", "--recompute", 6, "--trust")
    # The same names of a folder and a file as the first challenger had.
    (work := tmp_path / folder.name).mkdir()
    (work / "mine.py").write_text(MINE.replace("def again", "def other"))
    (work / "zeros.py").write_text(
        "import sys\nopen(sys.argv[1] + '/coefficients.csv', 'w').write('b\\n0\\n0\\n0\\n0\\n')\n"
    )
    words = ["--method", "mine.py:other", "--method", "mine.py:tree", "--method", "ridge"]
    words += ["--method", "{name: called, fit: {prior: flat}}"]
    words += ["--command", f"{sys.executable} zeros.py", "--condition", "a[sigma=1]"]
    words += ["--replicates", 6, "--trust", "--out", "next"]
    cli("challenge", tmp_path / "copy", *words, cwd=work)
    fits = priorbench.load_study(work / "next").fits
    assert len(fits) == 9 * 6 and set(fits["status"]) == {"ok"}
    page = (work / "next/report.html").read_text("utf-8")
    assert all(file_digest(one / "copy/manifest.json") in page for one in (folder, tmp_path))
    assert "Still to do: 0" in cli("challenge", tmp_path / "copy", *words, cwd=work).stderr
    edit(work / "mine.py", "rcond=None", "rcond=1e-12")
    assert "Still to do: 12" in cli("challenge", tmp_path / "copy", *words, cwd=work).stderr

    cli("publish", work / "next", tmp_path / "next")
    cli("verify", tmp_path / "next")
    cli("run", tmp_path / "copy", "--out", tmp_path / "again")
    cli("verify", tmp_path / "again", "--against", tmp_path / "copy")


@pytest.mark.slow
@pytest.mark.parametrize("copy", ["1/study", "2/study", "2/published", "3/study", "3/published"])
def test_a_study_of_any_format_is_challenged(copy, tmp_path):
    parent, out = ROOT / "tests/formats" / copy, tmp_path / "out"
    data = ["--data", ROOT / "tests/formats" / copy[0]]
    cli(
        "challenge",
        parent,
        "--method",
        "{name: new, prior: cv_ridge}",
        "--trust",
        *data,
        "--out",
        out,
    )
    theirs, ours = (priorbench.load_study(one).fits for one in (parent, out))
    assert (ours["method"] != "new").sum() == len(theirs) < len(ours)
    cli("verify", out)


@pytest.mark.slow
def test_a_newcomer_gets_the_replicates_to_which_each_cell_grew(tmp_path):
    growth = {"replicates": 5, "block_size": 5, "max_replicates": 40, "precision": {"pmse": 0.1}}
    run_study(PARENT | {"simulation": PARENT["simulation"] | growth}, tmp_path)
    cli("challenge", "out", "--method", "ridge", "--out", "new", cwd=tmp_path)
    counts = priorbench.load_study(tmp_path / "new").fits.value_counts(["condition", "method"])
    assert counts.groupby("condition").nunique().eq(1).all() and counts.nunique() == 2
    cli("verify", tmp_path / "new")

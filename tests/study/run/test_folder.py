"""A run harms nothing that is not its own, repairs what is, and hides no failure."""

import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import cli, contents, fit_of, run_study, small_study
from hypothesis import given
from hypothesis import strategies as st

from priorbench import InputError
from priorbench.study.config.resolve import resolve_config
from priorbench.study.run.folder import check_folder
from priorbench.study.run.study import Study

CONFIG = small_study(methods=["ridge", "least_squares"], block_size=2)
CONFIG["report"] = {"figures": ["paired"]}
STUDY = Study(resolve_config(CONFIG), {}, {})
WRITTEN = [*STUDY.outputs, *STUDY.kept_files]
TABLE = "tables/pmse.csv"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    (folder / "out/tables").mkdir(parents=True)
    (folder / "out/tables/mine.csv").write_text("mine")
    _, said = run_study(CONFIG, folder)
    assert len(said.splitlines()) < 10
    assert (folder / "out/tables/mine.csv").read_text() == "mine"
    return folder / "out"


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


@given(
    st.sampled_from([*WRITTEN, "logs/write_report.log", "tables", f"provenance/{TABLE}.json"]),
    st.sampled_from([Path.touch, lambda path: path.symlink_to("nowhere")]),
)
def test_a_users_file_in_the_way_is_refused(name, make):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
        make(Path(scratch, name))
        with pytest.raises(InputError, match="did not write"):
            check_folder(Path(scratch), WRITTEN)


def test_the_refusal_comes_before_anything_is_written(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("mine")
    assert "report.html" in run_study(CONFIG, tmp_path, code=2)[1]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["report.html"]


@pytest.mark.slow
def test_damage_is_repaired_and_an_edit_is_kept(original, study):
    block = next(study.glob("fits/*/ridge*/1-2.parquet"))
    block.write_bytes(block.read_bytes()[:100])
    (study / "manifest.json").write_text("{")
    (study / "tables/paired.csv").write_text("my notes")
    _, said = run_study(CONFIG, study.parent)
    assert "Repairing" in said and "manifest.json" in said and "Still to do: 2," in said
    assert (study / "set-aside/1/tables/paired.csv").read_text() == "my notes"
    assert contents(study, "tables/*", "fits/*/*/*") == contents(original, "tables/*", "fits/*/*/*")
    cli("verify", study)


@pytest.mark.parametrize("options", [["--list-rules"], ["--summary"], ["--dry-run"]])
def test_reading_the_workflow_changes_no_file(study, options):
    def times():
        return [(study / name).stat().st_mtime_ns for name in WRITTEN]

    shutil.rmtree(study / ".snakemake")
    before = times()
    run_study(CONFIG, study.parent, *options)
    assert times() == before


def test_a_method_with_no_usable_fit_is_named_and_fails_the_run(tmp_path):
    (tmp_path / "mine.py").write_text("def broken(p):\n    return 1 / 0\n")
    config = small_study(methods=["ridge", "mine.py:broken"], replicates=9)
    nested = ("--config", "simulation={replicates: 2, standardize: false}")
    for _ in range(2):
        _, said = run_study(config, tmp_path, TABLE, *nested, code=1)
        assert "no usable fit of broken: 2 failed" in said and "ZeroDivisionError" in said
    assert list(pd.read_csv(tmp_path / "out" / TABLE)["usable"]) == [2, 0]


def own_prior_fit(code):
    entry = {"name": "mine", "prior": "mine.py:mine", "code": code}
    config = resolve_config(small_study(methods=[entry], sampling={"ess": 10}))
    return fit_of(config).row


@pytest.mark.parametrize("fault", ["MemoryError", "OSError(28, 'No space left')", "ImportError"])
def test_a_fault_of_the_machine_is_no_result(fault):
    with pytest.raises(InputError, match="line 2"):
        own_prior_fit(f"def mine(p):\n    raise {fault}")


@pytest.mark.slow
def test_divergences_are_stored_and_decide_the_status():
    row = own_prior_fit(
        "import pymc as pm\ndef mine(p):\n    b = pm.Normal('b', shape=p)\n"
        "    pm.Potential('wall', pm.math.switch(b[1] < 0, 0, -1e9))\n    return b"
    )
    assert (row["status"], row["divergences"] > 0) == ("unconverged", True)

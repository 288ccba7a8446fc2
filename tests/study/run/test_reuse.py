"""What a second run computes, through the real workflow."""

import re
import shutil

import pandas as pd
import pytest
from helpers import ROOT, contents, edit, editable_copy, fits_computed, run_study, small_study

TABLE = "tables/pmse.csv"


@pytest.mark.slow
def test_a_growing_study_computes_only_what_is_new_and_ends_as_a_fresh_one(tmp_path):
    grown, config = tmp_path / "grown", small_study(methods=["ridge"], reference="ridge")
    section = config["simulation"]
    changes = [
        ({}, 4),
        ({"replicates": 6}, 2),
        ({"methods": ["ridge", "lasso"]}, 6),
        ({"conditions": section["conditions"] | {"b": section["conditions"]["a"]}}, 12),
        ({"methods": ["ridge", {"name": "lasso", "options": {"lambda_scale": 2}}]}, 12),
        ({"methods": ["ridge", "lasso"]}, 0),
    ]
    for change, expected in changes:
        section.update(change)
        _, log = run_study(config, grown, TABLE)
        assert fits_computed(grown) == expected
        assert f"Still to do: {expected}" in log
        assert (
            len(list(grown.glob("out/fits/a/ridge*/*")))
            == len(list(grown.glob("out/packs/*")))
            == 1
        )
    section["block_size"] = 4
    run_study(config, tmp_path / "fresh", TABLE, "--cores", 1)
    assert contents(grown / "out", "tables/*") == contents(tmp_path / "fresh/out", "tables/*")


def test_nothing_stale_is_trusted_in_a_copy_without_hidden_files(tmp_path):
    config = {"name": "x", "seed": 1, "consistency": {"replicates": 2, "sample_sizes": [20, 30]}}
    run_study(config, tmp_path, "tables/consistency.csv")
    shutil.rmtree(tmp_path / "out/.snakemake")
    config["consistency"]["replicates"] = 3
    run_study(config, tmp_path, "--dry-run")
    assert (tmp_path / "out/tables/consistency.csv").exists()
    run_study(config, tmp_path, "tables/consistency.csv")
    assert set(pd.read_csv(tmp_path / "out/tables/consistency.csv")["replicates"]) == {3}


def test_a_dry_run_gives_the_cost_and_computes_nothing(tmp_path):
    _, log = run_study(small_study(replicates=20_000), tmp_path, "--dry-run")
    assert re.search(r"simulation: 40,000.*roughly [\d.]+ CPU minutes", log)
    assert not (tmp_path / "out/fits").exists()


@pytest.mark.slow
def test_an_edit_reruns_what_depends_on_it(tmp_path):
    env, library = editable_copy(tmp_path), tmp_path / "src/priorbench"

    def run():
        return run_study(small_study(), tmp_path, env=env)[0]

    run()
    for file in [
        *library.rglob("*.py"),
        *tmp_path.glob("scripts/*"),
        *tmp_path.glob("workflow/*/*"),
    ]:
        file.touch()
    for file in library.rglob("*.py"):
        file.write_text(f"# A comment.\n{file.read_text()}# And another.\n")
    assert not run()

    edit(library / "study/simulation/report/median_figures.py", '"Median PMSE"', '"Typical PMSE"')
    assert run() == {"draw_simulation_figures", "write_report", "write_manifest"}

    before = pd.read_csv(tmp_path / "out" / TABLE)["median_pmse"]
    edit(library / "priors/lasso.py", "squares[j])", "squares[j] * 2.0)")
    fits_computed(tmp_path)
    run()
    assert fits_computed(tmp_path) == 4
    assert list(pd.read_csv(tmp_path / "out" / TABLE)["median_pmse"] == before) == [True, False]


def test_a_released_folder_grows_on_the_same_data(tmp_path):
    old = shutil.copytree(ROOT / "tests/formats/1/study", tmp_path / "out")
    before = pd.read_csv(old / "tables/fits.csv")
    config = small_study(methods=["ridge", "lasso", "cv_ridge"], replicates=6)
    run_study(config, tmp_path, TABLE)
    after = pd.read_csv(old / "tables/fits.csv")
    assert len(after) == 18
    kept = after[after["replicate"] <= 4]
    assert kept["fingerprint"].to_numpy() == pytest.approx(before["fingerprint"], rel=1e-8)

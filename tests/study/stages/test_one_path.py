"""A condition gets every table that it has the makings of, and old configs mean the same."""

import numpy as np
import pytest
from helpers import DATASETS, ROOT, fit_of, resolved, run_study, small_study

import priorbench
from priorbench.study.config.resolve import load_config, resolve_config
from priorbench.study.simulation.design.choices import pairings
from priorbench.study.simulation.fitting.plan import plan_blocks

PLAIN = small_study()["simulation"]["conditions"]["a"]
FOLDS = {"data": {"path": str(DATASETS / "hald.csv"), "response": "y", "folds": 4}}


@pytest.mark.slow
def test_other_conditions_take_no_table_from_the_plain_one(tmp_path):
    by_snr = {"beta": {"pattern": "random", "p": 4, "signals": 2}, "n_train": 15, "n_test": 10}
    conditions = {"a": PLAIN, "snr": by_snr | {"vary": {"snr": [1, 4]}}, "table": FOLDS}
    config = small_study(conditions=conditions) | {"report": {"figures": ["selection", "risk"]}}
    run_study(config, tmp_path)
    tables = priorbench.load_study(tmp_path / "out").tables
    simulated = {"a", "snr[snr=1]", "snr[snr=4]"}
    for name in ("excess_risk", "paired_risk", "coefficient_error", "intervals", "selection"):
        assert set(tables[name]["condition"]) == simulated
    for name in ("pmse", "paired", "guide", "summary"):
        assert set(tables[name]["condition"]) == {*simulated, "table"}
    assert set(tables["losses"]["grid"]) == set(conditions)


def test_each_round_of_folds_holds_out_every_row_once(tmp_path):
    config, files = resolved(small_study(conditions={"t": FOLDS}, replicates=7), tmp_path)
    assert [len(block.replicates) for block in plan_blocks(config)] == [8, 8]
    held = [fit_of(config, 0, r, home=files.home).data.y_test for r in range(1, 9)]
    whole = sorted(priorbench.read_table(DATASETS / "hald.csv").columns["y"].astype(float))
    assert sorted(np.concatenate(held[:4])) == sorted(np.concatenate(held[4:])) == whole
    assert list(np.concatenate(held[:4])) != list(np.concatenate(held[4:]))


def test_the_real_data_section_becomes_conditions_and_changes_no_other_fit():
    changed = {"name": "ridge", "options": {"lambda_scale": 2}}
    without = small_study(methods=[changed, "horseshoe"], standardize=False)
    config = resolve_config(without | {"real_data": {"priors": ["ridge", "horseshoe", "lasso"]}})
    assert {(p.cell.name, p.method["name"]) for p in pairings(config)} == {
        *(("a", name) for name in ("ridge", "horseshoe")),
        *(("diabetes", name) for name in ("ridge (real data)", "horseshoe", "lasso")),
    }
    assert config["simulation"]["reference"] == "ridge" and "real_data" not in config
    blocks = plan_blocks(config)
    assert [b.path for b in blocks[:2]] == [b.path for b in plan_blocks(resolve_config(without))]
    assert all(block.spec["standardize"] and len(block.replicates) == 5 for block in blocks[2:])


def test_the_config_of_format_2_opens():
    assert (
        "diabetes" in load_config(ROOT / "tests/formats/2/study.yaml")["simulation"]["conditions"]
    )


@pytest.mark.parametrize(("version", "confirmed"), [({}, False), ({"version": 2}, None)])
def test_only_in_version_1_does_prose_mark_a_condition(version, confirmed):
    config = small_study(conditions={"a": PLAIN | {"source": "Recalled; unconfirmed."}}) | version
    assert resolve_config(config)["simulation"]["conditions"]["a"].get("confirmed") is confirmed

"""With max_replicates, each cell grows until it has the wanted precision."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import contents, fits_computed, resolved, run_study, small_study
from hypothesis import given
from hypothesis import strategies as st

from priorbench.core.errors import InputError
from priorbench.study.simulation.fitting.orders import in_blocks

WANTED, FIRST, STEP, MOST = 0.15, 6, 10, 95
TABLE = "tables/fits.csv"


def growing():
    base = {"beta": [3, 0, 1], "n_train": 15, "n_test": 10}
    return small_study(
        replicates=FIRST,
        max_replicates=MOST,
        block_size=STEP,
        precision={"pmse": WANTED},
        methods=["least_squares", {"name": "forward_bic", "replicates": 3}],
        conditions={
            "quiet": base | {"sigma": 0.1},
            "middling": base | {"sigma": 1},
            "noisy": base | {"sigma": 5},
            "fixed": base | {"sigma": 5, "replicates": 4},
        },
    )


@pytest.mark.slow
def test_cells_stop_at_the_first_precise_block_however_they_are_run(tmp_path):
    _, said = run_study(growing(), tmp_path, TABLE, "--cores", 2)
    fits = pd.read_csv(tmp_path / "out" / TABLE, keep_default_na=False)
    assert fits_computed(tmp_path) == len(fits)
    assert set(fits[fits["method"] == "forward_bic"].groupby("condition").size()) == {3}
    cells = fits[fits["method"] == "least_squares"].groupby("condition")["pmse"]
    errors = cells.get_group("middling").to_numpy()
    ends = [FIRST, *range(STEP, len(errors) + 1, STEP)]
    reached = [errors[:end].std(ddof=1) / np.sqrt(end) <= WANTED for end in ends]
    assert len(ends) > 2 and ends[-1] == len(errors)
    assert reached == [False] * (len(ends) - 1) + [True]
    assert cells.size()[["quiet", "noisy", "fixed"]].tolist() == [FIRST, MOST, 4]
    assert "Cells with the wanted precision: 2 of 3" in said and "allowed in 'noisy'" in said

    assert pd.read_csv(tmp_path / "out/tables/replicates.csv")["precise"].sum() == 2

    # As if it had been cut off while a cell grew.
    tables = contents(tmp_path / "out", "tables/*")
    shutil.rmtree(tmp_path / "out/growth")
    next(tmp_path.glob("out/fits/noisy/least*/91-95.parquet")).unlink()
    run_study(growing(), tmp_path, TABLE, "--cores", 1)
    assert fits_computed(tmp_path) == 5
    assert contents(tmp_path / "out", "tables/*") == tables

    # A looser wish uses fewer of the fits that are there.
    config = growing()
    config["simulation"]["precision"] = {"pmse": 100}
    run_study(config, tmp_path, TABLE)
    assert fits_computed(tmp_path) == 0
    assert pd.read_csv(tmp_path / "out" / TABLE)["replicate"].max() == FIRST


def test_a_cap_below_the_start_is_refused(tmp_path):
    with pytest.raises(InputError, match="max_replicates: 3 is less than the 4"):
        resolved(small_study(max_replicates=3), tmp_path)


@given(st.integers(1, 60), st.integers(0, 60), st.integers(1, 20))
def test_blocks_hold_each_replicate_once_and_end_at_multiples_of_their_size(first, last, size):
    blocks = in_blocks(first, last, size)
    assert [number for block in blocks for number in block] == list(range(first, last + 1))
    assert all(0 < len(block) <= size for block in blocks)
    assert all(block[-1] % size == 0 for block in blocks[:-1])

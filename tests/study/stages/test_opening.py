"""The heat map and the count of fits, which a report opens with."""

import pandas as pd

from priorbench.study.simulation.report.heat_map import heat_map
from priorbench.study.stages.calibration import report as calibration
from priorbench.study.stages.logistic import report as logistic


def drawn(grids, levels):
    cells = [("early", 0.0, 0.0), ("near", 0.03, 0.02), ("far", 0.6, 0.02)]
    rows = [
        (f"g{grid}", level, *cell, 0)
        for grid in range(grids)
        for level in ["", *(f"snr = {n}" for n in range(levels))]
        for cell in cells[:: 1 if grid else 2]
    ]
    names, titles = [name for name, *_ in cells], [f"g{grid}" for grid in range(grids)]
    return heat_map(
        pd.DataFrame(rows, columns=["grid", "levels", "method", "excess", "se", "failed"]),
        pd.DataFrame({"grid": titles, "label": titles}),
        pd.DataFrame({"method": names, "label": names, "kind": "full", "oracle": False}),
        pd.DataFrame({"condition": "a", "method": names, "fits": [9, 9, 5]}),
        along=None,
    )


def test_every_grid_has_a_panel_and_a_method_that_lacks_one_comes_last():
    grid = drawn(grids=9, levels=3).axes
    assert [axes.get_title() for axes in grid] == [f"g{number}" for number in range(9)]
    assert [label.get_text() for label in grid[0].get_yticklabels()] == ["early", "far *", "near"]
    assert [text.get_text() for text in grid[1].texts] == ["●", "3", "60"] * 3


def test_a_map_says_when_it_leaves_settings_off():
    assert "30 of 31 settings" in drawn(grids=31, levels=0).legends[0].get_title().get_text()


def test_other_stages_count_each_of_their_fits_once():
    counts = pd.DataFrame({"fits": [100, 100], "unconverged": [2, 1], "failed": [0, 4]})
    found = logistic.count_fits({"logistic_tails": counts, "logistic_stability": counts[:1]})
    assert [count[2:] for count in found] == [(200, 3, 4), (100, 2, 0)]
    tests = counts.assign(prior=["a", "b"], family="", shape="").rename(
        columns={"fits": "replicates"}
    )
    assert calibration.count_fits({"calibration": pd.concat([tests] * 3)})[0][2:] == (200, 3, 4)

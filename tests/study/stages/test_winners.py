"""Who is named the best: in each cell, and in a report's first findings."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from priorbench.study.simulation.report.overview import (
    against_zero,
    losses_by_setting,
    opening,
    record_of,
)
from priorbench.study.simulation.report.winners import winners
from priorbench.study.stages.consistency.report import closes_in

# Data sets differ far more than methods do, and the first ten are the easiest.
HARDNESS = np.arange(40.0)
WOBBLE = np.tile([-1.0, 1.0], 20)
NO_LOSSES = pd.DataFrame(columns=["condition", "method", "measure", "excess", "se", "failed"])


def marks(better="lower", **losses):
    fits = pd.concat(
        pd.DataFrame({"condition": "a", "method": name, "loss": own}).reset_index(names="replicate")
        for name, own in losses.items()
    )
    methods = pd.DataFrame({"method": [*losses], "oracle": [name == "told" for name in losses]})
    measures = pd.DataFrame({"measure": ["loss"], "better": [better]})
    found = winners(
        {"fits": fits, "methods": methods, "measures": measures, "cell_losses": NO_LOSSES}
    )
    return {method: mark for (*_, method), mark in found.items()}


def test_ties_come_from_paired_differences():
    # The paired error of a wobble is 1 / sqrt(39) = 0.16.
    losses = {"a": HARDNESS, "near": HARDNESS + WOBBLE + 0.31, "far": HARDNESS + WOBBLE + 0.33}
    assert marks(**losses) == {"a": "best", "near": "tied"}
    assert marks("higher", **losses) == {"far": "best"}
    assert marks("", **losses) == {}


def test_easier_replicates_an_oracle_and_failures_win_nothing():
    failing = np.where(HARDNESS > 30, np.nan, HARDNESS - 1)
    found = marks(a=HARDNESS, few=HARDNESS[:10] + 1, told=HARDNESS - 5, failing=failing)
    assert found == {"a": "best"}
    assert marks(a=HARDNESS, few=HARDNESS[:10] - 1) == {"few": "best"}


def test_one_wild_fit_makes_no_tie_and_one_miss_of_a_share_does():
    wild, miss = np.where(HARDNESS == 3, 1e13, HARDNESS), 1.0 * (HARDNESS == 3)
    assert marks(a=HARDNESS, wild=wild) == {"a": "best"}
    assert marks(a=0 * miss, miss=miss) == {"a": "best", "miss": "tied"}


def test_five_replicates_name_a_winner_and_four_do_not():
    assert marks(a=HARDNESS[:5], b=HARDNESS[:5] + 1) == {"a": "best"}
    assert marks(a=HARDNESS[:4], b=HARDNESS[:4] + 1) == {}


def tables_of(levels):
    rows = [
        ("g", level, method, excess, 0.02 * (excess != 0), 0)
        for level, own in levels.items()
        for method, excess in own.items()
    ]
    names = ["a", "b", "c", "told"]
    methods = {"method": names, "label": names, "kind": "full", "oracle": [False] * 3 + [True]}
    return {
        "losses": pd.DataFrame(
            rows, columns=["grid", "levels", "method", "excess", "se", "failed"]
        ),
        "design": pd.DataFrame({"grid": ["g"], "label": ["Grid"]}),
        "methods": pd.DataFrame(methods),
    }


def opening_of(levels):
    """Each level is one condition."""
    tables = tables_of(levels)
    cells = tables["losses"].query("levels != ''").rename(columns={"levels": "condition"})
    conditions = pd.DataFrame({"condition": [*levels], "label": [*levels]})
    return opening(tables | {"cell_losses": cells, "conditions": conditions}, "a")


def test_the_opening_follows_the_losses():
    low, high = {"a": 0, "told": -0.5, "c": 0.05, "b": 0.2}, {"b": 0, "c": 0.03, "a": 0.9}
    found = opening_of({"": low, "snr = 1": low, "snr = 2": high})
    assert [record.method for record in found["by_mean"]] == ["c", "b", "a"]
    assert (found["settings"], found["left_out"], found["clear_lead"]) == (2, 1, True)
    assert [(row.method, row.place) for row in found["reversal"]] == [
        ("a", "Grid: snr = 1"),
        ("a", "Grid: snr = 2"),
    ]
    assert found["worst"]["a"] == ("a", 0.9, 0.02, "snr = 2", "b")
    assert [case.label for case in found["by_worst"]] == ["c", "b", "a"]
    assert found["costliest"].excess == 0.9


def test_the_best_does_not_depend_on_the_setting_if_one_method_always_leads():
    levels = {"n = 1": {"a": 0, "c": 0.03, "b": 0.5}, "n = 2": {"b": 0, "c": 0.03, "a": 0.5}}
    assert opening_of(levels)["reversal"] is None


def test_zero_slopes_are_beaten_only_by_a_whole_interval_of_the_slope_risk():
    rows = [
        ("easy", "a", "slope_risk", 0.5, 0.6),
        ("hard", "a", "slope_risk", 0.95, 1.02),
        ("hard", "b", "slope_risk", 1.2, 1.3),
        ("hard", "told", "slope_risk", 0.1, 0.2),
        ("easy", "a", "relative_risk", 1.5, 1.6),
    ]
    summary = pd.DataFrame(rows, columns=["condition", "method", "measure", "mean", "upper"])
    summary = summary.assign(usable=9, replicates=9)
    methods = pd.DataFrame({"method": ["a", "b", "told"], "oracle": [False, False, True]})
    losses = summary.head(3).assign(excess=[0, 0, 0.3], se=0.01, failed=0)
    tables = {
        "methods": methods,
        "fits": pd.DataFrame(columns=["condition", "method"]),
        "measures": pd.DataFrame(columns=["measure", "better"]),
        "cell_losses": losses,
    }
    found = against_zero(tables | {"summary": summary})
    assert (found["unbeaten"], found["conditions"], found["hardest"].mean) == (1, 2, 0.95)
    assert against_zero(tables | {"summary": summary.tail(1)}) == {}


def test_a_record_has_the_mean_loss_with_its_error():
    levels = {"n = 1": {"a": 0, "b": 0.03}, "n = 2": {"c": 0, "b": 0.3}, "n = 3": {"b": 0, "a": 1}}
    rows = losses_by_setting(**tables_of(levels))
    record = record_of(rows, "b")
    assert (record.settings, record.best, record.tied, record.behind) == (3, 1, 1, 1)
    assert (record.mean, record.mean_se) == pytest.approx((0.11, 0.02 * 2**0.5 / 3))
    assert record_of(rows, "told") is None


def test_settings_follow_the_longest_factor_or_the_one_asked_for():
    levels = {key: {"a": 0, "b": 0.1} for key in ["", "k = 1", "k = 2", "n = 1", "n = 2", "n = 3"]}
    found = {
        along: list(losses_by_setting(**tables_of(levels), along=along)["levels"].unique())
        for along in (None, "k", "absent")
    }
    assert found == {None: ["n = 1", "n = 2", "n = 3"], "k": ["k = 1", "k = 2"], "absent": []}


def test_winners_that_swap_within_error_are_no_reversal():
    found = opening_of({"n = 1": {"a": 0, "b": 0.03}, "n = 2": {"b": 0, "a": 0.03}})
    assert not found["clear_lead"]
    assert found["reversal"] is None and found["costliest"] is None


def test_a_grid_with_too_many_levels_is_one_setting():
    levels = {key: {"a": 0, "b": 0.1} for key in ["", *(f"n = {n}" for n in range(31))]}
    assert set(losses_by_setting(**tables_of(levels))["place"]) == {"Grid"}


@pytest.mark.parametrize(
    ("first", "last", "said"), [(0.1, 0.97, True), (0.1, 0.6, False), (0.96, 0.97, False)]
)
def test_consistency_is_claimed_only_for_a_clear_rise_to_near_one(first, last, said):
    ends = [SimpleNamespace(mean=mean, se=0.01) for mean in (first, last)]
    assert closes_in({"sparse": ends}) == said

"""Our figures beside someone else's."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import small_study

from priorbench.assess.summaries import Mean, Median
from priorbench.core.errors import InputError
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.summaries.published import figures_beside, pmse_beside


def quoting(**published):
    return [SimpleNamespace(name="a", condition={"published": published})]


@pytest.mark.parametrize(("theirs", "gap", "agrees"), [(9.0, 2, True), (12.0, -4, False)])
def test_their_error_is_ours_at_their_number_of_replicates(theirs, gap, agrees):
    # The mean is 10, and its error 0.3.
    r2 = 10 + 0.3 * np.sqrt(159) * np.tile([-1, 1], 80)
    fits = pd.DataFrame({"condition": "a", "method": "m", "r2": r2, "auc": np.nan})
    cells = quoting(m={"means": {"r2": theirs, "auc": 1}, "replicates": 90})
    (row,) = figures_beside(fits, cells, Mean()).itertuples()
    assert (row.their_se, row.gap, row.agrees) == (pytest.approx(0.4), pytest.approx(gap), agrees)


@pytest.mark.parametrize(("variant", "explained"), [(15.1, True), (13.0, False)])
def test_a_suspected_cause_is_tested_by_its_variant(variant, explained):
    ours = {"condition": "a", "method": ["m", "v"], "median_pmse": [12, variant], "se": 0.1}
    cells = quoting(m={"median": 15, "se": 0.1, "tested_by": "v"})
    (row,) = pmse_beside(pd.DataFrame(ours), cells).itertuples()
    assert (row.agrees, row.explained) == (False, explained)


def test_a_median_of_any_measure_is_set_beside_theirs_with_their_own_error():
    values = np.random.default_rng(1).exponential(size=2000)
    fits = pd.DataFrame({"condition": "a", "method": "m", "width": values})
    cells = quoting(m={"medians": {"width": {"value": np.log(2), "se": 0.01}}})
    (row,) = figures_beside(fits, cells, Median(1, "test")).itertuples()
    assert (row.ours, row.their_se, row.agrees) == (np.median(values), 0.01, True)
    # The median of n standard exponentials has the error 1 / sqrt(n).
    assert row.our_se == pytest.approx(2000**-0.5, rel=0.5)
    assert figures_beside(fits, cells, Mean()).empty


@pytest.mark.parametrize(("theirs", "agrees"), [(0.5, False), (1.0, True)])
def test_a_figure_is_compared_with_ours_though_ours_has_no_error(theirs, agrees):
    fits = pd.DataFrame({"condition": "a", "method": "m", "coverage": np.ones(20)})
    cells = quoting(m={"means": {"coverage": theirs}, "replicates": 100})
    assert figures_beside(fits, cells, Mean())["agrees"].tolist() == [agrees]


@pytest.mark.parametrize(
    ("theirs", "said"),
    [
        ({"medians": {"pmse": 1}}, "published.ridge.*replicates"),
        ({"means": {"pmse": {"value": 1}}}, "published.ridge.*replicates"),
        ({"medians": {"pmsee": {"value": 1, "se": 1}}}, "pmsee"),
        ({"means": {"pmse": {"se": 1}}}, "value"),
        ({"by": "Someone"}, "median"),
    ],
)
def test_a_figure_that_cannot_be_compared_is_refused(theirs, said):
    config = small_study()
    config["simulation"]["conditions"]["a"]["published"] = {"ridge": theirs}
    with pytest.raises(InputError, match=said):
        resolve_config(config)

"""Our figures beside someone else's."""

from types import SimpleNamespace

import pandas as pd
import pytest

from priorbench.study.simulation.summaries.published import means_beside, medians_beside


def quoting(**published):
    return [SimpleNamespace(name="a", condition={"published": published})]


@pytest.mark.parametrize(("theirs", "gap", "agrees"), [(9.0, 2, True), (12.0, -4, False)])
def test_their_error_is_ours_at_their_number_of_replicates(theirs, gap, agrees):
    ours = {"condition": "a", "method": "m", "measure": "r2", "mean": 10, "se": 0.3, "usable": 160}
    cells = quoting(m={"means": {"r2": theirs, "auc": 1}, "replicates": 90})
    (row,) = means_beside(pd.DataFrame([ours]), cells).itertuples()
    assert (row.their_se, row.gap, row.agrees) == (pytest.approx(0.4), pytest.approx(gap), agrees)


@pytest.mark.parametrize(("variant", "explained"), [(15.1, True), (13.0, False)])
def test_a_suspected_cause_is_tested_by_its_variant(variant, explained):
    ours = {"condition": "a", "method": ["m", "v"], "median_pmse": [12, variant], "se": 0.1}
    cells = quoting(m={"median": 15, "se": 0.1, "tested_by": "v"})
    (row,) = medians_beside(pd.DataFrame(ours), cells).itertuples()
    assert (row.agrees, row.explained) == (False, explained)

"""Losses against the best method, pooled over conditions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from priorbench.assess.pooled import excess_over_best

FACTORS = {"good": 1.0, "middling": 1.5, "bad": 3.0}


def made_up(seed, replicates=30):
    """The methods of a replicate share most of their error, as they would their data."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(4), range(replicates), FACTORS])
    fits = index.to_frame(index=False, name=["condition", "replicate", "method"])
    shared = np.repeat(rng.gamma(4, size=4 * replicates), 3) * 10.0 ** fits["condition"]
    return fits.assign(loss=shared * fits["method"].map(FACTORS) * rng.gamma(20, size=len(fits)))


def with_a_gap(fits):
    return fits.query("method != 'bad' or condition != 0")


@given(st.integers(0, 10**6))
def test_a_complete_design_gives_the_geometric_mean_of_the_ratios(seed):
    fits = made_up(seed, 5)
    means = fits.pivot_table("loss", "condition", "method")[list(FACTORS)]
    expected = np.exp(np.log(means.div(means["good"], axis=0)).mean()) - 1
    assert list(excess_over_best(fits, "loss")["excess"]) == pytest.approx(list(expected))


def test_an_incomplete_design_against_statsmodels():
    fits = with_a_gap(made_up(0))
    means = fits.groupby(["condition", "method"], as_index=False)["loss"].mean()
    model = "np.log(loss) ~ C(condition) + C(method, Treatment('good'))"
    effects = smf.ols(model, means).fit().params.filter(like="method")
    found = excess_over_best(fits, "loss").set_index("method")
    assert list(found.loc[["bad", "middling"], "excess"]) == pytest.approx(list(np.expm1(effects)))
    assert list(found["conditions"]) == [4, 4, 3]


def test_the_stated_error_is_the_spread_over_repeated_studies():
    studies = 150
    found = pd.concat(excess_over_best(with_a_gap(made_up(s)), "loss") for s in range(studies))
    for _, rows in found.query("method != 'good'").groupby("method"):
        stated = np.sqrt((rows["se"] ** 2).mean())
        assert rows["excess"].std() == pytest.approx(stated, rel=4 / np.sqrt(2 * studies))


def test_half_of_the_conditions_are_no_evidence_and_one_replicate_has_no_error():
    fits = made_up(0).query("method != 'bad' or condition > 1")
    assert list(excess_over_best(fits, "loss")["method"]) == ["good", "middling"]
    assert excess_over_best(made_up(0, 1), "loss")["se"].isna().all()

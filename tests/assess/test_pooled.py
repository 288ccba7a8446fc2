"""Losses against the best method, pooled over conditions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from priorbench.assess.pooled import excess_over_best
from priorbench.assess.summaries import Mean, compare, pairs_of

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


@pytest.mark.slow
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


def with_a_copy(fits, factor=1.0):
    copy = fits.query("method == 'good'").assign(method="copy", loss=lambda t: t["loss"] * factor)
    return pd.concat([copy, fits], ignore_index=True).assign(status="ok")


def test_a_copy_that_fails_on_the_hardest_data_gains_nothing():
    fits = with_a_copy(made_up(0))
    hard = fits.groupby(["condition", "method"])["loss"].rank(pct=True) > 0.6
    fits.loc[hard & (fits["method"] == "copy"), ["status", "loss"]] = "failed", np.nan
    best, copy, *_ = excess_over_best(fits, "loss").itertuples()
    assert (best.method, copy.method, copy.failed) == ("good", "copy", 48)
    assert (copy.excess, copy.se) == (0, pytest.approx(0, abs=1e-12))


def test_a_copy_that_is_given_fewer_replicates_ties_with_its_original():
    fits = with_a_copy(made_up(0)).query("method != 'copy' or replicate < 5")
    first, second, *_ = excess_over_best(fits, "loss").itertuples()
    assert {first.method, second.method} == {"good", "copy"}
    assert (second.excess, second.se) == (0, pytest.approx(0, abs=1e-12))


def test_a_method_that_fails_is_never_the_best_but_a_failed_data_set_is_nobodys_fault():
    fits = with_a_copy(made_up(0), factor=0.5)
    fits.loc[fits["replicate"] == 0, ["status", "loss"]] = "failed", np.nan
    assert excess_over_best(fits, "loss")["method"][0] == "copy"
    fits.loc[1, ["status", "loss"]] = "failed", np.nan
    best, copy, *_ = excess_over_best(fits, "loss").itertuples()
    assert (best.method, copy.excess) == ("good", pytest.approx(-0.5))


def test_results_that_differ_by_rounding_tie():
    fits = with_a_copy(made_up(0), factor=1 - 2e-15)
    assert list(excess_over_best(fits, "loss")["excess"][:2]) == [0, 0]
    gaps = compare(fits, pairs_of(fits, [("copy", "good")]), ["loss"], Mean())
    assert (gaps[["difference", "lower", "upper"]] == 0).all(axis=None)

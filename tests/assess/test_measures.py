"""The measures beyond PMSE, against closed forms and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import matthews_corrcoef

from priorbench.assess import selection
from priorbench.core.estimates import central_interval
from priorbench.study.config.methods import listed_methods
from priorbench.study.simulation.summaries import inference
from priorbench.study.stages.prior_shapes.compute import prior_shapes


def test_intervals_from_few_draws_cover_as_they_should():
    rng, count = np.random.default_rng(1), 40_000
    draws, truth = rng.standard_normal((count, 79)), rng.standard_normal(count)
    lower, upper = central_interval(draws)
    for few in (draws[:5], draws[:5, :50], draws[:5, :3]):
        expected = np.quantile(few, [0.025, 0.975], axis=1, method="weibull")
        assert central_interval(few) == pytest.approx(expected)
    assert np.mean((lower <= truth) & (truth <= upper)) == pytest.approx(
        0.95, abs=4 * (0.95 * 0.05 / count) ** 0.5
    )


def test_both_rules_on_normal_posteriors():
    means = np.array([0.0, 0.3, -0.95, 1.4, -2.0, 5.0])
    draws = 3 * (means[:, None] + stats.norm.ppf(np.arange(0.5, 20_000) / 20_000))
    assert np.ptp(central_interval(draws), axis=0) == pytest.approx(6 * 1.96, rel=1e-3)
    near_zero = stats.norm.cdf(1 - means) - stats.norm.cdf(-1 - means)
    for (rule, level), kept in zip(selection.RULES, selection.kept_predictors(draws), strict=True):
        by_interval = np.abs(means) > stats.norm.ppf((1 + level) / 2)
        assert list(kept) == list(by_interval if rule == "interval" else near_zero <= level)


def test_a_slope_that_is_always_zero_is_never_kept():
    assert not selection.kept_predictors(np.zeros((1, 100))).any()


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=20), st.booleans(), st.booleans())
def test_the_matthews_correlation(pairs, first, second):
    truth, kept = np.array([(True, first), (False, second), *pairs]).T
    counts = [np.array([float(np.sum(kept & side))]) for side in (truth, ~truth)]
    correct, false, matthews = selection.selection_rates(*counts, truth.sum(), (~truth).sum())
    assert (correct[0], false[0]) == (kept[truth].mean(), kept[~truth].mean())
    assert matthews[0] == pytest.approx(matthews_corrcoef(truth, kept))


@pytest.mark.parametrize(
    ("zeros", "choices"), [(4, {"best": 0.7, "fixed": 0.5}), (0, {"fixed": 0.5})]
)
def test_the_best_level_needs_true_zeros(zeros, choices):
    row = {"condition": "c", "method": "m", "true_signals": 4}
    row["kept_signals"] = [4, 4, 4, 4, 4, 4, 4, 2, 0] * 2
    row["kept_zeros"] = [count * bool(zeros) for count in [4, 4, 4, 3, 2, 1, 0, 0, 0]] * 2
    conditions = pd.DataFrame([{"condition": "c", "signals": 4, "p": 4 + zeros}])
    table = inference.selection(inference.selection_levels(pd.DataFrame([row, row]), conditions))
    assert table.query("rule == 'interval'").set_index("choice")["level"].to_dict() == choices
    assert table["mcc"].isna().all() == (not zeros)


def test_prior_shapes_against_closed_forms():
    curves = dict(
        list(
            prior_shapes(listed_methods({}, ["ridge", "student_t", "lasso"]), 1).groupby(
                ["prior", "curve"]
            )
        )
    )
    for prior, law in {
        "ridge": stats.norm,
        "student_t": stats.cauchy,
        "lasso": stats.laplace,
    }.items():
        rows = curves[prior, "density"].query("x < 3")
        expected = (law.cdf(rows["x"] + 0.05) - law.cdf(rows["x"] - 0.05)) / 0.1
        assert (abs(rows["y"] - expected) < 4.5 * rows["se"]).all()
    ridge = curves["ridge", "shrinkage"]
    assert (abs(ridge["y"] - 0.5) < 4.5 * ridge["se"]).all()

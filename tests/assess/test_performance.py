"""The errors of held-out measures. benchmarks/performance_errors.py has more cases and runs."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import priorbench


def test_the_unit_of_a_column_changes_nothing():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.standard_normal(200), "day": rng.integers(19_000, 19_003, 200)})
    data["y"] = rng.binomial(1, expit(2 * data["x"]))
    in_days, in_nanoseconds = (
        priorbench.fit(own, "y", family="binomial", prior="normal").performance()
        for own in (data, data.assign(day=data["day"] * 8.64e13))
    )
    assert in_nanoseconds.to_numpy() == pytest.approx(in_days.to_numpy(), rel=0.05)
    auc = in_nanoseconds.loc["auc", "estimate"]
    assert auc == pytest.approx(roc_auc_score(data["y"], data["x"]), abs=0.02)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("prior", ["normal", pytest.param("horseshoe", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_with_no_signal_the_intervals_hold_the_truth(prior):
    runs, covered, slopes = 150, 0, []
    for run in range(runs):
        rng = np.random.default_rng(run)
        x, y = rng.standard_normal((120, 3)), rng.binomial(1, 0.5, 120)
        found = priorbench.fit(x, y, family="binomial", prior=prior, cores=1).performance()
        covered += abs(found.loc["auc", "estimate"] - 0.5) <= 1.96 * found.loc["auc", "se"]
        slopes.append(found.loc["calibration_slope", "estimate"])
    assert covered / runs > 0.95 - 3 * np.sqrt(0.95 * 0.05 / runs)
    slopes = np.array(slopes)
    assert np.isnan(slopes).mean() > 0.5 and not (slopes < -1).any()


def test_with_a_strong_signal_the_error_is_that_of_independent_rows():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1000, 2))
    y = rng.binomial(1, expit(x[:, 0]))
    found = priorbench.fit(x, y, family="binomial", prior="normal").performance()
    resamples = rng.integers(1000, size=(400, 1000))
    spread = np.std([roc_auc_score(y[rows], x[rows, 0]) for rows in resamples])
    assert found.loc["auc", "se"] == pytest.approx(spread, rel=4 / np.sqrt(2 * 400))
    slope = found.loc["calibration_slope"]
    assert abs(slope["estimate"] - 1) < slope["se"] < 0.1

"""Conditions and calibration in the cox family."""

import numpy as np
import pytest
from helpers import fit_of, resolved, small_study

from priorbench.assess.estimate import Estimate
from priorbench.assess.measures import MEASURES
from priorbench.core.errors import InputError
from priorbench.study.config.methods import listed_methods
from priorbench.study.stages.calibration.compute import calibrate, summarise
from priorbench.user_code.process import end_processes

COX = {"family": "cox", "censored": 0.4, "beta": [1, 0, -0.5], "n_train": 600, "n_test": 3000}
MINE = """
import numpy as np
from statsmodels.duration.hazard_regression import PHReg

def cox(x, y, rng, horizon):
    return np.append(0, PHReg(y[:, 0], x, y[:, 1]).fit().params)
"""


def test_every_kind_of_method_predicts_the_risk_by_the_horizon(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    methods = ["flat", {"name": "whole", "fit": {"prior": "flat"}}]
    methods.append({"name": "mine", "function": "mine.py:cox"})
    config, files = resolved(small_study(methods=methods, conditions={"a": COX}), tmp_path)
    outcomes = [fit_of(config, method, home=files.home) for method in range(3)]
    end_processes()
    assert [outcome.error for outcome in outcomes] == [None] * 3
    data = outcomes[0].data
    assert abs(data.y.mean() - 0.6) < 4 * np.sqrt(0.24 / 600)
    risks = -np.expm1(-data.horizon * np.exp(data.x_test @ data.beta))
    assert abs(data.y_test.mean() - risks.mean()) < 4 * np.sqrt(0.25 / 3000)
    ours, *others = (Estimate(outcome.row, data) for outcome in outcomes)
    excess = MEASURES["excess_risk"].of(ours, data)
    assert excess == pytest.approx(np.mean((ours.predictions - risks) ** 2))
    for other in others:  # They differ by Monte Carlo error, which is far below the data's.
        assert np.mean((other.predictions - ours.predictions) ** 2) < excess / 20
        np.testing.assert_allclose(other.slopes, ours.slopes, atol=0.015)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"family": "poisson"}, "censored has no meaning"), ({"n_val": 9}, "without n_val")],
)
def test_refusals(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        resolved(small_study(conditions={"a": COX | changes}), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prior", "clusters"),
    [
        ("adaptive", False),
        ("adaptive", "slopes"),
        ("regularized_horseshoe", False),
        ("ridge", True),
    ],
)
def test_it_is_calibrated(prior, clusters):
    entry = listed_methods({}, [prior])[0] | {"clustered": clusters}
    tests = summarise([calibrate(entry, 60, 1, "cox")])["calibration"]
    assert tests["passed"].all(), tests.to_string()

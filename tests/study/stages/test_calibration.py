import pytest
from helpers import FURTHER_PRIORS, PRIORS

from priorbench.study.config.methods import listed_methods
from priorbench.study.stages.calibration.compute import FALSE_ALARM, calibrate, summarise

OTHERS = ("poisson", "negative_binomial", "gamma", "student")
# `priorbench run calibration` has every pair.
CASES = [
    *((prior, "normal") for prior in PRIORS + FURTHER_PRIORS),
    ("regularized_horseshoe", "binomial"),
    *(pytest.param("regularized_horseshoe", family, marks=pytest.mark.slow) for family in OTHERS),
]


def outcome(prior, family="normal", **wrong_options):
    (entry,) = listed_methods({}, [prior])
    return summarise([calibrate(entry, 150, 1, family, **wrong_options)])["calibration"]


@pytest.mark.parametrize(("prior", "family"), CASES)
def test_ranks_are_uniform(prior, family):
    tests = outcome(prior, family)
    assert (tests["replicates"] == 150).all()
    assert tests["p_value"].min() > FALSE_ALARM / (len(tests) * len(CASES))
    assert (tests["unconverged"] + tests["failed"]).max() <= 3


@pytest.mark.parametrize(
    ("family", "wrong"), [("normal", {"sigma_scale": 0.02}), ("poisson", {"lambda_scale": 1000})]
)
def test_a_wrong_prior_is_caught(family, wrong):
    assert not outcome("lasso", family, **wrong)["passed"].all()

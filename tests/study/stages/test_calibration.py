import pytest
from helpers import FURTHER_PRIORS, PRIORS, slow

from priorbench.study.config.methods import listed_methods
from priorbench.study.stages.calibration.compute import FALSE_ALARM, calibrate, summarise

OTHERS = ("poisson", "negative_binomial", "gamma", "student")
# `priorbench run calibration` has every pair.
CASES = [
    ("ridge", "normal"),
    *slow(*((prior, "normal") for prior in PRIORS + FURTHER_PRIORS if prior != "ridge")),
    *slow(*(("regularized_horseshoe", family) for family in ("binomial", *OTHERS))),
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
    ("family", "wrong"),
    [("normal", {"sigma_scale": 0.02}), *slow(("poisson", {"lambda_scale": 1000}))],
)
def test_a_wrong_prior_is_caught(family, wrong):
    assert not outcome("lasso", family, **wrong)["passed"].all()

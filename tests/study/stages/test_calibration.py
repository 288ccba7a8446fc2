import pytest
from helpers import PRIORS

from priorbench.study.stages.calibration.compute import FALSE_ALARM, calibrate, summarise
from priorbench.study.stages.parts.methods import listed_methods


def outcome(prior, **wrong_options):
    (entry,) = listed_methods({}, [prior])
    return summarise([calibrate(entry, 150, seed=1, **wrong_options)])["calibration"]


@pytest.mark.parametrize("prior", PRIORS)
def test_ranks_are_uniform(prior):
    tests = outcome(prior)
    assert tests["p_value"].min() > FALSE_ALARM / (len(tests) * len(PRIORS))
    assert (tests["unconverged"] + tests["failed"]).max() <= 3


def test_a_wrong_prior_is_caught():
    assert not outcome("lasso", sigma_scale=0.02)["passed"].all()

"""Settings and data that get one message."""

import pandas as pd
import pytest
from helpers import ROOT, simulated

import priorbench
from priorbench import InputError

X, Y = simulated(30, [1, 0])


@pytest.mark.parametrize("value", [1e300, 1e-300, 10**400])
@pytest.mark.parametrize(
    ("prior", "option"),
    [
        ("normal", "scale"),
        ("normal", "intercept_scale"),
        ("t", "nu"),
        ("lasso", "sigma_scale"),
        ("flat", "sigma"),
        ("g", "g"),
        ("nig", "variance"),
    ],
)
def test_an_option_beyond_floating_point(prior, option, value):
    with pytest.raises(InputError, match=option):
        priorbench.fit(X, Y, prior=prior, options={option: value})


@pytest.mark.parametrize("cores", ["2", 1.5, 0, True])
def test_cores_that_are_no_count(cores):
    with pytest.raises(InputError, match="cores must be a whole number"):
        priorbench.fit(X, Y, cores=cores)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("priors", [["lasso", "ridge"], ["cv_lasso", "cv_ridge"]])
@pytest.mark.parametrize(("family", "outcome"), [("poisson", "a count"), ("binomial", "an event")])
def test_one_event_cannot_be_cross_validated(family, outcome, priors):
    data = pd.read_csv(ROOT / "tests/inputs/one_count.csv")
    data["y"] = data["y"].clip(upper=1) if family == "binomial" else data["y"]
    with pytest.raises(InputError, match=f"Only one row has {outcome}"):
        priorbench.compare(data, "y", family=family, priors=priors, max_iterations=300)

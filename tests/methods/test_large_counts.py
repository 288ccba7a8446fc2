"""Cross-validated penalties where the data leave very little doubt."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

import priorbench

PRIORS = ["cv_lasso", "cv_ridge", "cv_elastic_net"]


def table(family, size):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.standard_normal((100, 3)), columns=list("abc"))
    eta = data["a"] - 0.6 * data["b"]
    if family == "poisson":
        return data.assign(y=rng.poisson(size * np.exp(eta)))
    return data.assign(y=rng.binomial(size, expit(eta)), m=size)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("family", ["poisson", "binomial"])
@pytest.mark.parametrize("size", [100, 1000, 10**6])
def test_large_counts_give_about_the_maximum_likelihood(prior, family, size):
    data, binomial = table(family, size), family == "binomial"
    found = priorbench.fit(data, "y", family=family, prior=prior, trials="m" if binomial else None)
    y = np.column_stack([data["y"], size - data["y"]]) if binomial else data["y"]
    law = sm.families.Binomial() if binomial else sm.families.Poisson()
    exact = sm.GLM(y, sm.add_constant(data[list("abc")]), law).fit()
    assert (abs(found.summary()["mean"].to_numpy() - exact.params) < 2 * exact.bse).all()


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("unit", [1e-9, 1e9, 1e15])
def test_the_unit_of_exposure_moves_only_the_intercept(prior, unit):
    plain, scaled = (
        priorbench.fit(
            table("poisson", 2).assign(t=t), "y", family="poisson", exposure="t", prior=prior
        ).summary()["mean"]
        for t in (1.0, unit)
    )
    scaled["Intercept"] += np.log(unit)
    assert plain["a"] > 0.8
    assert scaled.to_numpy() == pytest.approx(plain.to_numpy(), abs=1e-6)

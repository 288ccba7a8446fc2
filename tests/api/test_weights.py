"""Weights are frequencies, whole or not, and the estimators' default prior."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import simulated

import priorbench
from priorbench import InputError, ShrinkageClassifier, ShrinkageRegressor
from priorbench.core.posterior import pooled

X, Y = simulated(60, [1, -2, 0])


@pytest.mark.parametrize("prior", ["flat", "g", "nig", "ridge", "horseshoe", "normal"])
@pytest.mark.parametrize("weights", [np.append(2000.5, np.full(59, 2000)), np.linspace(1, 9, 60)])
def test_fractional_weights_are_frequencies(prior, weights):
    draws = pooled(ShrinkageRegressor(prior, ess=4000).fit(X, Y, weights)._model.posterior.slopes)[
        :2
    ]
    exact = sm.GLM(Y, sm.add_constant(X), freq_weights=weights).fit()
    assert draws.std(axis=1) == pytest.approx(exact.bse[1:3], rel=4 / np.sqrt(2 * 4000))
    assert (abs(draws.mean(axis=1) - exact.params[1:3]) < exact.bse[1:3] / 4).all()


def test_the_classifier_takes_fractional_weights_as_frequencies():
    y, weights = (Y + 3 * X[:, 2] ** 3 > 0).astype(int), np.linspace(50, 99.5, 60)
    draws = pooled(ShrinkageClassifier(ess=4000).fit(X, y, weights)._model.posterior.slopes)
    exact = sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), freq_weights=weights).fit()
    assert draws.std(axis=1) == pytest.approx(exact.bse[1:], rel=4 / np.sqrt(2 * 4000))


@pytest.mark.parametrize("weight", [1e300, 1e308, 1 / 60, 1e-300])
def test_weights_that_cannot_be_frequencies_are_refused(weight):
    with pytest.raises(InputError, match="how many times each row was seen"):
        ShrinkageRegressor().fit(X, Y, sample_weight=weight)


def test_an_exact_prior_does_not_write_heavy_rows_out():
    data = pd.DataFrame(X, columns=list("abc")).assign(y=Y, w=200_000)
    summary = priorbench.fit(data, "y", weights="w", prior="flat").summary()
    exact = sm.GLM(Y, sm.add_constant(X), freq_weights=data["w"].to_numpy()).fit()
    assert summary["mean"][:4].to_numpy() == pytest.approx(exact.params)
    assert summary["sd"][:4].to_numpy() == pytest.approx(exact.bse, rel=1e-5)
    with pytest.raises(InputError, match="written out"):
        priorbench.fit(data, "y", weights="w", prior="cv_lasso")


@pytest.mark.parametrize(("prior", "p"), [("flat", 3), ("g", 3), ("nig", 3), ("nig", 250)])
def test_an_exact_prior_takes_a_weight_as_repeated_rows(prior, p):
    x, y = simulated(20, [1] * p)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y, w=np.arange(20) % 3 + 1)
    repeated = data.loc[data.index.repeat(data["w"])].drop(columns="w")
    weighted = priorbench.fit(data, "y", weights="w", prior=prior)
    written_out = priorbench.fit(repeated.reset_index(drop=True), "y", prior=prior)
    pd.testing.assert_frame_equal(weighted.summary(), written_out.summary())
    assert weighted.log_marginal_likelihood == pytest.approx(written_out.log_marginal_likelihood)


@pytest.mark.filterwarnings("ignore")
def test_the_estimators_default_prior():
    assert ShrinkageRegressor().fit(X, Y).prior_ == "adaptive"
    assert ShrinkageClassifier().fit(X, Y > 0).prior_ == "adaptive"
    assert ShrinkageRegressor("ridge").fit(X, Y).prior_ == "ridge"

"""Every method goes through both doors."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import fit_of, simulated, small_study

import priorbench
from priorbench.core.seeds import named_seed
from priorbench.study.config.resolve import resolve_config

X, Y = simulated(40, [2, 0, -1, 0])
NOT_SHRINKAGE = ["eb_ridge", "eb_lasso", "cv_lasso", "cv_ridge", "forward_bic", "least_squares"]
NOT_SHRINKAGE += ["robust_average", "flat", "g", "nig"]


@pytest.mark.parametrize("name", NOT_SHRINKAGE)
def test_a_study_and_a_user_get_the_same_fit(name, tmp_path):
    config = resolve_config(small_study(methods=[name]))
    row, data, theirs, _ = fit_of(config)
    assert row["status"] == "ok"
    seed = named_seed(config["seed"], "fit", "a", 1, name)
    fit = priorbench.fit(data.x, data.y, prior=name, seed=seed)
    summary = fit.summary().iloc[:4]
    # Only model averaging has an exact mean that its draws estimate.
    allowed = 4 * summary["mcse"] * (name == "robust_average")
    assert (abs(summary["mean"] - theirs.coefficients) <= allowed.fillna(0) + 1e-10).all()
    json.dumps(fit.to_dict(), allow_nan=False)
    assert "x1" in str(fit)
    fit.save(tmp_path)
    assert priorbench.load(tmp_path).predict(data.x).equals(fit.predict(data.x))


def test_a_classical_fit_says_what_it_lacks():
    fit = priorbench.fit(X, Y, prior="least_squares")
    expected = sm.OLS(Y, sm.add_constant(X)).fit()
    assert fit.predict(X)["mean"].to_numpy() == pytest.approx(expected.fittedvalues)
    assert fit.predict(X)["new_lower"].isna().all()
    with pytest.raises(priorbench.InputError, match="needs a posterior"):
        fit.loo()


def test_compare_takes_any_method():
    table = priorbench.compare(X, Y, priors=["ridge", "eb_ridge", "cv_lasso", "flat"]).table
    assert len(table) == 4
    assert np.all(table["mse"] < Y.var() / 2)


def test_constant_columns_get_no_coefficient():
    x = np.insert(X, [0, 2, 2, 4], 7.0, axis=1)
    found, plain = (priorbench.ShrinkageRegressor("lasso").fit(part, Y) for part in (x, X))
    assert list(found.coef_) == list(np.insert(plain.coef_, [0, 2, 2, 4], 0.0))
    assert found.predict(x, True)[1] == pytest.approx(plain.predict(X, True)[1])

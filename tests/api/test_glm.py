"""GLM posteriors against quadrature."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

import priorbench
from priorbench import InputError
from priorbench.core.response import Response
from priorbench.families.parts.family import Family

N = 30
X = np.linspace(-1, 1, N) / np.linspace(-1, 1, N).std(ddof=1)
SLOPE_PRIORS = {"normal": stats.norm, "t": stats.t(4), "cauchy": stats.cauchy}


def data_for(family, scale=1.0):
    y = Family.named(*family).simulate(np.random.default_rng(2), 0.8 + 0.3 * X, scale, 3.0)
    return pd.DataFrame({"y": y, "x": X})


def on_a_grid(fit, family, y, scale, log_prior):
    """Points (intercept, slope, dispersion), their log posterior and each row's log likelihood."""
    summary = fit.summary()
    axes = [row["mean"] + row["sd"] * np.linspace(-7, 7, 45) for _, row in summary[:2].iterrows()]
    axes.append(np.exp(np.linspace(-2, 14, 130)) if family.dispersion else np.ones(1))
    a, b, dispersion = (axis.ravel() for axis in np.meshgrid(*axes))
    response = Response(y[:, None], np.asarray(scale))
    with np.errstate(all="ignore"):
        eta = a + b * X[:, None]
        rows = np.nan_to_num(family.log_likelihood(response, eta, dispersion), nan=-1e300)
    on_log_scale = {
        "gamma": -0.5 * np.log(dispersion) - dispersion**-0.5,
        "negative_binomial": -0.5 * np.log(dispersion) - dispersion**-0.5,
    }
    log_weights = rows.sum(axis=0) + log_prior(a, b) + on_log_scale.get(family.name, 0)
    return np.array([a, b, dispersion]), log_weights - logsumexp(log_weights), rows


@pytest.mark.parametrize(
    ("name", "link", "prior"),
    [
        *(("poisson", "log", prior) for prior in ("normal", "t", "cauchy", "flat")),
        ("binomial", "logit", "cauchy"),
        ("binomial", "probit", "normal"),
        ("binomial", "cloglog", "flat"),
        ("normal", "identity", "t"),
        ("gamma", "log", "normal"),
        ("gamma", "inverse", "normal"),
        ("negative_binomial", "log", "normal"),
    ],
)
def test_matches_quadrature(name, link, prior):
    role = {"binomial": "trials", "poisson": "exposure", "negative_binomial": "exposure"}.get(name)
    scale = 3.0 if role else 1.0
    data, family = data_for((name, link), scale), Family.named(name, link)
    roles = {role: "m"} if role else {}
    options = {} if prior == "flat" else {"scale": 0.1, "intercept_scale": 2.0}
    fit = priorbench.fit(
        data.assign(m=scale) if role else data,
        "y",
        **{"family": name, "link": link, "prior": prior, "options": options, **roles},
        standardize=False,
        ess=8000,
    )

    def log_prior(a, b):
        return (
            0 if prior == "flat" else stats.norm.logpdf(a / 2) + SLOPE_PRIORS[prior].logpdf(b / 0.1)
        )

    points, log_weights, rows = on_a_grid(fit, family, data.y.to_numpy(), scale, log_prior)
    summary = fit.summary().dropna()
    expected = (points @ np.exp(log_weights))[: len(summary)]
    assert (abs(summary["mean"] - expected) <= 4 * summary["mcse"]).all()
    if not family.dispersion:
        criteria = fit.to_dict()["criteria"]
        mean_deviance = -2 * rows.sum(axis=0) @ np.exp(log_weights)
        at_mean = (
            -2
            * family.log_likelihood(Response(data.y, scale), expected[0] + expected[1] * X, 1).sum()
        )
        assert abs(criteria["dic"] - (2 * mean_deviance - at_mean)) <= 4 * criteria["dic_mcse"]
        # Both are averages of the same log likelihoods, and elpd is on half of DIC's scale.
        exact_loo = -logsumexp(log_weights - rows, axis=1).sum()
        assert abs(criteria["elpd_loo"] - exact_loo) <= 4 * criteria["dic_mcse"] / 2


COUNTS = data_for(("poisson",))


def test_a_predictor_near_3000_agrees_with_the_rescaled_fit():
    near, far = (
        priorbench.fit(d, "y", family="poisson") for d in (COUNTS, COUNTS.assign(x=3000 + X))
    )
    a, b = near.summary().loc["x"], far.summary().loc["x"]
    assert abs(a["mean"] - b["mean"]) <= 4 * np.hypot(a["mcse"], b["mcse"])


def test_twice_the_exposure_gives_twice_the_mean(tmp_path):
    priorbench.fit(COUNTS.assign(t=2 + X), "y", family="poisson", exposure="t").save(
        tmp_path / "fit"
    )
    fit = priorbench.load(tmp_path / "fit")
    once, twice = fit.predict(pd.DataFrame({"t": [1.5, 3], "x": 0.2}))["mean"]
    assert twice == pytest.approx(2 * once)
    with pytest.raises(InputError, match="lack the column 't'"):
        fit.predict(COUNTS)
    with pytest.raises(InputError, match=r"'t', row 0: 0\.0 is not a positive exposure"):
        fit.predict(COUNTS.assign(t=0))


def test_separation_is_reported_and_refuses_the_flat_prior():
    data = pd.DataFrame({"y": np.where(X > 0, "yes", "no"), "x": X})
    with pytest.warns(priorbench.SamplingWarning, match="Separation.*'x'"):
        fit = priorbench.fit(data, "y", family="binomial")
    assert fit.selected() == ["x"]
    assert "y = yes" in str(fit)
    with pytest.raises(InputError, match="Separation"):
        priorbench.fit(data, "y", family="binomial", prior="flat")


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        ([1, 2.7, 3], {"family": "poisson"}, r"row 1: .* not 2\.7"),
        ([1, 2, -1], {"family": "negative_binomial"}, "row 2: .* not -1"),
        ([0, 1, 2], {"family": "binomial"}, "0 or 1, not 2"),
        (["a", "b", "c"], {"family": "binomial"}, "two classes"),
        ([0, 1, 5], {"family": "binomial", "trials": "m"}, "from 0 to the trials"),
        ([0, 1, 2], {"family": "gamma"}, "positive"),
        ([0, 1, 2], {"family": "poisson", "prior": "g"}, "only for the normal family"),
        ([0, 1, 2], {"family": "poisson", "prior": "lasso", "options": {"sigma_scale": 1}}, "no σ"),
        ([0, 1, 1], {"family": "binomial", "prior": "lasso", "options": {"mean_rate": 2}}, "below"),
        ([0, 1, 2], {"family": "poisson", "link": "logit"}, "takes the link"),
        ([0, 1, 2], {"exposure": "m"}, "conflicts"),
    ],
)
def test_impossible_requests_are_refused(values, settings, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(pd.DataFrame({"y": values, "x": [1, 2, 4], "m": [2, 3, 4]}), "y", **settings)

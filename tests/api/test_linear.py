"""The exact linear models against statsmodels, SciPy and PyMC."""

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import reference_table, simulated
from scipy import stats

import priorbench
from priorbench import InputError

HALD = reference_table("hald")
X = sm.add_constant(HALD.iloc[:, 1:]).to_numpy()
OLS = sm.OLS(HALD.y.to_numpy(), X).fit()
NIG = {"mean": [50, 1, 0, 0, 0], "variance": np.diag([90.0, 2, 1, 1, 1]) + 0.1, "a": 3, "b": 9}


def exact(prior="flat", data=HALD, **options):
    return priorbench.fit(data, "y", prior=prior, options=options, standardize=False)


def test_the_flat_prior_gives_the_classical_intervals():
    fit = exact()
    assert fit.summary(0.9)[["lower", "upper"]][:-1].to_numpy() == pytest.approx(OLS.conf_int(0.1))
    variance = stats.invgamma(4, scale=OLS.ssr / 2)
    sigma = fit.summary().loc["sigma"]
    assert sigma["mean"] == pytest.approx(variance.expect(np.sqrt))
    assert sigma["sd"] ** 2 + sigma["mean"] ** 2 == pytest.approx(variance.mean())
    assert [sigma["lower"] ** 2, sigma["upper"] ** 2] == pytest.approx(variance.interval(0.95))
    classical = OLS.get_prediction(X).summary_frame().drop(columns="mean_se")
    assert fit.predict(HALD).to_numpy() == pytest.approx(classical.to_numpy())
    assert fit.log_marginal_likelihood is None
    assert fit.to_dict()["sigma"]["rhat"] is None


def test_a_known_sigma_and_an_inverse_gamma():
    unit = np.sqrt(np.diag(OLS.normalized_cov_params))
    known = exact(sigma=2).summary()[:-1]
    assert known["upper"].to_numpy() == pytest.approx(stats.norm.ppf(0.975, OLS.params, 2 * unit))
    expected = stats.t.std(8 + 6, scale=unit * np.sqrt((OLS.ssr + 18) / (8 + 6)))
    assert exact(a=3, b=9).summary()["sd"][:-1].to_numpy() == pytest.approx(expected)


def test_the_nig_marginal_and_predictive_are_multivariate_t():
    def marginal(rows):
        shape = 9 / 3 * (np.eye(rows) + X[:rows] @ NIG["variance"] @ X[:rows].T)
        return stats.multivariate_t(X[:rows] @ NIG["mean"], shape, df=6).logpdf(HALD.y[:rows])

    assert exact("nig", **NIG).log_marginal_likelihood == pytest.approx(marginal(13))
    new = exact("nig", HALD[:12], **NIG).predict(HALD[12:]).iloc[0]
    scale = (new["new_upper"] - new["mean"]) / stats.t.ppf(0.975, 18)
    density = stats.t.logpdf(HALD.y[12], 18, new["mean"], scale)
    assert density == pytest.approx(marginal(13) - marginal(12))


def test_the_g_prior_shrinks_and_has_its_bayes_factor():
    fit, null = exact("g", g=5), exact("g", HALD[["y"]])
    assert fit.summary()["mean"][1:-1].to_numpy() == pytest.approx(5 / 6 * OLS.params[1:])
    expected = 4 * np.log(6) - 6 * np.log1p(5 * (1 - OLS.rsquared))
    assert fit.log_marginal_likelihood - null.log_marginal_likelihood == pytest.approx(expected)


def test_influence_is_what_a_refit_shows():
    fit, classical = exact(), OLS.get_influence()
    assert fit.cases()["cook_distance"].to_numpy() == pytest.approx(classical.cooks_distance[0])
    assert fit.influence([7])["cook_distance"] == pytest.approx(classical.cooks_distance[0][7])
    for prior, options in (("flat", {}), ("nig", NIG)):
        whole, part = exact(prior, **options), exact(prior, HALD.drop([2, 7]), **options)
        change = (part.summary() - whole.summary())["mean"][:-1].to_numpy()
        assert whole.influence([2, 7])["change"].to_numpy() == pytest.approx(change)


def test_error_intervals_and_outlier_probabilities_match_simulation():
    fit = priorbench.fit(HALD, "y", prior="flat", ess=200_000)
    draws = fit.parts.fitted.posterior.stacked.reshape(6, -1)
    errors, cases = HALD.y.to_numpy()[:, None] - X @ draws[:-1], fit.cases(k=1.5)
    allowed = 4 * 0.5 / draws.shape[1] ** 0.5
    chances = np.mean(abs(errors) > 1.5 * draws[-1], axis=1)
    assert cases["outlier_probability"].to_numpy() == pytest.approx(chances, abs=allowed)
    below = np.mean(errors < cases["lower"].to_numpy()[:, None], axis=1)
    assert below == pytest.approx(0.025, abs=allowed * 2 * (0.025 * 0.975) ** 0.5)


def test_improper_posteriors_are_refused():
    with pytest.raises(InputError, match="Too few rows"):
        priorbench.fit(*simulated(5, np.ones(4)), prior="flat")
    with pytest.raises(InputError, match="'z' is a combination"):
        exact(data=HALD.assign(z=HALD.x1 - HALD.x2))
    with pytest.raises(InputError, match="either sigma"):
        exact(sigma=1, a=1, b=1)


@pytest.mark.slow
def test_the_nig_posterior_matches_pymc():
    from priorbench.core.posterior import Sampling
    from priorbench.inference.nuts import sampler as nuts
    from priorbench.numerics.pymc_bridge import pm, pt
    from priorbench.numerics.summary import summarise_draws

    with pm.Model() as model:
        sigma = pt.sqrt(pm.InverseGamma("variance", NIG["a"], NIG["b"]))
        root = np.linalg.cholesky(NIG["variance"])
        beta = np.array(NIG["mean"]) + root @ pm.Normal("whitened", 0, sigma, shape=5)
        pm.Normal("y", X @ beta, sigma, observed=HALD.y.to_numpy())
        pm.Deterministic("parameters", pt.concatenate([beta, sigma[None]]))
    trace = nuts.draw(nuts.compile_model(model), {}, 10_000, Sampling(cores=1), 1, 0.9)
    sampled, ours = summarise_draws(trace.draws, 0.95), exact("nig", **NIG).summary()
    assert (abs(sampled["mean"] - ours["mean"].to_numpy()) <= 4 * sampled["mcse"]).all()
    assert (abs(sampled["sd"] / ours["sd"].to_numpy() - 1) <= 4 * (2 / sampled["ess"]) ** 0.5).all()


@pytest.mark.parametrize("standardize", [True, False])
def test_wide_nig_is_the_dense_one(standardize):
    rng = np.random.default_rng(0)
    x, y, variances = rng.normal(3, 2, (12, 230)), rng.normal(5, 3, 12), rng.random(231) + 0.1
    wide, dense = (
        priorbench.fit(
            x, y, prior="nig", options={"variance": v, "mean": 0.1}, standardize=standardize
        )
        for v in (variances, np.diag(variances))
    )
    assert wide.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood)
    for part in (
        *(lambda fit: fit.summary(), lambda fit: fit.predict(x[:3] + 1), lambda fit: fit.cases()),
        lambda fit: fit.influence([1, 2])["change"],
    ):
        np.testing.assert_allclose(part(wide), part(dense), rtol=1e-5, atol=1e-8)
    draws = wide.to_arviz()["posterior"]["beta"].to_numpy().reshape(-1, 231)
    assert np.mean(draws.std(axis=0) / wide.summary()["sd"][:-1]) == pytest.approx(1, abs=0.03)

"""Random intercepts, against quadrature."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import priorbench

ESS = 3000


def half_t(tau, scale):
    return stats.t.logpdf(tau / scale, 3)


def normalised(log_density):
    weights = np.exp(log_density - log_density.max())
    return weights / weights.sum()


def assert_agrees(fit, exact):
    summary = fit.summary()
    assert fit.converged
    for name, mean in exact.items():
        assert abs(summary.loc[name, "mean"] - mean) < 4 * summary.loc[name, "mcse"], name


def clinics(rng, sizes, sd):
    g = np.repeat(np.arange(len(sizes)), sizes)
    table = pd.DataFrame({"g": g, "treated": g % 2, "x": rng.standard_normal(len(g))})
    return table, 0.5 * table["x"] + sd * rng.standard_normal(len(sizes))[g]


def linear_posterior(table, terms, grids):
    """Under flat coefficients, which integrate out: the means of them, of σ and of each sd, and
    the sd of the first slope. `grids` are even in the logs of σ and the sds."""
    x = np.column_stack([np.ones(len(table)), table["treated"], table["x"]])
    y, shared = table["y"].to_numpy(), [np.equal.outer(*[table[g].to_numpy()] * 2) for g in terms]
    points = np.array(np.meshgrid(*grids)).reshape(len(grids), -1).T
    heights, moments = [], []
    for sigma, *taus in points:
        covariance = sigma**2 * np.eye(len(y)) + np.tensordot(np.square(taus), shared, 1)
        root = np.linalg.cholesky(covariance)
        whitened = np.linalg.solve(root, np.column_stack([x, y]))
        triangle = np.linalg.qr(whitened, mode="r")
        inverse = np.linalg.inv(triangle[:3, :3])
        beta = inverse @ triangle[:3, 3]
        determinants = np.log(np.diag(root)).sum() + np.log(np.abs(np.diag(triangle)[:3])).sum()
        heights.append(-determinants - triangle[3, 3] ** 2 / 2)
        moments.append([*beta, sigma, *taus, beta[1] ** 2 + inverse[1] @ inverse[1]])
    taus = points[:, 1:]
    weights = normalised(heights + np.sum(half_t(taus, y.std(ddof=1)) + np.log(taus), axis=1))
    *means, square = weights @ np.array(moments)
    names = ["Intercept", "treated", "x", "sigma", *(f"sd({g})" for g in terms)]
    return dict(zip(names, means, strict=True)), np.sqrt(square - means[1] ** 2)


@pytest.mark.parametrize("sd", [0.0, 3.0])
def test_a_linear_model_matches_quadrature(sd):
    rng = np.random.default_rng(1)
    table, eta = clinics(rng, rng.integers(1, 10, 10), sd)
    table["y"] = 100 + 7 * (eta + rng.standard_normal(len(table)))
    grids = np.geomspace(3, 15, 25), np.geomspace(0.005, 200, 70)
    exact, spread = linear_posterior(table, ["g"], grids)
    fit = priorbench.fit(table, formula="y ~ treated + x + (1 | g)", prior="flat", ess=ESS)
    assert_agrees(fit, exact)
    assert fit.summary().loc["treated", "sd"] == pytest.approx(spread, rel=4 / np.sqrt(ESS))


@pytest.mark.parametrize("nested", [True, False])
def test_two_terms_match_quadrature(nested):
    rng = np.random.default_rng(2)
    table, eta = clinics(rng, [6] * 6, 1.5)
    table["h"] = np.arange(36) // 3 if nested else np.arange(36) % 6
    table["y"] = eta + 1.5 * rng.standard_normal(12)[table["h"]] + rng.standard_normal(36)
    grids = np.geomspace(0.4, 2.5, 13), *[np.geomspace(0.004, 40, 26)] * 2
    exact, _ = linear_posterior(table, ["g", "h"], grids)
    formula = "y ~ treated + x + (1 | g) + (1 | h)"
    assert_agrees(priorbench.fit(table, formula=formula, prior="flat", ess=ESS), exact)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_other_families_match_quadrature(family):
    rng = np.random.default_rng(3)
    table, eta = clinics(rng, [4] * 15, 1.0)
    table["y"] = (
        rng.poisson(np.exp(eta)) if family == "poisson" else rng.binomial(1, special.expit(eta))
    )
    # Each group's likelihood depends on its total alone, at each value of its linear predictor.
    totals, levels = table.groupby("g")["y"].sum().to_numpy(), np.linspace(-45, 45, 4501)
    cumulant = np.exp(levels) if family == "poisson" else np.logaddexp(0, levels)
    each = np.exp(totals[:, None] * levels - 4 * cumulant)
    centres, taus = np.linspace(-6, 6, 121), np.linspace(0.04, 12, 150)
    heights = [
        np.log(each @ stats.norm.pdf(levels[:, None], centres, tau) + 1e-300).sum(axis=0)
        for tau in taus
    ]
    weights = normalised(heights + half_t(taus, 2.5)[:, None])
    exact = {"Intercept": weights.sum(axis=0) @ centres, "sd(g)": weights.sum(axis=1) @ taus}
    fit = priorbench.fit(table, formula="y ~ (1 | g)", family=family, prior="flat", ess=ESS)
    assert_agrees(fit, exact)


def test_the_adaptive_sampler_matches_quadrature():
    """With one slope its prior is N(0, σ²W), where W/(1 + W) is uniform."""
    rng = np.random.default_rng(4)
    table, eta = clinics(rng, [5] * 8, 1.0)
    table["y"] = eta + 2 * table["treated"] + rng.standard_normal(40)
    x, y = (stats.zscore(table[name].to_numpy(), ddof=1) for name in ("treated", "y"))
    # The design is balanced, so groups' means and the rest are independent.
    means, of_x = y.reshape(8, 5).mean(axis=1), x[::5]
    within, slope = np.sum(y**2) - 5 * means @ means, means @ of_x / (of_x @ of_x)
    between = np.sum((means - slope * of_x) ** 2)
    grids = np.geomspace(0.2, 1.5, 40), np.geomspace(1e-3, 20, 90), np.geomspace(1e-5, 1e5, 90)
    sigma, tau, odds = np.meshgrid(*grids)
    of_mean, of_prior = tau**2 + sigma**2 / 5, sigma**2 * odds
    of_slope = of_prior + of_mean / (of_x @ of_x)
    height = (
        -32 * np.log(sigma)
        - within / (2 * sigma**2)
        - 3 * np.log(of_mean)
        - between / (2 * of_mean)
    )
    height += stats.norm.logpdf(slope, 0, np.sqrt(of_slope)) + half_t(tau, 1) + np.log(tau)
    weights, unit = normalised(height + np.log(odds) - 2 * np.log1p(odds)), table["y"].std()
    exact = {
        "treated": np.sum(weights * slope * of_prior / of_slope) * unit / table["treated"].std(),
        "sigma": np.sum(weights * sigma) * unit,
        "sd(g)": np.sum(weights * tau) * unit,
    }
    assert_agrees(priorbench.fit(table, formula="y ~ treated + (1 | g)", ess=ESS), exact)


def test_many_groups_give_what_statsmodels_does():
    from statsmodels.formula.api import mixedlm

    rng = np.random.default_rng(5)
    table, eta = clinics(rng, rng.integers(2, 9, 400), 0.8)
    table["y"] = eta + rng.standard_normal(len(table))
    theirs = mixedlm("y ~ treated + x", table, groups="g").fit()
    fit = priorbench.fit(table, formula="y ~ treated + x + (1 | g)", prior="flat", ess=ESS)
    assert_agrees(fit, theirs.fe_params)
    ours = fit.summary()
    np.testing.assert_allclose(ours["sd"][:3], theirs.bse_fe, rtol=4 / np.sqrt(2 * ESS))
    # A mode and a mean differ by about 1/√400 of an sd, beside our Monte Carlo error.
    for name, variance in (("sigma", theirs.scale), ("sd(g)", theirs.cov_re.iloc[0, 0])):
        allowed = 4 * ours.loc[name, "mcse"] + 2 * ours.loc[name, "sd"] / np.sqrt(400)
        assert abs(ours.loc[name, "mean"] - np.sqrt(variance)) < allowed


@pytest.mark.parametrize("settings", [{}, {"keep": ["treated"]}, {"prior": "flat"}])
def test_a_few_large_groups_converge_soon(settings):
    rng = np.random.default_rng(6)
    table, eta = clinics(rng, [150] * 3, 0.3)
    table["y"] = eta + rng.standard_normal(450)
    formula = "y ~ treated + x + (1 | g)"
    assert priorbench.fit(table, formula=formula, max_iterations=4000, **settings).converged

"""Random slopes, against importance sampling and PyMC."""

import numpy as np
import pandas as pd
import pytest
from helpers import slow
from scipy import special, stats

import priorbench
from priorbench.numerics.diagnostics import mean_error

ESS = 3000


def visits(rng, groups, size):
    g = np.repeat(np.arange(groups), size)
    table = pd.DataFrame({"g": g, "x": rng.normal(2, 1.5, len(g)), "z": rng.normal(size=len(g))})
    shared = rng.standard_normal(groups)[g]
    slopes = 0.5 + 0.4 * shared + 0.3 * rng.standard_normal(groups)[g]
    return table, shared + slopes * table["x"] + 0.5 * rng.normal(size=groups)[g] * table["z"]


def correlations(rng, size, count):
    """LKJ(2), by rejection: its density is the determinant."""
    upper = np.triu(rng.uniform(-1, 1, (5 * count, size, size)), 1)
    tried = upper + upper.mT + np.eye(size)
    return tried[rng.random(len(tried)) < np.linalg.det(tried)][:count]


def by_importance(table, groupings, slopes, correlated, count):
    """Posterior means and their errors. The flat coefficients and the effects integrate out. The
    correlations are drawn from their prior, and the sds from log-normals."""
    rng, size, y = np.random.default_rng(0), 1 + len(slopes), table["y"].to_numpy()
    x = np.column_stack([np.ones(len(y)), table[slopes]])
    to_user = np.diag(np.append(1, 1 / table[slopes].std()))
    to_user[0, 1:] = -table[slopes].mean() / table[slopes].std() * correlated
    of_sigma, of_sd = stats.lognorm(0.25, scale=0.9), stats.halfcauchy(scale=1.0)
    sigma = of_sigma.rvs(count, rng)
    logs, named = -np.log(sigma) - of_sigma.logpdf(sigma), {"sigma": sigma}
    covariance = sigma[:, None, None] ** 2 * np.eye(len(y))
    for g in groupings:
        sds = of_sd.rvs((count, size), rng)
        logs += np.sum(stats.t.logpdf(sds / y.std(ddof=1), 3) - of_sd.logpdf(sds), axis=1)
        inner = correlations(rng, size, count) if correlated else np.eye(size)
        own = to_user @ (sds[:, None] * inner * sds[..., None]) @ to_user.T
        covariance += x @ own @ x.T * np.equal.outer(*[table[g].to_numpy()] * 2)
        sds = np.sqrt(np.diagonal(own, axis1=1, axis2=2))
        named |= {f"sd({g})": sds[:, 0], f"sd(x | {g})": sds[:, 1]}
        if correlated:
            named[f"cor(Intercept, x | {g})"] = own[:, 0, 1] / sds[:, 0] / sds[:, 1]
        if size == 3:
            named[f"cor(x, z | {g})"] = own[:, 1, 2] / sds[:, 1] / sds[:, 2]
    both = np.column_stack([x, y])
    products = both.T @ np.linalg.solve(covariance, both)
    beta = np.linalg.solve(products[:, :-1, :-1], products[:, :-1, -1:])[..., 0]
    left = products[:, -1, -1] - np.sum(beta * products[:, -1, :-1], axis=1)
    logs -= (np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(products[:, :-1, :-1])[1]) / 2
    weights = special.softmax(logs - left / 2)
    assert 1 / np.sum(weights**2) > 300
    named |= {"Intercept": beta[:, 0], "x": beta[:, 1]}
    return {k: (weights @ v, np.linalg.norm(weights * (v - weights @ v))) for k, v in named.items()}


@pytest.mark.parametrize(
    ("terms", "groupings", "slopes", "count"),
    [
        ("(x | g)", ["g"], ["x"], 12_000),
        *slow(
            ("(x | g)", ["g"], ["x"], 100_000),
            ("(x || g)", ["g"], ["x"], 100_000),
            ("(x + z | g)", ["g"], ["x", "z"], 100_000),
            ("(x | g) + (x | h)", ["g", "h"], ["x"], 100_000),
        ),
    ],
)
def test_a_linear_model_matches_importance_sampling(terms, groupings, slopes, count):
    rng = np.random.default_rng(1)
    table, eta = visits(rng, 6, 4 if len(slopes) == 1 else 5)
    table = table.assign(y=eta + 0.8 * rng.standard_normal(len(eta)), h=table["g"] // 2)
    formula = f"y ~ {' + '.join(slopes)} + {terms}"
    ours = priorbench.fit(table, formula=formula, prior="flat", ess=ESS).summary()
    for name, (mean, error) in by_importance(
        table, groupings, slopes, "||" not in terms, count
    ).items():
        assert abs(ours.loc[name, "mean"] - mean) < 4 * np.hypot(error, ours.loc[name, "mcse"]), (
            name
        )


@pytest.mark.slow
def test_a_binary_model_matches_pymc():
    import nutpie
    import pymc as pm

    rng = np.random.default_rng(2)
    table, eta = visits(rng, 30, 12)
    table["y"] = rng.binomial(1, special.expit(eta - 1))
    x, g = table["x"].to_numpy(), table["g"].to_numpy()
    centre, spread = x.mean(), x.std(ddof=1)
    with pm.Model() as model:
        beta, sds = pm.Flat("beta", shape=2), pm.HalfStudentT("sds", 3, 2.5, shape=2)
        rho, normals = 2 * pm.Beta("share", 2, 2) - 1, pm.Normal("normals", shape=(2, 30))
        slopes = sds[1] * (rho * normals[0] + pm.math.sqrt(1 - rho**2) * normals[1]) / spread
        eta = beta[0] + beta[1] * x + sds[0] * normals[0, g] + slopes[g] * (x - centre)
        pm.Bernoulli("y", logit_p=eta, observed=table["y"])
        of_slope = sds[1] / spread
        at_zero = pm.math.sqrt(
            sds[0] ** 2 - 2 * rho * sds[0] * of_slope * centre + (of_slope * centre) ** 2
        )
        correlation = (rho * sds[0] - of_slope * centre) / at_zero
        pm.Deterministic("all", pm.math.stack([beta[0], beta[1], at_zero, of_slope, correlation]))
    compiled = nutpie.compile_pymc_model(model)
    found = nutpie.sample(compiled, draws=3000, chains=4, seed=1, progress_bar=False)
    theirs = np.moveaxis(found.posterior["all"].to_numpy(), -1, 0)
    ours = priorbench.fit(table, formula="y ~ x + (x | g)", prior="flat", ess=ESS).summary()
    gaps = ours["mean"] - theirs.mean(axis=(1, 2))
    assert (gaps.abs() < 4 * np.hypot(ours["mcse"], mean_error(theirs))).all(), gaps
    np.testing.assert_allclose(ours["sd"], theirs.std(axis=(1, 2)), rtol=6 / np.sqrt(ESS))


def test_lines_that_fan_out_from_one_point_converge_soon():
    """Growth curves do. At the mean of x, their intercepts and slopes have a correlation near 1."""
    rng, g, x = np.random.default_rng(3), np.repeat(np.arange(40), 8), np.tile(np.arange(8), 40)
    y = rng.normal(5, 3, 40)[g] * x + rng.normal(0, 1, 40)[g] + rng.normal(0, 2, 320)
    table = pd.DataFrame({"g": g, "x": x, "diet": g % 2, "y": y})
    assert priorbench.fit(table, formula="y ~ x * diet + (x | g)", max_iterations=3000).converged

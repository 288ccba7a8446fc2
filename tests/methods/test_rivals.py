"""The classical methods and model averaging, against other routes to the same answers."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import ElasticNet as Reference
from sklearn.linear_model import LassoCV, LinearRegression

import priorbench
from priorbench.core.observations import Observations
from priorbench.core.posterior import Sampling
from priorbench.families.parts.family import Family
from priorbench.inference.penalised import paths, refitted
from priorbench.inference.penalised.forward import forward_path
from priorbench.inference.penalised.tuning import Model, cross_validate, fit_path
from priorbench.methods.registry import make_method
from priorbench.study.stages.zou_hastie.compute import check_rivals


def data(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1)) + 3
    return x, 5 + x[:, :3] @ [2, -1, 0.7] + 1.5 * rng.standard_normal(n)


def run(name, x, y, resamples=0, standardize=True):
    settings = {"standardize": standardize, "sampling": Sampling(cores=1), "resamples": resamples}
    return make_method(name, **settings).fit(Observations.of(x, y), 1)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([(30, 6), (12, 25)]), st.sampled_from([0.5, 1.0]))
def test_lasso_and_elastic_net_paths(seed, shape, mixing):
    x, y = data(*shape, seed)
    penalty = paths.Lasso() if mixing == 1 else paths.ElasticNet(mixing)
    grid = penalty.grid(x - x.mean(axis=0), y - y.mean())
    path = fit_path(penalty, x, y, grid)
    other = Reference(alpha=grid[20], l1_ratio=mixing, tol=1e-12, max_iter=10**6).fit(x, y)
    assert np.abs(path[1:, 0]).max() < 1e-9 < np.abs(path[1:, 1]).max()
    np.testing.assert_allclose(path[0, 20] + x @ path[1:, 20], other.predict(x), atol=1e-5)


@pytest.mark.parametrize("shape", [(30, 6), (12, 25)])
def test_ridge_path(shape):
    x, y = (part - part.mean(axis=0) for part in data(*shape))
    found = paths.Ridge().path(x, y, np.array([1.0, 0.1]))[:, 1]
    np.testing.assert_allclose(x.T @ (y - x @ found) / len(y), 0.1 * found, atol=1e-10)


def test_group_lasso_meets_its_optimality_conditions():
    x, y = (part - part.mean(axis=0) for part in data(40, 7))
    penalty = paths.GroupLasso("abacbdd")
    grid = penalty.grid(x, y)
    slopes, level = penalty.path(x, y, grid)[:, 4], grid[4]
    pulls = x.T @ (y - x @ slopes) / len(y)
    assert 0 < np.count_nonzero(slopes) < 7
    for columns in ([0, 2], [1, 4], [3], [5, 6]):
        limit, norm = level * np.sqrt(len(columns)), np.linalg.norm(slopes[columns])
        if norm:
            np.testing.assert_allclose(pulls[columns], limit * slopes[columns] / norm, atol=1e-3)
        else:
            assert np.linalg.norm(pulls[columns]) <= limit


@pytest.mark.parametrize("mixing", [0.5, 1.0])
def test_copied_and_constant_columns_leave_the_optimum(mixing):
    x, y = (part - part.mean(axis=0) for part in data(15, 20))
    x[:, 3], x[:, 4], x[:, 5] = x[:, 0], -x[:, 1], 0
    penalty = paths.ElasticNet(mixing)
    grid = penalty.grid(x, y)
    for level, slopes in zip(grid, penalty.path(x, y, grid).T, strict=True):
        pulls = (x.T @ (y - x @ slopes) / 15 - level * (1 - mixing) * slopes) / (level * mixing)
        assert np.abs(pulls).max() < 1 + 1e-6
        np.testing.assert_allclose(pulls[slopes != 0], np.sign(slopes[slopes != 0]), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("n", [40, 6])
def test_group_lasso_against_skglm(n):
    from skglm import GroupLasso

    x, y = (part - part.mean(axis=0) for part in data(n, 8))
    penalty = paths.GroupLasso("aaabbbbc")
    grid = penalty.grid(x, y)
    theirs = GroupLasso([3, 4, 1], grid[10], penalty.weights, tol=1e-10, fit_intercept=False)
    np.testing.assert_allclose(penalty.path(x, y, grid)[:, 10], theirs.fit(x, y).coef_, atol=1e-3)


@pytest.mark.parametrize("name", ["normal", "binomial", "poisson"])
def test_the_lasso_with_a_kept_column_against_statsmodels(name):
    x, family = data(150, 5)[0] - 3, Family.named(name)
    y = family.simulate(np.random.default_rng(0), x[:, :2] @ [0.6, -0.5], np.ones(150), 1.0)
    kept, grid = np.arange(5) == 3, np.array([0.2, 0.03])
    ours = fit_path(paths.Lasso(), x, y, grid, Model(family, None, kept))[:, -1]
    law = getattr(sm.families, {"normal": "Gaussian"}.get(name, name.capitalize()))()
    pulls = sm.GLM(y, sm.add_constant(x), law).score(ours, scale=1.0) / (150 * 0.03)
    expected = np.sign(ours) * np.append(0, ~kept)
    np.testing.assert_allclose(pulls[ours != 0], expected[ours != 0], atol=1e-3)
    assert ours[4] and np.abs(pulls).max() < 1.001


def test_cross_validation_picks_the_penalty_that_scikit_learn_does():
    x, y = data(40, 8)
    fold_of = np.random.default_rng(3).permutation(40) % 10
    folds = [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(10)]
    grid = paths.Lasso().grid(x - x.mean(axis=0), y - y.mean())
    theirs = LassoCV(alphas=grid, cv=folds, tol=1e-10, max_iter=10**5).fit(x, y).alpha_
    assert cross_validate(paths.Lasso(), x, y, np.random.default_rng(3))[0][-1] == pytest.approx(
        theirs
    )


@pytest.mark.parametrize("seed", range(4))
def test_forward_selection_against_statsmodels(seed):
    x, y = data(24, 14, seed)

    def fit(columns):
        return sm.OLS(y, np.column_stack([np.ones(24), x[:, columns]])).fit()

    models = [[]]
    for _ in range(12):
        larger = [[*models[-1], j] for j in range(14) if j not in models[-1]]
        models.append(min(larger, key=lambda columns: fit(columns).ssr))
    assert forward_path(x, y, 12)[0] == models[-1]
    full = fit(list(range(14)))
    np.testing.assert_allclose(run("least_squares", x, y).coefficients, full.params)
    for name, score in {
        "forward_bic": lambda columns: fit(columns).bic,
        "forward_adjusted_r2": lambda columns: -fit(columns).rsquared_adj,
        "forward_cp": lambda columns: fit(columns).ssr / full.scale + 2 * len(columns),
    }.items():
        best, found = min(models, key=score), run(name, x, y).coefficients
        assert np.count_nonzero(found[1:]) == len(best)
        np.testing.assert_allclose(found[[0, *np.add(best, 1)]], fit(best).params)


@pytest.mark.parametrize("shape", [(30, 6), (14, 25)])
def test_the_relaxed_lasso_blends_scikit_learns_lasso_and_least_squares(shape):
    x, y = (part - part.mean(axis=0) for part in data(*shape))
    penalty = refitted.RelaxedLasso()
    grid = penalty.grid(x, y)
    path = penalty.path(x, y, grid)
    for point in (100, 153, 209):
        size, share = grid[point]
        lasso = Reference(alpha=size, l1_ratio=1, tol=1e-12, max_iter=10**6).fit(x, y).coef_
        free = np.zeros_like(lasso)
        free[lasso != 0] = LinearRegression().fit(x[:, lasso != 0], y).coef_
        np.testing.assert_allclose(path[:, point], share * lasso + (1 - share) * free, atol=1e-5)


@pytest.mark.parametrize("shape", [(40, 8), (20, 30)])
def test_forward_selection_stops_where_refitting_each_fold_says(shape):
    x, y = data(*shape)
    fold_of, most = np.random.default_rng(3).permutation(len(y)) % 10, min(shape[1], len(y) // 2)

    def fitted(columns, rows):
        design = np.column_stack([np.ones(len(y)), x[:, columns]])
        return (y - design @ np.linalg.lstsq(design[rows], y[rows])[0]) ** 2

    errors = np.zeros(most + 1)
    for fold in range(10):
        rows, chosen = fold_of != fold, []
        for size in range(most + 1):
            errors[size] += fitted(chosen, rows)[~rows].sum()
            larger = [[*chosen, j] for j in range(shape[1]) if j not in chosen]
            chosen = min(larger, key=lambda c, r=rows: fitted(c, r)[r].sum(), default=chosen)
    grid, error = cross_validate(refitted.Steps(), x, y, np.random.default_rng(3))
    assert (grid[-1], error) == (errors.argmin(), pytest.approx(errors.min() / len(y)))


def test_standardised_rivals_do_not_depend_on_units():
    x, y = data(30, 5)
    units = np.array([1, 1e3, 1e-3, 7, 1])
    plain, scaled = run("cv_elastic_net", x, y), run("cv_elastic_net", x * units, 100 * y)
    np.testing.assert_allclose(scaled.coefficients[1:] * units, 100 * plain.coefficients[1:])


def test_the_bootstrap_of_a_light_penalty_has_the_spread_of_least_squares():
    x, y = data(2000, 3)
    spread = run("cv_ridge", x, y, resamples=400).resampled.std(axis=1)
    expected = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC0").bse
    np.testing.assert_allclose(spread, expected, rtol=4 / np.sqrt(2 * 400))


def test_model_averaging_by_mcmc_agrees_with_exact_selection():
    x, y = data(60, 21)
    found = run("robust_average", x, y)
    exact = priorbench.select(x, y, search="exact").summary()
    gaps = np.abs(found.coefficients - exact["mean"].to_numpy()[:22])
    assert np.all(gaps < 4 * exact["sd"].to_numpy()[:22] / np.sqrt(400))


def test_the_figures_of_zou_and_hastie():
    assert list(check_rivals(200, 1)["agrees"]) == [True, True]

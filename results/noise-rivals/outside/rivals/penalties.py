"""Two penalised rivals for a numeric response, each tuned by ten-fold cross-validation."""

import numpy as np
from skglm import MCPRegression
from sklearn.linear_model import RidgeCV, lasso_path
from sklearn.model_selection import KFold


def mcp(x, y, rng):
    """The minimax concave penalty (Zhang 2010) with γ = 3, by skglm."""
    return _cross_validated(_mcp_path, x, y, rng)


def adaptive_lasso(x, y, rng):
    """That of Zou (2006) with γ = 1, by scikit-learn. The first estimate is ridge regression, as
    he advises for collinear columns. Each fold makes its own, which has not seen the held rows."""
    return _cross_validated(_adaptive_lasso_path, x, y, rng)


def _mcp_path(x, y):
    """The problem is not convex, so each penalty starts from the last one's solution."""
    depth = 0.001 if len(y) > x.shape[1] else 0.05  # as Breheny and Huang (2011) have it
    return MCPRegression(gamma=3, fit_intercept=False).path(x, y, _penalties(x, y, depth))[1]


def _adaptive_lasso_path(x, y):
    sizes = np.abs(RidgeCV(len(y) * np.geomspace(1e-4, 1e3, 40)).fit(x, y).coef_)
    sizes /= sizes.max()
    penalties = _penalties(x * sizes, y, 1e-4 if len(y) > x.shape[1] else 1e-3)
    return sizes[:, None] * lasso_path(x * sizes, y, alphas=penalties, max_iter=50_000)[1]


def _penalties(x, y, depth):
    """From the least that sets every slope to 0."""
    return np.abs(y @ x).max() / len(y) * np.geomspace(1, depth, 60)


def _cross_validated(path, x, y, rng):
    errors = 0.0
    for train, test in KFold(10, shuffle=True, random_state=int(rng.integers(2**31))).split(x):
        found = _coefficients(path, x[train], y[train])
        errors += np.sum((y[test, None] - found[0] - x[test] @ found[1:]) ** 2, axis=0)
    return _coefficients(path, x, y)[:, errors.argmin()]


def _coefficients(path, x, y):
    """The intercept and the slopes, for each penalty. The path is that of standardised data."""
    centre, unit = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    slopes = path(np.asfortranarray((x - centre) / unit), (y - y.mean()) / y.std())
    slopes *= y.std() / unit[:, None]
    return np.vstack([y.mean() - centre @ slopes, slopes])

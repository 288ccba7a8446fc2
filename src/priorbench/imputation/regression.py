"""The regression of one column on others. Its parameters are drawn and not estimated, so that the
imputations carry their uncertainty: they are proper, in the sense of Rubin (1987)."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from priorbench.core.arrays import Floats, Integers
from priorbench.imputation.variables import Variable
from priorbench.numerics.scaling import centre_and_spread

# Both priors are for standardised features. They are there for collinearity and separation, and
# are weak, since shrinking an imputation model biases the slopes that are fitted afterwards.
_RIDGE, _LOG_ODDS_SD = 0.1, 2.5
_MOST_FEATURES, _ROWS_A_FEATURE = 50, 3
_NEVER = -1e3  # the log odds of a level that no row has


class Regression(NamedTuple):
    coefficients: Floats  # (intercept, then features) x level; an amount has one column
    sd: float = 1.0

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.coefficients[0] + x @ self.coefficients[1:])


def draw_regression(
    variable: Variable, x: Floats, scores: Floats, weights: Floats, rng: np.random.Generator
) -> Regression:
    scaled, centre, spread = centre_and_spread(x, weights)
    if variable.levels:
        drawn = draw_multinomial(scaled, scores.astype(int), len(variable.levels), weights, rng)
    else:
        drawn = _draw_linear(scaled, scores, weights, rng)
    slopes = drawn.coefficients[1:] / np.where(spread > 0, spread, np.inf)[:, None]
    return Regression(np.vstack([drawn.coefficients[0] - centre @ slopes, slopes]), drawn.sd)


def _draw_linear(x: Floats, y: Floats, weights: Floats, rng: np.random.Generator) -> Regression:
    """From the conjugate posterior."""
    design = np.column_stack([np.ones(len(x)), x])
    penalties = np.diag([0.0, *[_RIDGE] * x.shape[1]])
    root = np.linalg.cholesky(design.T * weights @ design + penalties)
    mean = cho_solve((root, True), weights * y @ design)
    degrees = max(weights.sum() - len(mean), 1.0)
    sd = max(np.sqrt(weights @ (y - design @ mean) ** 2 / rng.chisquare(degrees)), 1e-8)
    noise = solve_triangular(root.T, rng.standard_normal(len(mean)))
    return Regression((mean + sd * noise)[:, None], float(sd))


def draw_multinomial(
    x: Floats, codes: Integers, levels: int, weights: Floats, rng: np.random.Generator
) -> Regression:
    """By the Bayesian bootstrap, which needs no Hessian, and so suits any number of levels."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    resampled, seen = rng.gamma(weights), np.unique(codes)
    coefficients = np.zeros((1 + x.shape[1], levels))
    coefficients[0] = _NEVER
    if len(seen) == 1 or not x.shape[1]:
        coefficients[0, seen] = np.log(np.bincount(codes, resampled)[seen])
        return Regression(coefficients)
    with warnings.catch_warnings():
        # Near separation the last digits come slowly, and are far within the draw's own spread.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = LogisticRegression(C=_LOG_ODDS_SD**2, max_iter=200).fit(x, codes, resampled)
    coefficients[0, seen[0]] = 0.0
    # With two levels, only the second has coefficients.
    coefficients[:, seen[-len(model.coef_) :]] = np.vstack([model.intercept_, model.coef_.T])
    return Regression(coefficients)


def correlations(features: Floats, targets: Floats, weights: Floats) -> Floats:
    """Each feature's largest absolute correlation with any target. Both are standardised."""
    products = np.abs(weights * targets.T @ features) / max(weights.sum() - 1, 1)
    return np.asarray(products.max(axis=0, initial=0.0))


def choose_features(strengths: Floats, rows: float, copies: int = 1) -> Integers:
    """All whose correlation is not NaN, if the rows can bear `copies` coefficients for each. Else
    the strongest of those that are stronger than the best of so many would be by chance."""
    candidates = np.flatnonzero(~np.isnan(strengths))
    most = int(min(_MOST_FEATURES, rows / (_ROWS_A_FEATURE * copies)))
    if len(candidates) <= most:
        return candidates
    strong = np.flatnonzero(strengths > np.tanh(np.sqrt(2 * np.log(len(candidates)) / rows)))
    return strong[np.argsort(-strengths[strong], kind="stable")[:most]]

"""Choose a penalty on held-out rows, and refit with it."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.penalised.paths import Penalty

FOLDS = 10


def fit_path(penalty: Penalty, x: Floats, y: Floats, grid: Floats) -> Floats:
    """The unpenalised intercept and then the slopes, with one column for each penalty."""
    centre, level = x.mean(axis=0), y.mean()
    slopes = penalty.path(x - centre, y - level, grid)
    return np.vstack([level - centre @ slopes, slopes])


def squared_errors(coefficients: Floats, x: Floats, y: Floats) -> Floats:
    return np.asarray(((y[:, None] - coefficients[0] - x @ coefficients[1:]) ** 2).sum(axis=0))


def cross_validated_penalty(
    penalty: Penalty, x: Floats, y: Floats, rng: np.random.Generator
) -> float:
    grid = penalty.grid(x - x.mean(axis=0), y - y.mean())
    fold_of, errors = rng.permutation(len(y)) % FOLDS, np.zeros(len(grid))
    for fold in np.unique(fold_of):
        held = fold_of == fold
        errors += squared_errors(fit_path(penalty, x[~held], y[~held], grid), x[held], y[held])
    return float(grid[errors.argmin()])

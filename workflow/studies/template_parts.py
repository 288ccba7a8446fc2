"""The study's own method, generator and measure. An edit reruns what uses this file."""

import numpy as np


def threshold(x, y, rng, cut):
    """Least squares on the predictors whose |t| exceeds `cut`. Returns the intercept and slopes."""
    design = np.column_stack([np.ones(len(y)), x])
    inverse = np.linalg.inv(design.T @ design)
    full = inverse @ design.T @ y
    variance = np.sum((y - design @ full) ** 2) / (len(y) - len(full))
    kept = np.abs(full) > cut * np.sqrt(variance * np.diag(inverse))
    kept[0] = True
    coefficients = np.zeros(len(full))
    coefficients[kept] = np.linalg.lstsq(design[:, kept], y)[0]
    return coefficients


def log_normal(rng, n):
    """One data set. All its randomness must come from `rng`."""
    beta = np.array([1.0, -1.0, 0, 0, 0, 0, 0, 0])
    x = np.exp(rng.standard_normal((n + 100, len(beta)))) - np.exp(0.5)
    y = x @ beta + 2 * rng.standard_normal(len(x))
    return {"x": x[:n], "y": y[:n], "x_test": x[n:], "y_test": y[n:], "beta": beta}


def worst_error(fit, data):
    """One number for one fit."""
    return np.max(np.abs(fit.predictions - data.y_test))

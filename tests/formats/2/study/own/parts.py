"""A study's own method, generator and measure."""

import numpy as np
from shrink import FACTOR


def shrunken(x, y, rng, centre):
    design = np.column_stack([np.ones(len(y)), x])
    return np.linalg.lstsq(design, y)[0] * (FACTOR if centre else 1.0)


def make(rng, n):
    beta = np.array([1.0, 0.0])
    x = rng.standard_normal((n + 10, 2))
    y = x @ beta + rng.standard_normal(n + 10)
    return {"x": x[:n], "y": y[:n], "x_test": x[n:], "y_test": y[n:], "beta": beta}


def worst(fit, data):
    return np.max(np.abs(fit.predictions - data.y_test))

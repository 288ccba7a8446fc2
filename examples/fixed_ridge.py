"""A cheap method to challenge a study with: ridge regression whose penalty is never tuned."""

import numpy as np

PENALTY = 10.0


def fixed_ridge(x, y, rng, family):
    """Outside the normal family, one step of scoring from the model with no slopes."""
    mean = (y.sum() + 0.5) / (len(y) + 1)
    intercept, weight = y.mean(), 1.0
    if family == "binomial":
        intercept, weight = np.log(mean / (1 - mean)), mean * (1 - mean)
    if family == "poisson":
        intercept, weight = np.log(mean), mean
    centred = x - x.mean(axis=0)
    information = weight * centred.T @ centred + PENALTY * np.eye(x.shape[1])
    slopes = np.linalg.solve(information, centred.T @ (y - y.mean()))
    return np.append(intercept - x.mean(axis=0) @ slopes, slopes)

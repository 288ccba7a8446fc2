"""A posterior mode by Fisher scoring, from which samplers start."""

from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers, qr_triangle
from priorbench.inference.glm.problem import Problem

_DISPERSIONS = np.geomspace(0.01, 1000, 16)
_ROWS_FOR_DISPERSION = 2000


class Mode(NamedTuple):
    beta: Floats
    triangle: Floats  # R, where R'R is the curvature
    dispersion: float


def find_mode(problem: Problem, used: Integers, precisions: Floats) -> Mode:
    """Of the `used` coefficients, the intercept first, under normal priors of these precisions.

    A linear family is taken to be normal.
    """
    family, y, scale, weights = problem.family, problem.y, problem.scale, problem.weights
    design, roots = problem.columns[used].T, np.sqrt(precisions)
    location, beta = np.zeros(len(used)), np.zeros(len(used))
    location[0], beta[0] = problem.location, problem.null_intercept
    noise = float(y.var()) if family.is_linear else 1.0

    def objective(beta: Floats) -> float:
        eta = design @ beta
        with np.errstate(all="ignore"):
            each = (y - eta) ** 2 if family.is_linear else family.unit_deviance(y, eta, scale, 1.0)
        return float(weights @ each / noise + np.sum(((beta - location) * roots) ** 2))

    for _ in range(30):
        eta = design @ beta
        variance = np.maximum(family.variance(eta, scale, 1.0), 1e-300)
        pearson = (y - scale * family.rate(eta)) / np.sqrt(variance)
        if family.variance_has_free_factor:
            noise = max(float(np.average(pearson**2, weights=weights)), 1e-6 * noise, 1e-24)
        slopes = scale * family.slope(eta) / np.sqrt(variance)
        rows = (
            np.column_stack([design * slopes[:, None], pearson]) * np.sqrt(weights / noise)[:, None]
        )
        of_prior = np.column_stack([np.diag(roots), (location - beta) * roots])
        triangle, target = np.split(qr_triangle(np.vstack([rows, of_prior]))[: len(beta)], [-1], 1)
        step, before = np.linalg.solve(triangle, target[:, 0]), objective(beta)
        while not objective(beta + step) <= before and np.abs(triangle @ step).max() > 1e-6:
            step /= 2
        beta = beta + step
        if np.abs(triangle @ step).max() < 1e-2:
            break
    return Mode(beta, triangle, _dispersion(problem, design @ beta, noise))


def _dispersion(problem: Problem, eta: Floats, noise: float) -> float:
    family = problem.family
    if family.variance_has_free_factor:
        return float(noise ** (-1 / family.dispersion_power))
    if not family.dispersion:
        return 1.0
    rows = slice(None, None, -(-len(eta) // _ROWS_FOR_DISPERSION))
    y, eta, scale = (values[rows, None] for values in (problem.y, eta, problem.scale))
    fits = problem.weights[rows] @ family.log_likelihood(y, eta, scale, _DISPERSIONS)
    return float(_DISPERSIONS[np.argmax(fits)])

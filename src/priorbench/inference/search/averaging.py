"""Model-averaged coefficients, in the user's units."""

import math
from functools import singledispatch
from typing import Any

import numpy as np

from priorbench.core.arrays import Flags, Floats, Integers, qr_triangle
from priorbench.inference.search.g_priors import log_integrand
from priorbench.inference.search.glm_averaging import draw_coefficients, in_units
from priorbench.inference.search.problem import SMALLEST_Q, LinearProblem

_VALUES_AT_ONCE = 2_000_000


@singledispatch
def posterior_mean(problem: Any, candidates: Floats) -> Floats:
    """The intercept and then every column of x, from the candidates' averaged coefficients."""
    return _complete(problem, candidates[:, None], np.zeros((problem.k0, 1)))[:, 0]


@singledispatch
def draw_parameters(problem: Any, models: Flags, rng: np.random.Generator) -> Floats:
    """One draw of (intercept, slopes, σ) from each model's own posterior, g included."""
    candidates, sigma = np.zeros((problem.p, len(models))), np.zeros(len(models))
    taken = problem.columns_of(models)
    for k in np.unique(sizes := taken.sum(axis=1)).tolist():
        alike = np.flatnonzero(sizes == k)
        pieces = math.ceil(len(alike) * (k + 1) * len(problem.reduced) / _VALUES_AT_ONCE)
        for draws in np.array_split(alike, min(pieces, len(alike))):
            columns = np.nonzero(taken[draws])[1].reshape(len(draws), k)
            candidates[columns, draws[:, None]], sigma[draws] = _draw_alike(problem, columns, rng)
    noise = sigma * rng.standard_normal((problem.k0, len(models)))
    return np.vstack([_complete(problem, candidates, noise), sigma * problem.unit[-1]])


posterior_mean.register(in_units)
draw_parameters.register(draw_coefficients)


def _draw_alike(
    problem: LinearProblem, columns: Integers, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The slopes and σ, for models of one size: a row of `columns` each."""
    m, (count, k) = (problem.n - problem.k0) / 2, columns.shape
    with_y = np.column_stack([columns, np.full(count, problem.p)])
    distinct, which = np.unique(with_y, axis=0, return_inverse=True)
    triangles = qr_triangle(problem.reduced.T[distinct].transpose(0, 2, 1))
    q = np.clip(triangles[:, k, k] ** 2, SMALLEST_Q, 1.0)
    log_g, log_weights = problem.mixing(k).nodes(m, k, math.log(q.min()))
    terms = log_integrand(log_g, m, k, np.log(q)) + log_weights
    totals = np.exp(terms - terms.max(axis=1, keepdims=True)).cumsum(axis=1)[which]
    g = np.exp(log_g[(totals < rng.random((count, 1)) * totals[:, -1:]).sum(axis=1)])
    sigma = np.sqrt((1 + g * q[which]) / (1 + g) / rng.chisquare(2 * m, count))
    shrinkage, triangles = (g / (1 + g))[:, None], triangles[which, :k]
    noise = np.sqrt(shrinkage) * sigma[:, None] * rng.standard_normal((count, k))
    rotated = shrinkage * triangles[..., k] + noise
    return np.linalg.solve(triangles[..., :k], rotated[..., None])[..., 0], sigma


def _complete(problem: LinearProblem, candidates: Floats, noise: Floats) -> Floats:
    """Given the candidates, the fixed columns' coefficients are least squares plus noise."""
    fixed, rows = problem.k0 - 1, problem.kept_rows
    rotated = rows[:, -1:] - rows[:, fixed:-1] @ candidates + noise[1:]
    slopes = np.vstack([np.linalg.solve(rows[:, :fixed], rotated), candidates])
    slopes *= (problem.unit[-1] / problem.unit[:-1])[:, None]
    level = problem.centre[-1] + noise[0] * problem.unit[-1] / math.sqrt(problem.n)
    return np.vstack([level - problem.centre[:-1] @ slopes, slopes[np.argsort(problem.order)]])

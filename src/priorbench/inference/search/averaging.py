"""Model-averaged coefficients, in the user's units."""

import math

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.inference.search.g_priors import log_integrand
from priorbench.inference.search.problem import SMALLEST_Q, Problem


def posterior_mean(problem: Problem, candidates: Floats) -> Floats:
    """The intercept and then every column of x, from the candidates' averaged coefficients."""
    return _complete(problem, candidates[:, None], np.zeros((problem.k0, 1)))[:, 0]


def draw_parameters(problem: Problem, models: Flags, rng: np.random.Generator) -> Floats:
    """One draw of (intercept, slopes, σ) from each model's own posterior, g included."""
    m = (problem.n - problem.k0) / 2
    candidates, sigma = np.zeros((problem.p, len(models))), np.zeros(len(models))
    distinct, which = np.unique(models, axis=0, return_inverse=True)
    for index, model in enumerate(distinct):
        draws, columns = np.flatnonzero(which == index), np.flatnonzero(problem.columns_of(model))
        triangle, k = problem.triangle_of(model), len(columns)
        q = min(max(triangle[k, k] ** 2, SMALLEST_Q), 1.0)
        log_g, log_weights = problem.mixing(k).nodes(m, k, math.log(q))
        terms = log_integrand(log_g, m, k, math.log(q)) + log_weights
        weights = np.exp(terms - terms.max())
        g = np.exp(rng.choice(log_g, len(draws), p=weights / weights.sum()))
        sigma[draws] = np.sqrt((1 + g * q) / (1 + g) / rng.chisquare(2 * m, len(draws)))
        shrinkage = g / (1 + g)
        noise = np.sqrt(shrinkage) * sigma[draws] * rng.standard_normal((k, len(draws)))
        rotated = shrinkage * triangle[:k, k:] + noise
        candidates[np.ix_(columns, draws)] = np.linalg.solve(triangle[:k, :k], rotated)
    noise = sigma * rng.standard_normal((problem.k0, len(models)))
    return np.vstack([_complete(problem, candidates, noise), sigma * problem.unit[-1]])


def _complete(problem: Problem, candidates: Floats, noise: Floats) -> Floats:
    """Given the candidates, the fixed columns' coefficients are least squares plus noise."""
    fixed, rows = problem.k0 - 1, problem.kept_rows
    rotated = rows[:, -1:] - rows[:, fixed:-1] @ candidates + noise[1:]
    slopes = np.vstack([np.linalg.solve(rows[:, :fixed], rotated), candidates])
    slopes *= (problem.unit[-1] / problem.unit[:-1])[:, None]
    level = problem.centre[-1] + noise[0] * problem.unit[-1] / math.sqrt(problem.n)
    return np.vstack([level - problem.centre[:-1] @ slopes, slopes[np.argsort(problem.order)]])

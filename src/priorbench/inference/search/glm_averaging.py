"""Model-averaged coefficients of a binomial or Poisson model, in the user's units.

Given a model and g, the posterior is taken to be normal, as it is for the marginal likelihood.
"""

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.inference.search.glm_problem import GlmProblem


def in_units(problem: GlmProblem, standardised: Floats) -> Floats:
    """The intercept and then every column of x, along the first axis."""
    slopes = (standardised[1:].T / problem.unit).T
    intercept = standardised[0] - problem.centre @ slopes
    return np.concatenate([[intercept], slopes[np.argsort(problem.order)]])


def draw_coefficients(problem: GlmProblem, models: Flags, rng: np.random.Generator) -> Floats:
    """One draw of (intercept, slopes) from each model's own posterior, g included."""
    draws, rules, k0 = np.zeros((problem.mean_count, len(models))), problem.data.rules, problem.k0
    distinct, which = np.unique(models, axis=0, return_inverse=True)
    for index, model in enumerate(distinct):
        fit, alike = problem.fit(model), np.flatnonzero(which == index)
        k = len(fit.used) - k0
        nodes = slice(rules.first[k], rules.first[k + 1])
        terms = rules.log_weights[nodes] - fit.statistic / 2 * rules.inverse[nodes]
        totals = np.exp(terms - terms.max()).cumsum()
        chosen = np.searchsorted(totals, rng.random(len(alike)) * totals[-1])
        shrinkage = np.ones((len(fit.used), len(alike)))
        shrinkage[k0:] -= rules.inverse[nodes][chosen]
        noise = np.sqrt(shrinkage) * rng.standard_normal(shrinkage.shape)
        rotated = shrinkage * fit.rotated[:, None] + noise
        draws[np.ix_(fit.used, alike)] = np.linalg.solve(fit.root.T, rotated)
    return in_units(problem, draws)

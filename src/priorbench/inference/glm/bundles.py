"""The bundles of a generalised linear model, from its normal approximation at a mode."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.bundles import Bundle, find_bundles
from priorbench.inference.glm.curvature import average_weights, centred_effects
from priorbench.inference.glm.problem import Points, Problem


def bundles_at(problem: Problem, beta: Floats, dispersion: float) -> list[Bundle]:
    family, n, fixed = problem.family, len(problem.y), problem.fixed
    columns, point = problem.columns[:, :n], Points.at(beta, dispersion)
    weights = average_weights(problem, point)[:n] * dispersion**family.dispersion_power
    eta = beta @ columns + centred_effects(problem, point.dispersions)[0][:, 0]
    working = beta @ columns + problem.working_residuals(eta)
    table = (np.vstack([columns, working]) * np.sqrt(weights)).T
    table = (
        table[:, fixed:] - table[:, :fixed] @ np.linalg.lstsq(table[:, :fixed], table[:, fixed:])[0]
    )
    return find_bundles(table[:, :-1], table[:, -1])


def with_bundle(problem: Problem, beta: Floats, bundle: Bundle) -> Floats:
    """The bundle's slopes, and fixed coefficients that make up for the change."""
    fixed, columns = problem.fixed, problem.columns
    change = (beta[fixed:] - bundle.slopes) @ columns[fixed:]
    return np.append(beta[:fixed] + np.linalg.lstsq(columns[:fixed].T, change)[0], bundle.slopes)

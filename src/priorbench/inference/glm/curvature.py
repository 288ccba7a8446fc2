"""The likelihood's curvature, averaged over draws. It shapes proposals and decides nothing."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.glm.problem import Points, Problem
from priorbench.inference.glm.state import Curvature

_LARGEST_GRAM = 2000
_MOST_VALUES, _FEWEST_DRAWS = 60_000, 4


def negligible_variance(problem: Problem) -> float:
    """Slopes held below this add at most 1 to the whitened curvature, however correlated they are:
    it is one over the largest eigenvalue of the columns' correlations, by power iteration."""
    columns = problem.columns
    norms, vector = np.linalg.norm(columns, axis=1), np.cos(np.arange(len(columns)))
    for _ in range(8):
        vector = columns @ (vector / np.linalg.norm(vector) / norms @ columns) / norms
    return 1 / max(float(np.linalg.norm(vector)), 4.0)


def average_weights(problem: Problem, points: Points) -> Floats:
    """Each row's information at a dispersion of 1."""
    family, available = problem.family, len(points.dispersions)
    count = min(available, max(_MOST_VALUES // len(problem.y), _FEWEST_DRAWS))
    used = np.linspace(0, available - 1, count).astype(int)
    dispersions = points.dispersions[used]
    offsets, of_levels = centred_effects(problem, dispersions)
    with np.errstate(all="ignore"):
        eta = problem.columns[:, : len(problem.y)].T @ points.coefficients[:, used] + offsets
        each = family.information(eta, problem.denominators(eta), dispersions)
        each = each * family.row_influence(problem.y[:, None], eta, dispersions)
        each = np.nan_to_num(each / dispersions**family.dispersion_power, posinf=0.0)
    weights = problem.weights * each.mean(axis=1)
    return np.append(weights + (1e-10 * weights.mean() + 1e-100), of_levels)


def centred_effects(problem: Problem, dispersions: Floats) -> tuple[Floats, Floats]:
    """Their typical offset for each row, as a column, and the weight of each effect's own row."""
    offsets, weights = np.zeros((len(problem.y), 1)), np.zeros(0)
    if guess := problem.centring:
        sharpness = np.mean(dispersions**problem.family.dispersion_power)
        offsets[:, 0] = sum(term.shifts(guess.targets) for term in guess.whitened(problem.terms))
        weights = np.full(len(guess.targets), 1 / sharpness)
    return offsets, weights


def curvature_at(problem: Problem, points: Points, negligible: float) -> Curvature:
    columns, size, weights = problem.columns, len(problem.columns), average_weights(problem, points)
    weighted = columns * weights
    diagonal = np.einsum("ji,ji->j", weighted, columns)
    shifts = weighted @ columns[0] / diagonal[0]
    # Where one value holds nearly all the weight, a slope moves only the rows of the others.
    heaviest = columns[:, weights.argmax()]
    shifts = np.where(
        (columns == heaviest[:, None]) @ weights > 0.9 * weights.sum(), heaviest, shifts
    )
    shifts[0] = 0.0
    gram = weighted @ columns.T if size <= _LARGEST_GRAM else np.zeros((0, 0))
    centred = (columns - shifts[:, None] * columns[0]) ** 2 @ weights
    return Curvature(weights, gram, diagonal, shifts, centred, negligible)

"""The group lasso, by minimising exactly over one group at a time (Qin et al. 2013)."""

import math

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.numerics.elimination import add_multiple, dot
from priorbench.numerics.jit import entry_point, large_kernel

_TOLERANCE = 1e-11  # of the largest squared change in the fit, over that of y
_MOST_SWEEPS = 100_000


@entry_point
def solve_path(columns: Floats, y: Floats, starts: Integers, penalties: Floats) -> Floats:
    """Minimise |y - Xβ|²/2 + Σ penalty_g·|β_g|, for each row of penalties from the last's answer.

    Group g has the columns from starts[g] to starts[g + 1], which must be orthogonal.
    """
    p, residuals, negligible = len(columns), y.copy(), _TOLERANCE * dot(y, y)
    found, beta = np.zeros((len(penalties), p)), np.zeros(p)
    squares, pulls = np.empty(p), np.empty(p)
    for j in range(p):
        squares[j] = dot(columns[j], columns[j])
    for point in range(len(penalties)):
        for _ in range(_MOST_SWEEPS):
            largest = 0.0
            for group in range(len(starts) - 1):
                first, last, penalty = starts[group], starts[group + 1], penalties[point, group]
                for j in range(first, last):
                    pulls[j] = dot(columns[j], residuals) + squares[j] * beta[j]
                norm = _norm(pulls[first:last], squares[first:last], penalty)
                for j in range(first, last):
                    change = pulls[j] * norm / (squares[j] * norm + penalty) - beta[j]
                    if change:
                        add_multiple(residuals, -change, columns[j])
                        beta[j] += change
                        largest = max(largest, squares[j] * change * change)
            if largest <= negligible:
                break
        for j in range(p):
            found[point, j] = beta[j]
    return found


@large_kernel
def _norm(pulls: Floats, squares: Floats, penalty: float) -> float:
    """The t at which |pulls / (squares·t + penalty)| is 1. Newton's method rises to it from 0."""
    norm = 0.0
    for _ in range(100):
        total = slope = 0.0
        for j in range(len(pulls)):
            inverse = 1.0 / (squares[j] * norm + penalty)
            term = (pulls[j] * inverse) ** 2
            total, slope = total + term, slope + term * squares[j] * inverse
        if not total > 1.0 + 1e-10:
            break
        norm += total * (math.sqrt(total) - 1.0) / slope
    return norm

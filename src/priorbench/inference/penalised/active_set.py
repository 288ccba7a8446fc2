"""The elastic net and the lasso, exactly, by an active-set method (Lee et al. 2007).

Coordinate descent crawls on collinear columns, and a library's checks cost more than a small path.
"""

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.numerics.elimination import add_multiple, back_substitute, dot, eliminate
from priorbench.numerics.jit import entry_point, large_kernel

_JITTER = 1e-11  # on the diagonal, so that dependent columns leave a pivot
_TOLERANCE = 1e-8


@entry_point
def solve_path(columns: Floats, y: Floats, of_size: Floats, of_square: Floats) -> Floats:
    """Minimise |y - Xβ|²/2 + of_size·|β| + of_square·β²/2, for each pair from the last's answer."""
    p, count, cached = len(columns), 0, 0
    found, beta, signs = np.zeros((len(of_size), p)), np.zeros(p), np.zeros(p)
    pulls, gradient, active = np.empty(p), np.empty(p), np.empty(p, np.int64)
    # Rows of X'X, made when their column first enters.
    gram, row_of, work = np.empty((0, p)), np.full(p, -1), np.zeros((2, 0, 0))
    for j in range(p):
        pulls[j] = dot(columns[j], y)
    for point in range(len(of_size)):
        size, square = of_size[point], of_square[point]
        for _ in range(100 + 20 * p):
            if count + 5 > work.shape[1]:
                work = np.zeros((2, 2 * count + 8, 2 * count + 24))
            count = _settle(gram, row_of, pulls, size, square, active, count, signs, beta, work)
            for j in range(p):
                gradient[j] = pulls[j]
            for j in active[:count]:
                add_multiple(gradient, -beta[j], gram[row_of[j]])
            before = count
            for _ in range(1 + before // 4):
                j = _strongest(gradient, signs, size * (1.0 + _TOLERANCE))
                if j < 0:
                    break
                active[count], signs[j], count = j, np.sign(gradient[j]), count + 1
                if row_of[j] < 0:
                    if cached == len(gram):
                        gram = np.concatenate((gram, np.empty((cached + 16, p))))
                    row_of[j], cached = cached, cached + 1
                    for k in range(p):
                        gram[row_of[j], k] = dot(columns[j], columns[k])
            if count == before:
                break
        for j in active[:count]:
            found[point, j] = beta[j]
    return found


@large_kernel
def _strongest(gradient: Floats, signs: Floats, least: float) -> int:
    best = -1
    for j in range(len(gradient)):
        if abs(gradient[j]) > least and not signs[j]:
            best, least = j, abs(gradient[j])
    return best


@large_kernel
def _settle(
    gram: Floats,
    row_of: Integers,
    pulls: Floats,
    size: float,
    square: float,
    active: Integers,
    count: int,
    signs: Floats,
    beta: Floats,
    work: Floats,
) -> int:
    """Move to the minimum for these signs, dropping each slope that meets 0 on the way."""
    matrix, multipliers = work[0], work[1]
    while count:
        for a in range(count):
            row = gram[row_of[active[a]]]
            for b in range(a, count):
                matrix[a, b] = row[active[b]]
            matrix[a, a] += _JITTER * matrix[a, a] + square
            matrix[a, count] = pulls[active[a]] - size * signs[active[a]]
        eliminate(matrix, multipliers, 0, count, count + 1)
        target, share, leaving = matrix[count, :count], 1.0, -1
        for a in range(count):
            target[a] = multipliers[a, count]
        back_substitute(multipliers, target)
        for a in range(count):
            now = beta[active[a]]
            if target[a] * signs[active[a]] < 0.0 and now / (now - target[a]) <= share:
                share, leaving = now / (now - target[a]), a
        for a in range(count):
            beta[active[a]] += share * (target[a] - beta[active[a]])
        if leaving < 0:
            break
        beta[active[leaving]] = signs[active[leaving]] = 0.0
        count -= 1
        active[leaving] = active[count]
    return count

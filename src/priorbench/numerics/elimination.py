"""Symmetric Gaussian elimination (a partial LDL' factorisation) on padded matrices.

Only the upper triangle means anything. Work proceeds in tiles of four rows by eight columns, which
overshoot into the lower triangle and the padding; those entries never flow back.
"""

import math

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.numerics.lanes import LANES, ONE_REGISTER, entry, load, minus_product, store, times

TILE_ROWS = 4


def padded(*shape: int) -> Floats:
    """Zeros with room for the tiles to overshoot, each row starting on a cache line."""
    *stack, rows, columns = shape
    # An odd number of lines a row keeps a column from landing in a few cache sets.
    lines = (columns + TILE_ROWS + LANES - 1) // LANES | 1
    full = (*stack, rows + TILE_ROWS, lines * LANES)
    memory = np.zeros(math.prod(full) + LANES)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + math.prod(full)].reshape(full)


@kernel
def scale_triangle(target: Floats, factor: float, source: Floats, size: int) -> None:
    for row in range(size):
        for column in range(row & -LANES, size, LANES):
            store(target, row, column, times(factor, load(source, row, column)))


@kernel
def _subtract_from_two_tiles(
    target: Floats, left: Floats, right: Floats, first: int, last: int, row: int, near: int
) -> None:
    """Eight sums at once hide the latency of each, where there are registers for them."""
    far = near + LANES
    a, e = load(target, row, near), load(target, row, far)
    b, f = load(target, row + 1, near), load(target, row + 1, far)
    c, g = load(target, row + 2, near), load(target, row + 2, far)
    d, h = load(target, row + 3, near), load(target, row + 3, far)
    for k in range(first, last):
        u, v = load(right, k, near), load(right, k, far)
        w, x = entry(left, k, row), entry(left, k, row + 1)
        y, z = entry(left, k, row + 2), entry(left, k, row + 3)
        a, e = minus_product(a, w, u), minus_product(e, w, v)
        b, f = minus_product(b, x, u), minus_product(f, x, v)
        c, g = minus_product(c, y, u), minus_product(g, y, v)
        d, h = minus_product(d, z, u), minus_product(h, z, v)
    for offset, (one, other) in enumerate(((a, e), (b, f), (c, g), (d, h))):
        store(target, row + offset, near, one)
        store(target, row + offset, far, other)


@kernel
def subtract_products(
    target: Floats, left: Floats, right: Floats, first: int, last: int, row: int, size: int
) -> None:
    """Subtract left[first:last]' right[first:last] from four rows of the upper triangle."""
    start = row & -LANES
    while ONE_REGISTER and start + LANES < size:
        _subtract_from_two_tiles(target, left, right, first, last, row, start)
        start += 2 * LANES
    for column in range(start, size, LANES):
        a = load(target, row, column)
        b = load(target, row + 1, column)
        c = load(target, row + 2, column)
        d = load(target, row + 3, column)
        for k in range(first, last):
            values = load(right, k, column)
            a = minus_product(a, entry(left, k, row), values)
            b = minus_product(b, entry(left, k, row + 1), values)
            c = minus_product(c, entry(left, k, row + 2), values)
            d = minus_product(d, entry(left, k, row + 3), values)
        store(target, row, column, a)
        store(target, row + 1, column, b)
        store(target, row + 2, column, c)
        store(target, row + 3, column, d)


@large_kernel
def eliminate(matrix: Floats, multipliers: Floats, first: int, last: int, size: int) -> None:
    """Eliminate variables first..last-1 from matrix[first:size, first:size], in place.

    The rows from `last` on become the Schur complement. The eliminated rows keep their pivots on
    the diagonal, and `multipliers` receives those rows divided by their pivots.
    """
    for row in range(first, size, TILE_ROWS):
        if row > first:
            subtract_products(matrix, multipliers, matrix, first, min(row, last), row, size)
        for k in range(row, min(row + TILE_ROWS, last)):
            inverse = 1.0 / entry(matrix, k, k)
            for column in range(k & -LANES, size, LANES):
                store(multipliers, k, column, times(inverse, load(matrix, k, column)))
            for i in range(k + 1, min(row + TILE_ROWS, size)):
                factor = entry(matrix, k, i) * inverse
                for column in range(i & -LANES, size, LANES):
                    values = load(matrix, k, column)
                    store(matrix, i, column, minus_product(load(matrix, i, column), factor, values))


@kernel
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def add_multiple(target: Floats, factor: float, values: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * values[i]


@large_kernel
def copy(target: Floats, source: Floats, factor: float) -> None:
    for i in range(len(source)):
        target[i] = factor * source[i]


@kernel
def back_substitute(multipliers: Floats, values: Floats) -> None:
    """Solve L'x = values in place, with L' the unit triangle that `eliminate` left."""
    size = len(values)
    for k in range(size - 2, -1, -1):
        values[k] -= dot(multipliers[k, k + 1 : size], values[k + 1 :])


@kernel
def forward_substitute(multipliers: Floats, values: Floats) -> None:
    """Solve Lx = values in place."""
    size = len(values)
    for k in range(size - 1):
        add_multiple(values[k + 1 :], -values[k], multipliers[k, k + 1 : size])


@kernel
def log_product(values: Floats, shift: float) -> float:
    """The sum of log(shift + value), with few logarithms; factors must lie within 1e±200."""
    total, product = 0.0, 1.0
    for value in values:
        product *= shift + value
        if not 1e-100 < product < 1e100:
            total += math.log(product)
            product = 1.0
    return total + math.log(product)


@large_kernel
def multiply(columns: Floats, beta: Floats, eta: Floats) -> None:
    """Four columns at a time, which quarters the traffic through `eta`."""
    whole = len(beta) & -4
    for i in range(len(eta)):
        eta[i] = 0.0
    for j in range(0, whole, 4):
        a, b, c, d = columns[j], columns[j + 1], columns[j + 2], columns[j + 3]
        u, v, w, z = beta[j], beta[j + 1], beta[j + 2], beta[j + 3]
        for i in range(len(eta)):
            eta[i] += u * a[i] + v * b[i] + w * c[i] + z * d[i]
    for j in range(whole, len(beta)):
        a, u = columns[j], beta[j]
        for i in range(len(eta)):
            eta[i] += u * a[i]


@large_kernel
def multiply_transposed(columns: Floats, scores: Floats, gradient: Floats) -> None:
    last = len(gradient) - 1
    for j in range(0, last + 1, 4):
        k, m, n = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        a, b, c, d = columns[j], columns[k], columns[m], columns[n]
        u = v = w = z = 0.0
        for i in range(len(scores)):
            u += a[i] * scores[i]
            v += b[i] * scores[i]
            w += c[i] * scores[i]
            z += d[i] * scores[i]
        gradient[j], gradient[k], gradient[m], gradient[n] = u, v, w, z

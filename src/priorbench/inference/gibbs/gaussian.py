"""The Gaussian step that all priors share: β ~ N(0, σ² diag(variances)).

With β integrated out, y ~ N(0, σ²M) with M = I + X diag(variances) X'. Tall data work with the
p x p precision of β. Wide data work with M itself and draw β in O(n²p) (Bhattacharya,
Chakraborty and Mallick 2016).
"""

import math
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.elimination import (
    TILE_ROWS,
    add_multiple,
    back_substitute,
    dot,
    eliminate,
    forward_substitute,
    log_product,
    padded,
    scale_triangle,
    subtract_products,
)
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.numerics.lanes import LANES, load, store, times
from priorbench.numerics.regression import Regression

# Up to this many predictors a row, the p x p form is still O(n²p), and it is the faster one.
WIDE_RATIO = 1.5
# A pivot below this share of its diagonal entry has too few correct digits to use.
SMALLEST_PIVOT = 1e-14
_PANEL = 64


class Gaussian(NamedTuple):
    """The data and one chain's workspace. Factorisations go to one of two slots."""

    wide: bool
    columns: Floats  # one padded row for each predictor
    response: Floats
    leftover: float
    gram: Floats  # tall: [X y]'[X y]; wide: X diag(variances) X' as last prepared
    factors: Floats
    multipliers: Floats
    panel: Floats
    by_row: Floats
    by_predictor: Floats


class Evidence(NamedTuple):
    log_determinant: float  # of M; infinite when the factorisation broke down
    quadratic: float  # y' M⁻¹ y
    smallest_pivot: float


def is_wide(regression: Regression) -> bool:
    return regression.p > WIDE_RATIO * len(regression.response)


def make_gaussian(regression: Regression) -> Gaussian:
    rows, p = regression.design.shape
    wide = is_wide(regression)
    size = (rows if wide else p) + 1
    columns, gram = padded(p, rows), padded(size, size)
    columns[:p, :rows] = regression.design.T
    if not wide:
        table = np.column_stack([regression.design, regression.response])
        gram[:size, :size] = table.T @ table
    factors, multipliers = padded(2, size, size), padded(2, size, size)
    data = (columns, regression.response, regression.leftover, gram)
    return Gaussian(
        wide, *data, factors, multipliers, padded(_PANEL, rows), np.zeros(rows), np.zeros(p)
    )


@large_kernel
def add_outer_products(
    gaussian: Gaussian, target: Floats, variances: Floats, first: int, last: int
) -> None:
    """Add the share of predictors first..last-1 in X diag(variances) X' to target."""
    rows, panel = len(gaussian.response), gaussian.panel
    for start in range(first, last, _PANEL):
        count = min(_PANEL, last - start)
        columns = gaussian.columns[start:]
        for k in range(count):
            for i in range(0, rows, LANES):
                store(panel, k, i, times(-variances[start + k], load(columns, k, i)))
        for row in range(0, rows, TILE_ROWS):
            subtract_products(target, panel, columns, 0, count, row, rows)


@kernel
def clear(matrix: Floats) -> None:
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            matrix[row, column] = 0.0


@kernel
def prepare(gaussian: Gaussian, variances: Floats) -> None:
    """Do the O(n²p) work once, so that `factorise` is cheap for any multiple of the variances."""
    if gaussian.wide:
        clear(gaussian.gram)
        add_outer_products(gaussian, gaussian.gram, variances, 0, len(variances))


@large_kernel
def factorise(gaussian: Gaussian, variances: Floats, multiple: float, slot: int) -> Evidence:
    """The marginal likelihood's ingredients at `multiple` times the prepared variances."""
    if gaussian.wide:
        evidence = _factorise_wide(gaussian, multiple, slot)
    else:
        evidence = _factorise_tall(gaussian, variances, multiple, slot)
    if evidence.smallest_pivot > SMALLEST_PIVOT and 0.0 < evidence.quadratic < math.inf:
        return evidence
    return Evidence(math.inf, 1.0, 0.0)


@kernel
def _factorise_tall(gaussian: Gaussian, variances: Floats, multiple: float, slot: int) -> Evidence:
    p, gram, work = len(variances), gaussian.gram, gaussian.by_predictor
    matrix, multipliers = gaussian.factors[slot], gaussian.multipliers[slot]
    scale_triangle(matrix, 1.0, gram, p + 1)
    for j in range(p):
        matrix[j, j] += 1.0 / (multiple * variances[j])
    eliminate(matrix, multipliers, 0, p, p + 1)
    smallest = 1.0
    for j in range(p):
        work[j] = matrix[j, j] * multiple * variances[j]
        if not matrix[j, j] > smallest * gram[j, j]:
            smallest = matrix[j, j] / gram[j, j]
    log_determinant = log_product(work, 0.0)
    quadratic = matrix[p, p]
    if quadratic + gaussian.leftover < 1e-7 * gram[p, p]:
        # A near-perfect fit: that difference lost its digits, so add up the residuals instead.
        quadratic = 0.0
        for j in range(p):
            work[j] = multipliers[j, p]
        back_substitute(multipliers, work)
        for j in range(p):
            quadratic += work[j] ** 2 / (multiple * variances[j])
        find_residuals(gaussian, work, gaussian.by_row)
        quadratic += dot(gaussian.by_row, gaussian.by_row)
    return Evidence(log_determinant, quadratic + gaussian.leftover, smallest)


@kernel
def _factorise_wide(gaussian: Gaussian, multiple: float, slot: int) -> Evidence:
    rows, matrix, pivots = len(gaussian.response), gaussian.factors[slot], gaussian.by_row
    scale_triangle(matrix, multiple, gaussian.gram, rows)
    for i in range(rows):
        matrix[i, i] += 1.0
        matrix[i, rows] = gaussian.response[i]
    matrix[rows, rows] = 0.0
    eliminate(matrix, gaussian.multipliers[slot], 0, rows, rows + 1)
    smallest = 1.0
    for i in range(rows):
        pivots[i] = matrix[i, i]
        smallest = min(smallest, pivots[i] / (1.0 + multiple * gaussian.gram[i, i]))
    return Evidence(log_product(pivots, 0.0), gaussian.leftover - matrix[rows, rows], smallest)


@kernel
def find_residuals(gaussian: Gaussian, beta: Floats, residuals: Floats) -> None:
    for i in range(len(residuals)):
        residuals[i] = gaussian.response[i]
    for j in range(len(beta)):
        add_multiple(residuals, -beta[j], gaussian.columns[j])


@kernel
def draw_coefficients(
    rng: np.random.Generator,
    gaussian: Gaussian,
    variances: Floats,
    sigma: float,
    slot: int,
    beta: Floats,
) -> None:
    """Draw β, given that `slot` holds the factorisation at these variances."""
    p, matrix, multipliers = len(beta), gaussian.factors[slot], gaussian.multipliers[slot]
    if not gaussian.wide:
        for j in range(p):
            beta[j] = multipliers[j, p] + sigma * rng.standard_normal() / math.sqrt(matrix[j, j])
        back_substitute(multipliers, beta)
        return
    for j in range(p):
        beta[j] = sigma * math.sqrt(variances[j]) * rng.standard_normal()
    gap = gaussian.by_row
    find_residuals(gaussian, beta, gap)
    for i in range(len(gap)):
        gap[i] -= sigma * rng.standard_normal()
    forward_substitute(multipliers, gap)
    for i in range(len(gap)):
        gap[i] /= matrix[i, i]
    back_substitute(multipliers, gap)
    for j in range(p):
        beta[j] += variances[j] * dot(gap, gaussian.columns[j])

"""The log likelihood, as both samplers of a generalised linear model see it."""

from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.numerics.jit import large_kernel


class Rows(NamedTuple):
    """After the data's rows comes one for each level of a random intercept, if there are any. It
    says that its target is normal about its linear predictor: see inference.clusters.centring."""

    table: Floats  # these three are the family's: see families.parts.kernels
    tally: Floats
    constants: Floats
    targets: Floats
    precisions: Floats
    offsets: Floats  # of the data's rows
    shifted: Floats  # workspace


def make_rows(table: Floats, tally: Floats, constants: Floats, levels: int) -> Rows:
    """For one chain."""
    n = table.shape[1] if levels else 0
    return Rows(
        table, tally, constants, np.zeros(levels), np.ones(levels), np.zeros(n), np.zeros(n)
    )


@large_kernel
def log_likelihood(
    rows: Rows, likelihood: Any, eta: Floats, dispersion: float, scores: Floats
) -> float:
    """Each row's derivative goes into `scores`."""
    n, total = rows.table.shape[1], 0.0
    for i in range(len(rows.offsets)):
        rows.shifted[i] = eta[i] + rows.offsets[i]
    for level in range(len(rows.targets)):
        gap = rows.targets[level] - eta[n + level]
        scores[n + level] = rows.precisions[level] * gap
        total -= 0.5 * scores[n + level] * gap
    of_data = rows.shifted if len(rows.offsets) else eta[:n]
    return total + float(likelihood(of_data, rows.table, dispersion, rows.constants, scores[:n]))

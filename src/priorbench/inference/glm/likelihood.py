"""The log likelihood, as both samplers of a generalised linear model see it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.clusters.terms import Term
from priorbench.numerics.jit import large_kernel


class Rows(NamedTuple):
    """After the data's rows comes one for each random effect, if there are any. Those of a level
    say that its targets are normal about their linear predictors: see inference.clusters.centring.
    """

    table: Floats  # these three are the family's: see families.parts.kernels
    tally: Floats
    constants: Floats
    firsts: Integers  # the place of each term's first effect, and then the number of effects
    sizes: Integers  # each term's number of effects in one level
    targets: Floats
    precisions: Floats  # term x effect x effect
    offsets: Floats  # of the data's rows
    shifted: Floats  # workspace


def make_rows(table: Floats, tally: Floats, constants: Floats, terms: Sequence[Term] = ()) -> Rows:
    """For one chain."""
    n, sizes = table.shape[1] if terms else 0, np.array([term.size for term in terms], np.int64)
    firsts, widest = np.array([0, *(term.span.stop for term in terms)]), sizes.max(initial=1)
    return Rows(
        table.copy(),  # a family may use some of it as workspace
        tally,
        constants,
        firsts,
        sizes,
        targets=np.zeros(firsts[-1]),
        precisions=np.zeros((len(terms), widest, widest)),
        offsets=np.zeros(n),
        shifted=np.zeros(n),
    )


@large_kernel
def log_likelihood(
    rows: Rows, likelihood: Any, eta: Floats, dispersion: float, scores: Floats
) -> float:
    """Each row's derivative goes into `scores`."""
    n, total = rows.table.shape[1], 0.0
    for i in range(len(rows.offsets)):
        rows.shifted[i] = eta[i] + rows.offsets[i]
    for term in range(len(rows.sizes)):
        size = rows.sizes[term]
        for place in range(rows.firsts[term], rows.firsts[term + 1], size):
            for e in range(size):
                score = 0.0
                for f in range(size):
                    gap = rows.targets[place + f] - eta[n + place + f]
                    score += rows.precisions[term, e, f] * gap
                scores[n + place + e] = score
                total -= 0.5 * score * (rows.targets[place + e] - eta[n + place + e])
    of_data = rows.shifted if len(rows.offsets) else eta[:n]
    return total + float(likelihood(of_data, rows.table, dispersion, rows.constants, scores[:n]))

"""Swap coefficient and local scale between near-copies of a predictor.

A sparse prior lets one of several collinear columns carry their common effect, and hands it on only
slowly. The prior is exchangeable, so a swap is judged by the likelihood alone.
"""

from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.gibbs.gaussian import Gaussian, find_residuals
from priorbench.numerics.elimination import add_multiple
from priorbench.numerics.jit import kernel

_LEAST_CORRELATION = 0.8
_MOST_PARTNERS = 8
_ROWS_AT_ONCE = 512


class Partners(NamedTuple):
    column: Integers  # p x _MOST_PARTNERS, of which `number` are in use
    sign: Floats
    number: Integers


def find_partners(design: Floats) -> Partners:
    p = design.shape[1]
    unit = design / np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    most = min(_MOST_PARTNERS, p)
    index, correlation = np.zeros((p, most), np.int64), np.zeros((p, most))
    for start in range(0, p, _ROWS_AT_ONCE):
        block = unit[:, start : start + _ROWS_AT_ONCE].T @ unit
        np.fill_diagonal(block[:, start:], 0.0)
        paired = np.flatnonzero(np.maximum(block.max(1), -block.min(1)) > _LEAST_CORRELATION)
        rows, block = start + paired, block[paired]
        closest = np.argpartition(-np.abs(block), most - 1, axis=1)[:, :most]
        order = np.argsort(-np.abs(np.take_along_axis(block, closest, 1)), axis=1, kind="stable")
        index[rows] = np.take_along_axis(closest, order, 1)
        correlation[rows] = np.take_along_axis(block, index[rows], 1)
    return Partners(index, np.sign(correlation), (np.abs(correlation) > _LEAST_CORRELATION).sum(1))


def no_partners() -> Partners:
    return Partners(np.zeros((0, 1), np.int64), np.zeros((0, 1)), np.zeros(0, np.int64))


@kernel
def swap_partners(
    rng: np.random.Generator,
    gaussian: Gaussian,
    partners: Partners,
    beta: Floats,
    local: Floats,
    sigma: float,
) -> None:
    residuals, found = gaussian.by_row, False
    for j in range(len(partners.number)):
        if partners.number[j] == 0:
            continue
        if not found:
            find_residuals(gaussian, beta, residuals)
            found = True
        choice = int(rng.random() * partners.number[j])
        k, sign = partners.column[j, choice], partners.sign[j, choice]
        change = sign * beta[k] - beta[j]
        first, second = gaussian.columns[j], gaussian.columns[k]
        growth = 0.0
        for i in range(len(residuals)):
            shift = change * (first[i] - sign * second[i])
            growth += shift * (shift - 2.0 * residuals[i])
        if growth < 2.0 * sigma * sigma * rng.standard_exponential():
            add_multiple(residuals, -change, first)
            add_multiple(residuals, sign * change, second)
            beta[j], beta[k] = sign * beta[k], sign * beta[j]
            local[j], local[k] = local[k], local[j]

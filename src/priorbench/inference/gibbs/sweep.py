"""Metropolis updates of each local variance in turn, with all of β integrated out.

Predictor j's update needs only its precision and score after the other predictors are eliminated.
Halving gets them for every j in O(p³): eliminate one half, update the other half recursively, then
exchange the roles. Unlike rank-one updates of an inverse, this never subtracts a variance that was
added before, so variances may differ by many orders of magnitude. Wide data are cut into blocks,
and each block is reduced to such a tall problem.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.gibbs.gaussian import Gaussian, add_outer_products, clear
from priorbench.inference.gibbs.pool import Pool, exchange
from priorbench.numerics.elimination import eliminate, padded, scale_triangle
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.numerics.lanes import LANES, entry, load, minus_product, store

_DESCEND, _ADVANCE, _UPDATE = range(3)
TRIES = 2


class Sweep(NamedTuple):
    block: int
    plan: Integers
    last_plan: Integers  # the last block may be shorter
    levels: Floats
    joint: Floats
    multipliers: Floats
    later_blocks: Floats
    proposals: Floats  # variances, TRIES x p, filled by the caller
    chosen: Integers  # the try that each predictor ended on, or -1
    pooled: bool  # whether the pool takes the place of those tries
    pool: Pool


def make_sweep(gaussian: Gaussian, pool: Pool) -> Sweep:
    rows, p = len(gaussian.response), len(gaussian.by_predictor)
    block = min(p, max(rows // 2, 4)) if gaussian.wide else p
    joint = block + 1 + (rows if gaussian.wide else 0)
    return Sweep(
        block,
        _plan(block),
        _plan(p % block or block),
        padded(block.bit_length() + 1, block + 1, block + 1),
        padded(joint, joint),
        padded(joint, joint),
        padded(-(-p // block), rows, rows) if gaussian.wide else padded(1, 1, 1),
        np.zeros((TRIES, p)),
        np.full(p, -1),
        pool.members.shape[1] > 1,
        pool,
    )


@cache
def _plan(size: int) -> Integers:
    """The recursion, unrolled: rows of (step, level, offset in that level, low, middle, high)."""
    steps = []

    def visit(level: int, offset: int, low: int, high: int) -> None:
        while high - low > 1:
            middle = (low + high) // 2
            steps.append((_DESCEND, level, offset, low, middle, high))
            visit(level + 1, high - middle, low, middle)
            steps.append((_ADVANCE, level, offset, low, middle, high))
            offset, low = offset + middle - low, middle
        steps.append((_UPDATE, level, offset, low, low, high))

    visit(0, 0, 0, size)
    return np.array(steps, np.int64)


@large_kernel
def sweep_variances(
    rng: np.random.Generator, gaussian: Gaussian, sweep: Sweep, variances: Floats, sigma: float
) -> None:
    """Offer each variance its proposals from the prior, and leave the result prepared."""
    p, rows = len(variances), len(gaussian.response)
    if not gaussian.wide:
        scale_triangle(sweep.levels[0], 1.0, gaussian.gram, p + 1)
        _sweep_block(rng, sweep, sweep.plan, variances, 0, sigma)
        return
    later, blocks = sweep.later_blocks, len(sweep.later_blocks)
    for block in range(blocks - 1, 0, -1):
        first = block * sweep.block
        scale_triangle(later[block - 1], 1.0, later[block], rows)
        add_outer_products(
            gaussian, later[block - 1], variances, first, min(first + sweep.block, p)
        )
    clear(gaussian.gram)
    for block in range(blocks):
        first = block * sweep.block
        last = min(first + sweep.block, p)
        _reduce_block(gaussian, sweep, later[block], first, last)
        plan = sweep.plan if last < p else sweep.last_plan
        _sweep_block(rng, sweep, plan, variances, first, sigma)
        add_outer_products(gaussian, gaussian.gram, variances, first, last)


@kernel
def _reduce_block(gaussian: Gaussian, sweep: Sweep, later: Floats, first: int, last: int) -> None:
    """Put [B y]' M⁻¹ [B y] in the top level: B is the block, and M is made of all the others."""
    rows, count, joint = len(gaussian.response), last - first, sweep.joint
    for i in range(rows):
        for column in range(i & -LANES, rows, LANES):
            earlier = load(gaussian.gram, i, column)
            store(joint, i, column, minus_product(earlier, -1.0, load(later, i, column)))
        joint[i, i] += 1.0
        border = joint[i, rows:]
        for k in range(count):
            border[k] = entry(gaussian.columns, first + k, i)
        border[count] = gaussian.response[i]
    clear(joint[rows:])
    eliminate(joint, sweep.multipliers, 0, rows, rows + count + 1)
    top = sweep.levels[0]
    for i in range(count):
        for k in range(i, count + 1):
            top[i, k] = -entry(joint, rows + i, rows + k)


@large_kernel
def _sweep_block(
    rng: np.random.Generator,
    sweep: Sweep,
    plan: Integers,
    variances: Floats,
    first: int,
    sigma: float,
) -> None:
    for index in range(len(plan)):
        step, level, offset = plan[index, 0], plan[index, 1], plan[index, 2]
        low, middle, high = first + plan[index, 3], first + plan[index, 4], first + plan[index, 5]
        matrix = sweep.levels[level]
        if step == _UPDATE:
            precision, score = entry(matrix, offset, offset), entry(matrix, offset, offset + 1)
            precision, score = max(precision, 0.0), score / sigma
            if sweep.pooled:
                variances[low] = exchange(rng, sweep.pool, low, precision, score)
            else:
                sweep.chosen[low] = _update(rng, variances, sweep.proposals, low, precision, score)
            continue
        size, removed = high - low, variances[low:middle]
        if step == _DESCEND:
            child = sweep.levels[level + 1]
            _exchange_halves(child, matrix, offset, middle - low, size)
            matrix, offset, removed = child, 0, variances[middle:high]
        for k in range(len(removed)):
            matrix[offset + k, offset + k] += 1.0 / removed[k]
        eliminate(matrix, sweep.multipliers, offset, offset + len(removed), offset + size + 1)


@kernel
def _exchange_halves(target: Floats, source: Floats, offset: int, front: int, size: int) -> None:
    back, end = size - front, offset + size
    for i in range(back):
        row = offset + front + i
        for k in range(i, back, LANES):
            store(target, i, k, load(source, row, offset + front + k))
        across = target[i, back:]
        for k in range(front):
            across[k] = entry(source, offset + k, row)
        across[front] = entry(source, row, end)
    for i in range(front):
        within = target[back + i, back + i :]
        for k in range(front - i):
            within[k] = entry(source, offset + i, offset + i + k)
        within[front - i] = entry(source, offset + i, end)


@kernel
def _update(
    rng: np.random.Generator,
    variances: Floats,
    proposals: Floats,
    j: int,
    precision: float,
    score: float,
) -> int:
    chosen, variance = -1, variances[j]
    for attempt in range(len(proposals)):
        proposal = proposals[attempt, j]
        before, after = 1.0 + variance * precision, 1.0 + proposal * precision
        gain = score * score * (proposal - variance) / (before * after) + math.log(before / after)
        if gain > -2.0 * rng.standard_exponential():
            chosen, variance = attempt, proposal
    variances[j] = variance
    return chosen

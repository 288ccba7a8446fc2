"""log B and the shrinkage E[g/(1+g) | y] for compiled searches, from a table filled on demand.

With F = (1-Q)/Q, each doubling of F + 1/4n is cut into 16 cells, found from the bits of that
number. A cell holds polynomials through eight Chebyshev points. They are checked against
quadrature at the cell's ends and middle, where such interpolation errs most; a cell that misses
TOLERANCE is never used, and its models get quadrature.
"""

import math
import threading
from typing import NamedTuple, cast

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.inference.search.problem import SMALLEST_Q, LinearProblem
from priorbench.numerics.bits import bits_of, from_bits
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.numerics.lanes import entry

TOLERANCE = 1e-10  # absolute, plus 1e-14 of log B for rounding
_CELL_SHIFT = 48
_POINTS = 8
_UNFILLED, _USABLE, _TOO_ROUGH = range(3)
_CHEBYSHEV = np.cos(np.pi * (np.arange(_POINTS) + 0.5) / _POINTS)
_CHECKS = np.array([-1.0, 0.0, 1.0])
_last = threading.local()


class Rules(NamedTuple):
    """A quadrature rule for each number of columns: those for k start at first[k]."""

    g: Floats
    log_weights: Floats
    first: Integers
    m: float
    offset: float


class ScoreTable(NamedTuple):
    rules: Rules
    first_cell: int
    cells: int
    state: Integers
    polynomials: Floats
    values: Floats


def _make_rules(problem: LinearProblem) -> Rules:
    m, gs, weights = (problem.n - problem.k0) / 2, [], []
    for k in range(problem.most_columns + 1):
        log_g, log_weights = problem.mixing(k).nodes(m, k, math.log(SMALLEST_Q))
        gs.append(np.exp(log_g))
        weights.append(log_weights - k / 2 * np.log1p(gs[-1]))
    first = np.cumsum([0, *map(len, gs)])
    return Rules(np.concatenate(gs), np.concatenate(weights), first, m, 0.25 / problem.n)


def table_for(problem: LinearProblem) -> ScoreTable:
    """This thread's. It depends on the shape of the data alone, so a study's fits share it."""
    key = problem.n, problem.k0, problem.p, repr(problem.prior)
    if getattr(_last, "key", None) != key:
        _last.table, _last.key = _make_table(_make_rules(problem)), key
    return cast(ScoreTable, _last.table)


def _make_table(rules: Rules) -> ScoreTable:
    """Untouched cells take no memory."""
    low, high = np.array([rules.offset, 2 / SMALLEST_Q]).view(np.int64) >> _CELL_SHIFT
    count = (len(rules.first) - 1) * (high - low + 1)
    state, polynomials = np.zeros(count, np.int64), np.zeros((count, 2 * _POINTS))
    return ScoreTable(
        rules, int(low), int(high - low + 1), state, polynomials, np.zeros((2, _POINTS))
    )


@kernel
def score(table: ScoreTable, k: int, q: float) -> tuple[float, float]:
    q = min(max(q, SMALLEST_Q), 1.0)
    shifted = (1.0 - q) / q + table.rules.offset
    bits = bits_of(shifted)
    cell = k * table.cells + (bits >> _CELL_SHIFT) - table.first_cell
    if table.state[cell] != _USABLE:
        if table.state[cell] == _UNFILLED:
            _fill(table, k, cell, bits >> _CELL_SHIFT)
        if table.state[cell] == _TOO_ROUGH:
            return _quadrature(table.rules, k, (1.0 - q) / q)
    position = (bits & ((1 << _CELL_SHIFT) - 1)) * (2.0 / (1 << _CELL_SHIFT)) - 1.0
    return _evaluate(table.polynomials, cell, position)


@kernel
def _evaluate(polynomials: Floats, cell: int, position: float) -> tuple[float, float]:
    log_b, shrinkage = 0.0, 0.0
    for power in range(_POINTS - 1, -1, -1):
        log_b = log_b * position + entry(polynomials, cell, 2 * power)
        shrinkage = shrinkage * position + entry(polynomials, cell, 2 * power + 1)
    return log_b, shrinkage


@large_kernel
def _quadrature(rules: Rules, k: int, odds: float) -> tuple[float, float]:
    peak, total, shrunk = -math.inf, 0.0, 0.0
    ceiling = rules.m * math.log1p(max(odds, 0.0))
    for node in range(rules.first[k], rules.first[k + 1]):
        g, log_weight = rules.g[node], rules.log_weights[node]
        if log_weight + ceiling < peak - 45.0 or log_weight == -math.inf:
            continue
        term = log_weight + rules.m * math.log1p(odds * (g / (1.0 + odds + g)))
        if term > peak:
            rescale, peak = math.exp(peak - term), term
            total, shrunk = total * rescale, shrunk * rescale
        weight = math.exp(term - peak)
        total, shrunk = total + weight, shrunk + weight * (g / (1.0 + g))
    return (peak + math.log(total) if k else 0.0), shrunk / total


@large_kernel
def _fill(table: ScoreTable, k: int, cell: int, leading_bits: int) -> None:
    low, high = from_bits(leading_bits << _CELL_SHIFT), from_bits((leading_bits + 1) << _CELL_SHIFT)
    middle, half = 0.5 * (low + high) - table.rules.offset, 0.5 * (high - low)
    values = table.values
    for i in range(_POINTS):
        values[0, i], values[1, i] = _quadrature(table.rules, k, middle + half * _CHEBYSHEV[i])
    for which in range(2):
        # Divided differences, then Newton's form multiplied out (Björck and Pereyra 1970).
        c = values[which]
        for order in range(1, _POINTS):
            for i in range(_POINTS - 1, order - 1, -1):
                c[i] = (c[i] - c[i - 1]) / (_CHEBYSHEV[i] - _CHEBYSHEV[i - order])
        for order in range(_POINTS - 2, -1, -1):
            for i in range(order, _POINTS - 1):
                c[i] -= _CHEBYSHEV[order] * c[i + 1]
        for power in range(_POINTS):
            table.polynomials[cell, 2 * power + which] = c[power]
    table.state[cell] = _USABLE
    for i in range(len(_CHECKS)):
        log_b, shrinkage = _quadrature(table.rules, k, middle + half * _CHECKS[i])
        guess, guessed_shrinkage = _evaluate(table.polynomials, cell, _CHECKS[i])
        allowed = TOLERANCE + 1e-14 * abs(log_b)
        if not abs(guess - log_b) + abs(guessed_shrinkage - shrinkage) <= allowed:
            table.state[cell] = _TOO_ROUGH

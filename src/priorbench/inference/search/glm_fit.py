"""One binomial or Poisson model's maximum likelihood, and its marginal likelihood from that.

With the information H at the maximum, k candidate columns, and Q their Wald statistic,

    log m = ℓ - ½ log |H₀₀| + log ∫ (1+g)^(-k/2) exp(-Q / 2(1+g)) p(g) dg,

where H₀₀ is the block of the fixed columns (Li and Clyde 2018). A separated model has no maximum.
It is scored at the maximum for data to which each row adds half its leverage in events and, in the
binomial, as many non-events. That is Firth's (1993) remedy with the leverages held fixed. Its
Wald statistic says little of the fit (Hauck and Donner 1977), so Q is at least twice the gain in ℓ
over the null. Without that, models that fit every row by chance would outweigh all the others.
"""

import math
from typing import NamedTuple

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.inference.search.glm_rows import LOG, evaluate
from priorbench.numerics import elementary
from priorbench.numerics.jit import entry_point, kernel, large_kernel

# A column with less than this share of its sum of squares outside the others adds nothing.
DEPENDENT_SQUARE = 1e-11
_MOST_STEPS, _MOST_HALVINGS = 100, 60
_SETTLED = 1e-8  # the most that a last step moves any row's linear predictor
# Under separation, steps that gain nothing still move some row's linear predictor this far.
_NO_GAIN, _STILL_MOVING = 1e-11, 3e-3
_ETA, _MOVE, _SCORE, _CURVATURE, _INFORMATION, _PRODUCT, _EVENTS, _SIZES = range(8)
ROW_VECTORS = 8


class Rules(NamedTuple):
    """A quadrature rule over g for each number of columns: those for k start at first[k]."""

    inverse: Floats  # 1/(1+g)
    log_weights: Floats  # with the factor (1+g)^(-k/2)
    first: Integers


class Data(NamedTuple):
    columns: Floats  # a row for each: the intercept, the kept ones, the candidates
    events: Floats  # the response, times the row's weight
    sizes: Floats  # the trials or the exposure, times the row's weight
    gram: Floats  # of the columns, weighted by `sizes`
    link: int
    fixed: int
    null_intercept: float
    least_likelihood: float  # that of this intercept alone
    null_likelihood: float  # that of the fixed columns
    rules: Rules


class Work(NamedTuple):
    """One thread's room. After a fit, it describes the model that was fitted."""

    used: Integers  # the model's columns
    beta: Floats  # their coefficients
    root: Floats  # L, in the lower triangle, where LL' is the information
    rotated: Floats  # L'β
    step: Floats
    rows: Floats


class Score(NamedTuple):
    log_marginal: float  # minus infinity if the model is rank-deficient or has too many columns
    shrinkage: float  # E[g/(1+g) | y]
    width: int  # the number of columns, with the fixed ones
    separated: bool
    likelihood: float  # ℓ
    statistic: float  # Q


@entry_point
def score_models(
    data: Data, work: Work, models: Flags, start: Floats, scores: Floats, means: Floats
) -> Score:
    """Fill in each model's log marginal likelihood and posterior mean. A model is a row of flags
    for the candidate columns, and starts from the fit of the one before it.

    Returns the last model's score.
    """
    found = _excluded()
    for index in range(len(models)):
        found = fit_model(data, work, models[index], start)
        scores[index] = found.log_marginal
        if found.log_marginal > -math.inf:
            keep_coefficients(work, found.width, start)
            add_mean(data, work, found, means[index])
    return found


@kernel
def _excluded() -> Score:
    return Score(-math.inf, 0.0, 0, False, -math.inf, 0.0)


@large_kernel
def fit_model(data: Data, work: Work, taken: Flags, start: Floats) -> Score:
    """`start` has a coefficient for every column of the data."""
    width, most = 0, data.fixed + len(data.rules.first) - 2
    for column in range(len(data.columns)):
        if column < data.fixed or taken[column - data.fixed]:
            if width == most:
                return _excluded()
            work.used[width] = column
            width += 1
    if not _factor_gram(data, work, width):
        return _excluded()
    likelihood, finite = _maximise(data, work, width, start, data.events, data.sizes)
    if not finite:
        _add_leverages(data, work, width)
        _maximise(data, work, width, start, work.rows[_EVENTS], work.rows[_SIZES])
        likelihood = _evaluate(data, work, data.events, data.sizes)
    # Under the logit and the log the curvature, which is factored already, is the information.
    if (data.link > LOG or not finite) and not _factor(data, work, width, _INFORMATION):
        return _excluded()
    statistic, log_root = 0.0, 0.0
    for j in range(width):
        total = 0.0
        for i in range(j, width):
            total += work.root[i, j] * work.beta[i]
        work.rotated[j] = total
        if j < data.fixed:
            log_root += math.log(work.root[j, j])
        else:
            statistic += total * total
    if not finite:
        statistic = max(statistic, 2.0 * (likelihood - data.null_likelihood))
    log_integral, shrinkage = _integrate(data.rules, width - data.fixed, statistic)
    log_marginal = likelihood - log_root + log_integral
    return Score(log_marginal, shrinkage, width, not finite, likelihood, statistic)


@kernel
def keep_coefficients(work: Work, width: int, start: Floats) -> None:
    for column in range(len(start)):
        start[column] = 0.0
    for j in range(width):
        start[work.used[j]] = work.beta[j]


@kernel
def add_mean(data: Data, work: Work, found: Score, means: Floats) -> None:
    """The candidates shrink, and the fixed columns make up for that as well as they can."""
    for j in range(found.width):
        work.step[j] = work.rotated[j] * (1.0 if j < data.fixed else found.shrinkage)
    _solve_upper(work.root, work.step, found.width)
    for j in range(found.width):
        means[work.used[j]] += work.step[j]


@large_kernel
def _maximise(
    data: Data, work: Work, width: int, start: Floats, events: Floats, sizes: Floats
) -> tuple[float, bool]:
    """Newton's method with step halving. Returns the log likelihood, and if it is a maximum."""
    eta, move, beta, step = work.rows[_ETA], work.rows[_MOVE], work.beta, work.step
    for j in range(width):
        beta[j] = start[work.used[j]]
    _combine(data, work, width, beta, eta)
    likelihood, farthest = _evaluate(data, work, events, sizes), math.inf
    # Without a column that it leant on, a neighbour's fit can be a worse start than none.
    if not likelihood >= data.least_likelihood:
        for j in range(width):
            beta[j] = 0.0 if j else data.null_intercept
        _combine(data, work, width, beta, eta)
        likelihood = _evaluate(data, work, events, sizes)
    for _ in range(_MOST_STEPS):
        if data.link != LOG and _splits_rows(eta, events, sizes):
            return likelihood, False
        if not _factor(data, work, width, _CURVATURE):
            return likelihood, False
        for j in range(width):
            step[j] = _dot(data.columns[work.used[j]], work.rows[_SCORE])
        _solve_lower(work.root, step, width)
        gain = _dot(step[:width], step)
        _solve_upper(work.root, step, width)
        _combine(data, work, width, step, move)
        farthest = 0.0
        for i in range(len(move)):
            farthest = max(farthest, abs(move[i]))
        if farthest < _SETTLED or (gain < _NO_GAIN and farthest > _STILL_MOVING):
            break
        floor, length, taken = likelihood - 1e-11 * (1.0 + abs(likelihood)), 1.0, 0.0
        for _ in range(_MOST_HALVINGS):
            for i in range(len(eta)):
                eta[i] += (length - taken) * move[i]
            likelihood, taken = _evaluate(data, work, events, sizes), length
            if likelihood >= floor:
                break
            length *= 0.5
        for j in range(width):
            beta[j] += taken * step[j]
    return likelihood, farthest < _STILL_MOVING


@kernel
def _splits_rows(eta: Floats, events: Floats, sizes: Floats) -> bool:
    """Whether its sign tells every outcome, which proves separation long before Newton's steps."""
    row = 0
    while row < len(eta) and events[row] == (sizes[row] if eta[row] > 0.0 else 0.0):
        row += 1
    return row == len(eta)


@kernel
def _evaluate(data: Data, work: Work, events: Floats, sizes: Floats) -> float:
    rows = work.rows
    return evaluate(
        data.link, rows[_ETA], events, sizes, rows[_SCORE], rows[_CURVATURE], rows[_INFORMATION]
    )


@large_kernel
def _add_leverages(data: Data, work: Work, width: int) -> None:
    _factor_gram(data, work, width)
    for i in range(len(data.events)):
        for j in range(width):
            work.step[j] = data.columns[work.used[j], i]
        _solve_lower(work.root, work.step, width)
        leverage = data.sizes[i] * _dot(work.step[:width], work.step)
        work.rows[_EVENTS, i] = data.events[i] + 0.5 * leverage
        work.rows[_SIZES, i] = data.sizes[i] + (0.0 if data.link == LOG else leverage)


@large_kernel
def _integrate(rules: Rules, k: int, statistic: float) -> tuple[float, float]:
    """The log of the integral over g, and the shrinkage."""
    inverse = rules.inverse[rules.first[k] : rules.first[k + 1]]
    log_weights = rules.log_weights[rules.first[k] : rules.first[k + 1]]
    peak, total, remaining = -math.inf, 0.0, 0.0
    for node in range(len(inverse)):
        peak = max(peak, log_weights[node] - 0.5 * statistic * inverse[node])
    for node in range(len(inverse)):
        weight = elementary.exp(log_weights[node] - 0.5 * statistic * inverse[node] - peak)
        total += weight
        remaining += weight * inverse[node]
    return (peak + math.log(total) if k else 0.0), 1.0 - remaining / total


@large_kernel
def _combine(data: Data, work: Work, width: int, coefficients: Floats, result: Floats) -> None:
    for i in range(len(result)):
        result[i] = coefficients[0]
    for j in range(1, width):
        column, coefficient = data.columns[work.used[j]], coefficients[j]
        for i in range(len(result)):
            result[i] += coefficient * column[i]


@large_kernel
def _factor(data: Data, work: Work, width: int, which: int) -> bool:
    """Of the model's cross-products, with the weights that this row of `work.rows` holds."""
    weights, product = work.rows[which], work.rows[_PRODUCT]
    for j in range(width):
        column = data.columns[work.used[j]]
        for i in range(len(product)):
            product[i] = weights[i] * column[i]
        for other in range(j + 1):
            work.root[j, other] = _dot(product, data.columns[work.used[other]])
    return _cholesky(work.root, width, 1e-15)


@large_kernel
def _factor_gram(data: Data, work: Work, width: int) -> bool:
    for j in range(width):
        for other in range(j + 1):
            work.root[j, other] = data.gram[work.used[j], work.used[other]]
    return _cholesky(work.root, width, DEPENDENT_SQUARE)


@large_kernel
def _cholesky(matrix: Floats, width: int, least: float) -> bool:
    """In place. False if a pivot is no more than this share of its diagonal entry."""
    for j in range(width):
        row = matrix[j]
        _solve_lower(matrix, row, j)
        pivot = row[j] - _dot(row[:j], row)
        if not pivot > least * row[j]:
            return False
        row[j] = math.sqrt(pivot)
    return True


@kernel
def _solve_lower(root: Floats, vector: Floats, width: int) -> None:
    for j in range(width):
        total = vector[j]
        for i in range(j):
            total -= root[j, i] * vector[i]
        vector[j] = total / root[j, j]


@kernel
def _solve_upper(root: Floats, vector: Floats, width: int) -> None:
    for j in range(width - 1, -1, -1):
        vector[j] /= root[j, j]
        for i in range(j):
            vector[i] -= root[j, i] * vector[j]


@kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total

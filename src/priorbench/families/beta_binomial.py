"""Events out of trials that vary more than the binomial allows.

Each row has its own chance, from a beta law with the shapes precision · rate and
precision · (1 − rate). So two trials of one row have the correlation 1/(1 + precision).

The likelihood is a ratio of rising factorials, Γ(shape + count)/Γ(shape). As a difference of log
gammas that loses its digits when the shape is large, so Stirling's series takes over. The first
factor is the shape itself, which may underflow, and is taken from its log.
"""

import math
from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.response import Response
from priorbench.families.binomial import Binomial, log_normal_cdf, log_ways
from priorbench.families.parts import kernels
from priorbench.numerics import elementary
from priorbench.numerics.jit import kernel, large_kernel
from priorbench.numerics.pymc_bridge import pm, pt

# From these shapes on, one term of Stirling's series, or four, are right to about 1e-12.
_FOR_ONE_TERM, _FOR_FOUR_TERMS = 1e3, 10.0
_LEAST_SHAPE = 1e-300


class BetaBinomial(Binomial):
    dispersion = "precision"
    dispersion_prior = "1/(1 + precision) ~ Uniform(0, 1)"
    dispersion_has_moments = False  # near the binomial the precision is unbounded

    def variance(self, eta: Floats, trials: Floats, dispersion: Any) -> Any:
        return super().variance(eta, trials, dispersion) * _inflation(trials, dispersion)

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        """That of the variance function, as the saturated likelihood has no closed form."""
        trials = response.denominator
        return super().half_deviance(response, eta, dispersion) / _inflation(trials, dispersion)

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y, trials = response.values, response.denominator
        (success, failure), log_precision = self._log_chances(eta), np.log(dispersion)
        return (
            log_ways(y, trials)
            + _log_rising(log_precision + success, y)
            + _log_rising(log_precision + failure, trials - y)
            - _log_rising(log_precision, trials)
        )

    def simulate(self, rng: np.random.Generator, eta: Any, trials: Any, dispersion: Any) -> Any:
        eta, trials = np.broadcast_arrays(eta, np.asarray(trials, np.int64))
        shapes = [np.maximum(dispersion * np.exp(v), _LEAST_SHAPE) for v in self._log_chances(eta)]
        return np.asarray(rng.binomial(trials, rng.beta(shapes[0], shapes[1])), float)

    def widened(self, dispersions: Floats, rates: Floats, fitted: Floats, weights: Any) -> Floats:
        within = np.average(rates * (1 - rates), 1, weights)
        lost = np.average((rates - fitted) ** 2, 1, weights)
        return np.asarray(dispersions * within / (within + (1 + dispersions) * lost))

    def check(self, response: Response) -> None:
        if self.kind.is_binary(response):
            raise InputError(
                f"Every row has one trial, so the data say nothing of the {self.name} family's "
                "overdispersion. Name a column of trials with --trials, or use --family binomial."
            )
        super().check(response)

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        return math.exp(rng.logistic())

    def in_pymc(self, y: Any, eta: Any, trials: Any) -> tuple[Any, Any]:
        # The log precision is minus the logit of a uniform correlation.
        log_precision = pm.Logistic("log_precision", 0.0, 1.0)
        success, failure = self._log_chances_in_pymc(eta)
        each = (
            _log_rising(log_precision + success, y, pt, pt.gammaln)
            + _log_rising(log_precision + failure, trials - y, pt, pt.gammaln)
            - _log_rising(log_precision, trials, pt, pt.gammaln)
        )
        return each, pt.exp(log_precision)


FAMILY = BetaBinomial


def _inflation(trials: Floats, precision: Any) -> Any:
    """The variance over the binomial's."""
    return 1 + (trials - 1) / (1 + precision)


def _log_rising(log_shape: Any, count: Any, xp: Any = np, gammaln: Any = special.gammaln) -> Any:
    """log Γ(shape + count) − log Γ(shape), in the array library `xp`."""
    low, rest = xp.exp(log_shape) + 1, xp.maximum(count - 1, 0)
    high = low + rest
    series = (low - 0.5) * xp.log1p(rest / low) + rest * (xp.log(high) - 1 - 1 / low / high / 12)
    of_rest = xp.where(low < _FOR_ONE_TERM, gammaln(high) - gammaln(low), series)
    return xp.where(count > 0, log_shape + of_rest, 0.0)


@kernel
def _stirling_remainder(x: float) -> tuple[float, float]:
    """log Γ(x) − (x − ½) log x + x − ½ log 2π, and its derivative."""
    r = 1.0 / (x * x)
    value = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / x
    return value, -r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240)))


@large_kernel
def _log_rising_and_slope(log_shape: float, count: float) -> tuple[float, float]:
    """The slope is in the log of the shape."""
    if count == 0.0:
        return 0.0, 0.0
    shape = math.exp(log_shape)
    low, rest, product, derivative = shape + 1.0, count - 1.0, 1.0, 0.0
    while rest > 0.0 and low < _FOR_FOUR_TERMS:
        product, derivative = product * low, derivative * low + product
        low, rest = low + 1.0, rest - 1.0
    value, slope = log_shape + math.log(product), derivative / product
    if rest > 0.0:
        high, log_ratio = low + rest, math.log1p(rest / low)
        at_low, slope_at_low = _stirling_remainder(low)
        at_high, slope_at_high = _stirling_remainder(high)
        value += (low - 0.5) * log_ratio + rest * (math.log(high) - 1.0) + at_high - at_low
        slope += log_ratio + 0.5 * rest / (low * high) + slope_at_high - slope_at_low
    return value, 1.0 + shape * slope


@kernel
def _of_row(
    rows: Floats,
    i: int,
    log_precision: float,
    success: tuple[float, float],
    failure: tuple[float, float],
    scores: Floats,
) -> float:
    """`success` and `failure` are each a log chance and its derivative in η."""
    y, trials, weight = rows[0, i], rows[1, i], rows[2, i]
    of_events, rise = _log_rising_and_slope(log_precision + success[0], y)
    of_others, fall = _log_rising_and_slope(log_precision + failure[0], trials - y)
    scores[i] = weight * (rise * success[1] + fall * failure[1])
    return float(weight * (of_events + of_others - _log_rising_and_slope(log_precision, trials)[0]))


@kernels.likelihood
def under_logit(
    eta: Floats, rows: Floats, precision: float, constants: Floats, scores: Floats
) -> float:
    log_precision, total = math.log(precision), 0.0
    for i in range(len(eta)):
        softplus, chance = elementary.softplus_and_slope(eta[i])
        success, failure = (eta[i] - softplus, 1.0 - chance), (-softplus, -chance)
        total += _of_row(rows, i, log_precision, success, failure, scores)
    return total


@kernels.likelihood
def under_probit(
    eta: Floats, rows: Floats, precision: float, constants: Floats, scores: Floats
) -> float:
    log_precision, total = math.log(precision), 0.0
    for i in range(len(eta)):
        failure, slope = log_normal_cdf(-eta[i])
        total += _of_row(rows, i, log_precision, log_normal_cdf(eta[i]), (failure, -slope), scores)
    return total


@kernels.likelihood
def under_cloglog(
    eta: Floats, rows: Floats, precision: float, constants: Floats, scores: Floats
) -> float:
    log_precision, total = math.log(precision), 0.0
    for i in range(len(eta)):
        hazard, success = math.exp(min(eta[i], 700.0)), (eta[i], 1.0)
        if eta[i] > -30.0:
            chance = -math.expm1(-hazard)
            success = math.log(chance), hazard * (1.0 - chance) / chance
        total += _of_row(rows, i, log_precision, success, (-hazard, -hazard), scores)
    return total


@kernels.of_dispersion
def of_precision(tally: Floats, precision: float) -> float:
    """Only the prior: the tally has no trials, so the likelihood holds all the other terms."""
    return math.log(precision) - 2.0 * math.log1p(precision)


KERNELS = {
    "logit": kernels.Kernels(under_logit, of_precision),
    "probit": kernels.Kernels(under_probit, of_precision),
    "cloglog": kernels.Kernels(under_cloglog, of_precision),
}

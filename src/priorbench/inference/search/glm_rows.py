"""Each row's terms in Newton's method for a binomial or Poisson model.

The samplers' likelihoods give the first derivative alone. A maximum needs the second, and the
prior on the slopes needs its expectation, which is the information.
"""

import math

import numpy as np
from scipy.special import erfcx

from priorbench.core.arrays import Floats
from priorbench.numerics import elementary
from priorbench.numerics.jit import kernel, large_kernel

LINKS = ("logit", "log", "probit", "cloglog")  # the canonical ones first
LOGIT, LOG, PROBIT, CLOGLOG = range(4)
_LOG_ROOT_TWO_PI = 0.5 * math.log(2.0 * math.pi)
_PIVOT = 4.0


def _scaled_mills_ratio(t: Floats) -> Floats:
    """(x + pivot) Φ(-x)/φ(x), where t = (x - pivot)/(x + pivot). It is smooth from -1 to 1."""
    x = _PIVOT * (1 + t) / (1 - t)
    return np.asarray((x + _PIVOT) * math.sqrt(math.pi / 2) * erfcx(x / math.sqrt(2)))


# Right to about 13 digits. Unlike the system's erfc, it lets a loop over rows be vectorised.
_MILLS_TERMS = np.polynomial.chebyshev.cheb2poly(
    np.polynomial.chebyshev.chebinterpolate(_scaled_mills_ratio, 22)  # type: ignore[type-var, arg-type]
)[::-1].copy()


@kernel
def evaluate(
    link: int,
    eta: Floats,
    events: Floats,
    sizes: Floats,
    scores: Floats,
    curvatures: Floats,
    information: Floats,
) -> float:
    """Returns the log likelihood's terms in η. `sizes` are trials or exposures."""
    if link == PROBIT:
        return _probit(eta, events, sizes, scores, curvatures, information)
    if link == CLOGLOG:
        return _cloglog(eta, events, sizes, scores, curvatures, information)
    if link == LOGIT:
        total = _logit(eta, events, sizes, scores, curvatures)
    else:
        total = _log(eta, events, sizes, scores, curvatures)
    for i in range(len(eta)):
        information[i] = curvatures[i]
    return total


@large_kernel
def _logit(eta: Floats, events: Floats, sizes: Floats, scores: Floats, curvatures: Floats) -> float:
    """In terms of each row's rarer outcome, so that nothing cancels far out."""
    total = 0.0
    for i in range(len(eta)):
        odds, above = elementary.exp(-abs(eta[i])), eta[i] > 0.0
        chance, rare = odds / (1.0 + odds), sizes[i] - events[i] if above else events[i]
        total -= rare * abs(eta[i]) + sizes[i] * elementary.log_one_plus(odds)
        scores[i] = (sizes[i] * chance - rare) * (1.0 if above else -1.0)
        curvatures[i] = sizes[i] * chance * (1.0 - chance)
    return total


@large_kernel
def _log(eta: Floats, events: Floats, sizes: Floats, scores: Floats, curvatures: Floats) -> float:
    total = 0.0
    for i in range(len(eta)):
        mean = sizes[i] * elementary.exp(eta[i])
        total += events[i] * eta[i] - mean
        scores[i], curvatures[i] = events[i] - mean, mean
    return total


@large_kernel
def _probit(
    eta: Floats,
    events: Floats,
    sizes: Floats,
    scores: Floats,
    curvatures: Floats,
    information: Floats,
) -> float:
    """Also in terms of the rarer outcome. Two of the outputs first serve Horner's rule."""
    for i in range(len(eta)):
        curvatures[i], scores[i] = (abs(eta[i]) - _PIVOT) / (abs(eta[i]) + _PIVOT), 0.0
    for term in _MILLS_TERMS:
        for i in range(len(eta)):
            scores[i] = scores[i] * curvatures[i] + term
    total = 0.0
    for i in range(len(eta)):
        x, above = abs(eta[i]), eta[i] > 0.0
        rare = sizes[i] - events[i] if above else events[i]
        common, log_density = sizes[i] - rare, -0.5 * x * x - _LOG_ROOT_TWO_PI
        density, rare_slope = elementary.exp(log_density), (x + _PIVOT) / scores[i]
        chance = density / rare_slope
        common_slope = density / (1.0 - chance)
        total += rare * (log_density - elementary.log(rare_slope))
        total += common * elementary.log_one_plus(-chance)
        scores[i] = (common * common_slope - rare * rare_slope) * (1.0 if above else -1.0)
        curvatures[i] = rare * rare_slope * (rare_slope - x) + common * common_slope * (
            common_slope + x
        )
        information[i] = sizes[i] * rare_slope * common_slope
    return total


@large_kernel
def _cloglog(
    eta: Floats,
    events: Floats,
    sizes: Floats,
    scores: Floats,
    curvatures: Floats,
    information: Floats,
) -> float:
    total = 0.0
    for i in range(len(eta)):
        h = elementary.exp(eta[i])  # the hazard
        survival, others = elementary.exp(-h) if h < 600.0 else 0.0, sizes[i] - events[i]
        series = h * (1 - h / 2 * (1 - h * (1 / 3) * (1 - h / 4 * (1 - h * 0.2 * (1 - h / 6)))))
        chance = series if h < 0.02 else 1.0 - survival
        slope = h * survival / chance
        total += events[i] * elementary.log(chance) - others * h
        scores[i] = events[i] * slope - others * h
        curvatures[i] = events[i] * slope * max(h + slope - 1.0, 0.0) + others * h
        information[i] = sizes[i] * slope * h
    return total

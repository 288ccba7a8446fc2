"""Each row's terms in Newton's method for a binomial or Poisson model.

The samplers' likelihoods give the first derivative alone. A maximum needs the second, and the
prior on the slopes needs its expectation, which is the information.
"""

import math

from priorbench.core.arrays import Floats
from priorbench.numerics import elementary
from priorbench.numerics.jit import kernel, large_kernel

LINKS = ("logit", "log", "probit", "cloglog")  # the canonical ones first
LOGIT, LOG, PROBIT, CLOGLOG = range(4)


@large_kernel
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
    total = 0.0
    if link == LOGIT:
        for i in range(len(eta)):
            # In terms of the rarer outcome, so that nothing cancels far out.
            odds, above = elementary.exp(-abs(eta[i])), eta[i] > 0.0
            chance, count = odds / (1.0 + odds), sizes[i] - events[i] if above else events[i]
            total -= count * abs(eta[i]) + sizes[i] * elementary.log_one_plus(odds)
            scores[i] = (sizes[i] * chance - count) * (1.0 if above else -1.0)
            curvatures[i] = sizes[i] * chance * (1.0 - chance)
    elif link == LOG:
        for i in range(len(eta)):
            mean = sizes[i] * elementary.exp(eta[i])
            total += events[i] * eta[i] - mean
            scores[i], curvatures[i] = events[i] - mean, mean
    if link <= LOG:
        for i in range(len(eta)):
            information[i] = curvatures[i]
        return total
    for i in range(len(eta)):
        if link == PROBIT:
            event, other = _normal_tail(eta[i]), _normal_tail(-eta[i])
        else:
            event, other = _cloglog(eta[i])
        others = sizes[i] - events[i]
        total += events[i] * event[0] + others * other[0]
        scores[i] = events[i] * event[1] - others * other[1]
        curvatures[i] = events[i] * event[2] + others * other[2]
        information[i] = sizes[i] * event[1] * other[1]
    return total


Terms = tuple[float, float, float]  # a log chance, and the sizes of its first two derivatives


@kernel
def _normal_tail(x: float) -> Terms:
    log_density = -0.5 * x * x - 0.5 * math.log(2.0 * math.pi)
    if x < -30.0:  # where erfc underflows, a continued fraction
        excess = -1.0 / (x + 2.0 / (x + 3.0 / (x + 4.0 / x)))
        return log_density - math.log(excess - x), excess - x, (excess - x) * excess
    chance = 0.5 * math.erfc(-x / math.sqrt(2.0))
    slope = math.exp(log_density) / chance
    return math.log(chance), slope, slope * (slope + x)


@kernel
def _cloglog(eta: float) -> tuple[Terms, Terms]:
    """Of an event, and of none."""
    hazard = elementary.exp(eta)
    chance = -math.expm1(-hazard)
    slope = hazard * math.exp(-hazard) / chance
    event = math.log(chance), slope, slope * max(hazard + slope - 1.0, 0.0)
    return event, (-hazard, hazard, hazard)

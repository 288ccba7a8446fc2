"""Events out of trials, of which there is one by default."""

import math
from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Flags, Floats
from priorbench.families.parts import kernels
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import Predictive
from priorbench.numerics import elementary
from priorbench.numerics.jit import kernel
from priorbench.numerics.pymc_bridge import pm, pt


class Binomial(Family):
    links = ("logit", "probit", "cloglog")
    scale_role = "trials"

    def _log_chances(self, eta: Floats) -> tuple[Floats, Floats]:
        """Of success and of failure, accurate far into both tails."""
        if self.link == "cloglog":
            return np.log(-np.expm1(-np.exp(np.maximum(eta, -700)))), -np.exp(np.minimum(eta, 700))
        log_cdf = special.log_expit if self.link == "logit" else special.log_ndtr
        return log_cdf(eta), log_cdf(-eta)

    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return scale * self.rate(eta) * np.exp(self._log_chances(eta)[1])

    def half_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        failures = scale * np.exp(self._log_chances(eta)[1])
        return special.rel_entr(y, scale * self.rate(eta)) + special.rel_entr(scale - y, failures)

    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        success, failure = self._log_chances(eta)
        return log_ways(y, scale) + y * success + (scale - y) * failure

    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any:
        return np.asarray(rng.binomial(np.asarray(scale, np.int64), self.rate(eta)), float)

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        of_several = super().predictive(dispersions, chances)

        def quantiles(eta: Floats, trials: Floats, rates: Floats) -> Floats:
            found = (1 - rates.mean(axis=1)[:, None] < chances).astype(float)
            if (several := trials > 1).any():
                found[several] = of_several(eta[several], trials[several], rates[several])
            return found

        return quantiles

    def _log_chances_in_pymc(self, eta: Any) -> tuple[Any, Any]:
        if self.link == "logit":
            success, failure = -pt.softplus(-eta), -pt.softplus(eta)
        elif self.link == "probit":
            success, failure = (pm.logcdf(pm.Normal.dist(), sign * eta) for sign in (1, -1))
        else:
            failure = -pt.exp(pt.clip(eta, -600, 600))
            success = pt.log1mexp(failure)
        return success, failure

    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        success, failure = self._log_chances_in_pymc(eta)
        return y * success + (scale - y) * failure, None

    def possible(self, y: Floats, scale: Floats) -> tuple[Flags, str]:
        wanted = "0 or 1" if (scale == 1).all() else "a whole number from 0 to the trials"
        return (y >= 0) & (y % 1 == 0) & (y <= scale), wanted

    def extremes(self, y: Floats, scale: Floats) -> Floats:
        return np.where(y == 0, -1.0, np.where(y == scale, 1.0, 0.0))


FAMILY = Binomial


def log_ways(y: Floats, trials: Floats) -> Any:
    """The log of the binomial coefficient."""
    return special.gammaln(trials + 1) - special.gammaln(y + 1) - special.gammaln(trials - y + 1)


@kernels.likelihood
def under_logit(
    eta: Floats, rows: Floats, dispersion: float, constants: Floats, scores: Floats
) -> float:
    y, trials, weights, total = rows[0], rows[1], rows[2], 0.0
    for i in range(len(eta)):
        softplus, chance = elementary.softplus_and_slope(eta[i])
        scores[i] = weights[i] * (y[i] - trials[i] * chance)
        total += weights[i] * (y[i] * eta[i] - trials[i] * softplus)
    return total


@kernel
def log_normal_cdf(x: float) -> tuple[float, float]:
    """And its derivative. Far out, where erfc underflows, by a continued fraction."""
    log_density = -0.5 * x * x - 0.5 * math.log(2.0 * math.pi)
    if x < -30.0:
        slope = -x - 1.0 / (x + 2.0 / (x + 3.0 / (x + 4.0 / x)))
        return log_density - math.log(slope), slope
    chance = 0.5 * math.erfc(-x / math.sqrt(2.0))
    return math.log(chance), math.exp(log_density) / chance


@kernels.likelihood
def under_probit(
    eta: Floats, rows: Floats, dispersion: float, constants: Floats, scores: Floats
) -> float:
    y, trials, weights, total = rows[0], rows[1], rows[2], 0.0
    for i in range(len(eta)):
        scores[i] = 0.0
        for sign, count in ((1.0, y[i]), (-1.0, trials[i] - y[i])):
            if count:
                value, slope = log_normal_cdf(sign * eta[i])
                scores[i] += weights[i] * count * sign * slope
                total += weights[i] * count * value
    return total


@kernels.likelihood
def under_cloglog(
    eta: Floats, rows: Floats, dispersion: float, constants: Floats, scores: Floats
) -> float:
    y, trials, weights, total = rows[0], rows[1], rows[2], 0.0
    for i in range(len(eta)):
        hazard = elementary.exp(eta[i])
        value = score = -(trials[i] - y[i]) * hazard
        if y[i]:
            chance = -math.expm1(-hazard)
            value += y[i] * (math.log(chance) if eta[i] > -30.0 else eta[i])
            score += y[i] * hazard * (1.0 - chance) / chance
        scores[i] = weights[i] * score
        total += weights[i] * value
    return total


KERNELS = {
    "logit": kernels.Kernels(under_logit),
    "probit": kernels.Kernels(under_probit),
    "cloglog": kernels.Kernels(under_cloglog),
}

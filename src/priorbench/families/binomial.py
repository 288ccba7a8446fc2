"""Events out of trials, of which there is one by default."""

import math
from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.families.parts import kernels
from priorbench.families.parts.family import CLEAR_SCORE, NOTABLE_DISPERSION, Family
from priorbench.families.parts.kinds import EVENTS
from priorbench.families.parts.predictive import Predictive
from priorbench.numerics import elementary
from priorbench.numerics.jit import kernel
from priorbench.numerics.pymc_bridge import pm, pt


class Binomial(Family):
    links = ("logit", "probit", "cloglog")
    kind = EVENTS

    def _log_chances(self, eta: Floats) -> tuple[Floats, Floats]:
        """Of success and of failure, accurate far into both tails."""
        if self.link == "cloglog":
            return np.log(-np.expm1(-np.exp(np.maximum(eta, -700)))), -np.exp(np.minimum(eta, 700))
        log_cdf = special.log_expit if self.link == "logit" else special.log_ndtr
        return log_cdf(eta), log_cdf(-eta)

    def variance(self, eta: Floats, trials: Floats, dispersion: Any) -> Any:
        return trials * self.rate(eta) * np.exp(self._log_chances(eta)[1])

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y, trials = response.values, response.denominator
        failures = trials * np.exp(self._log_chances(eta)[1])
        return special.rel_entr(y, trials * self.rate(eta)) + special.rel_entr(trials - y, failures)

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y, trials = response.values, response.denominator
        success, failure = self._log_chances(eta)
        return log_ways(y, trials) + y * success + (trials - y) * failure

    def simulate(self, rng: np.random.Generator, eta: Any, trials: Any, dispersion: Any) -> Any:
        return np.asarray(rng.binomial(np.asarray(trials, np.int64), self.rate(eta)), float)

    def doubts(self, response: Response, mean: Floats, weights: Floats, slopes: int) -> list[str]:
        """The score test for noise in the log odds, and Pearson's estimate. A row of one trial
        cannot vary too much, and is left out."""
        several = response.denominator > 1
        if self.dispersion or not several.any():
            return []
        weights, trials = weights[several], response.denominator[several]
        chances, residuals = mean[several] / trials, (response.values - mean)[several]
        n, of_one = weights.sum(), np.maximum(chances * (1 - chances), 1e-12)
        # Under the binomial each has the mean 0, and the variance 2 trials (trials − 1) of_one².
        excess = residuals**2 - trials * of_one - (1 - 2 * chances) * residuals
        score = weights @ excess / np.sqrt(2 * weights @ (trials * (trials - 1) * of_one**2))
        ratio = weights @ (residuals**2 / (trials * of_one)) / max(n - slopes - 1, n / 2)
        if not (score > CLEAR_SCORE and ratio > NOTABLE_DISPERSION):
            return []
        return [
            f"The events are overdispersed: they vary {ratio:.3g} times as much as the "
            "binomial allows, so its intervals are too narrow. Use --family beta_binomial"
        ]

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

    def in_pymc(self, y: Any, eta: Any, trials: Any) -> tuple[Any, Any]:
        success, failure = self._log_chances_in_pymc(eta)
        return y * success + (trials - y) * failure, None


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
    """Return log Φ(x) and its derivative. Where erfc underflows, a continued fraction is used."""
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

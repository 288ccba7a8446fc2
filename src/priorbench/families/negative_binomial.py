"""Counts that vary more than the Poisson allows."""

import math
from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.families.parts import kernels
from priorbench.families.poisson import Poisson, draw_counts, log_exposure
from priorbench.numerics import elementary
from priorbench.numerics.pymc_bridge import pm, pt


class NegativeBinomial(Poisson):
    dispersion = "size"
    dispersion_prior = "1/√size ~ Exp(1)"
    dispersion_has_moments = False  # near the Poisson the size is unbounded

    def variance(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        mean = denominator * self.rate(eta)
        return mean + mean**2 / dispersion

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        mean = response.denominator * self.rate(eta)
        return special.rel_entr(y, mean) - special.rel_entr(y + dispersion, mean + dispersion)

    def divergence(self, rates: Floats, eta: Floats) -> Floats:
        """The Poisson's, which needs no size."""
        return Poisson(self.name, self.link).divergence(rates, eta)

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        mean, r = response.denominator * self.rate(eta), dispersion
        ways = -np.log(y + r) - special.betaln(y + 1, r)
        return ways - r * np.log1p(mean / r) + special.xlogy(y, mean / (mean + r))

    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any:
        return draw_counts(rng, rng.gamma(dispersion, denominator * self.rate(eta) / dispersion))

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        return rng.standard_exponential() ** -2

    def in_pymc(self, y: Any, eta: Any, denominator: Any) -> tuple[Any, Any]:
        size = pm.Exponential("overdispersion", 1.0) ** -2
        # Differences of log gamma lose their digits as the size grows, so go over to the Poisson.
        capped = pt.minimum(size, 1e8)
        log_odds = pt.log(denominator) + eta - pt.log(capped)
        ways = pt.gammaln(y + capped) - pt.gammaln(capped)
        return ways + y * log_odds - (y + capped) * pt.softplus(log_odds), size


FAMILY = NegativeBinomial


@kernels.likelihood
def log_likelihood(
    eta: Floats, rows: Floats, size: float, constants: Floats, scores: Floats
) -> float:
    y, offsets, weights, total = rows[0], rows[1], rows[2], 0.0
    log_size = math.log(size)
    for i in range(len(eta)):
        softplus, share = elementary.softplus_and_slope(eta[i] + offsets[i] - log_size)
        scores[i] = weights[i] * (y[i] - (y[i] + size) * share)
        total += weights[i] * (y[i] * eta[i] - (y[i] + size) * softplus)
    return total


@kernels.of_dispersion
def of_size(tally: Floats, size: float) -> float:
    total = -0.5 * math.log(size) - 1.0 / math.sqrt(size)
    for i in range(tally.shape[1]):
        y = tally[0, i]
        if size < 1e4:
            ways = math.lgamma(y + size) - math.lgamma(size) - y * math.log(size)
        else:
            # Stirling's series, as that difference loses its digits.
            ways = (y + size - 0.5) * math.log1p(y / size) - y - y / (12.0 * size * (y + size))
        total += tally[1, i] * ways
    return total


KERNELS = {"log": kernels.Kernels(log_likelihood, of_size, log_exposure)}

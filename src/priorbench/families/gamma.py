"""Positive amounts whose sd is proportional to their mean."""

import math
from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.families.parts import kernels
from priorbench.families.parts.family import Family
from priorbench.families.parts.kinds import POSITIVE_AMOUNTS
from priorbench.families.parts.predictive import Predictive, even_chances, sorted_quantiles
from priorbench.numerics import elementary
from priorbench.numerics.pymc_bridge import pm, pt


class Gamma(Family):
    links = ("log", "inverse")
    kind = POSITIVE_AMOUNTS
    dispersion = "shape"
    dispersion_prior = "1/√shape ~ Exp(1)"  # that is the coefficient of variation
    variance_has_free_factor = True
    dispersion_power = 1

    @property
    def ratio_name(self) -> str | None:
        """Only a count's mean is a rate."""
        return super().ratio_name and "mean ratio"

    def variance(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        return (denominator * self.rate(eta)) ** 2

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        mean = response.denominator * self.rate(eta)
        return (y - mean) / mean - np.log(y / mean)

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        mean, r = response.denominator * self.rate(eta), dispersion
        return r * np.log(r * y / mean) - r * y / mean - np.log(y) - special.gammaln(r)

    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any:
        return rng.gamma(dispersion, denominator * self.rate(eta) / dispersion)

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        noise = special.gammaincinv(dispersions, even_chances(len(dispersions))) / dispersions
        return lambda eta, denominator, rates: sorted_quantiles(rates * noise, chances)

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        return rng.standard_exponential() ** -2

    def in_pymc(self, y: Any, eta: Any, denominator: Any) -> tuple[Any, Any]:
        log_mean = pt.log(denominator) + (eta if self.link == "log" else -pt.log(eta))
        shape = pm.Exponential("variation", 1.0) ** -2
        log_ratio = pt.log(y) - log_mean
        return shape * (pt.log(shape) + log_ratio - pt.exp(log_ratio)) - pt.gammaln(shape), shape


FAMILY = Gamma


@kernels.likelihood
def under_log(eta: Floats, rows: Floats, shape: float, constants: Floats, scores: Floats) -> float:
    log_y, weights, total = rows[1], rows[2], 0.0
    for i in range(len(eta)):
        ratio = elementary.exp(log_y[i] - eta[i])
        scores[i] = weights[i] * shape * (ratio - 1.0)
        total += weights[i] * (log_y[i] - eta[i] - ratio)
    return shape * total


@kernels.likelihood
def under_inverse(
    eta: Floats, rows: Floats, shape: float, constants: Floats, scores: Floats
) -> float:
    y, _, weights, total = rows[0], rows[1], rows[2], 0.0
    for i in range(len(eta)):
        scores[i] = weights[i] * shape * (1.0 / eta[i] - y[i])
        log_ratio = elementary.log(y[i] * eta[i]) if eta[i] > 0.0 else -math.inf
        total += weights[i] * (log_ratio - y[i] * eta[i])
    return shape * total


@kernels.of_dispersion
def of_shape(tally: Floats, shape: float) -> float:
    count = 0.0
    for weight in tally[1]:
        count += weight
    log_prior = -0.5 * math.log(shape) - 1.0 / math.sqrt(shape)
    return count * (shape * math.log(shape) - math.lgamma(shape)) + log_prior


KERNELS = {
    "log": kernels.Kernels(under_log, of_shape, lambda response: np.log(response.values)),
    "inverse": kernels.Kernels(under_inverse, of_shape),
}

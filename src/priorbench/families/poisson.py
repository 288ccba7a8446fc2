"""Counts whose variance is their mean."""

from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Flags, Floats
from priorbench.families.parts import kernels
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import Predictive, of_counts
from priorbench.numerics import elementary
from priorbench.numerics.pymc_bridge import pt


def draw_counts(rng: np.random.Generator, mean: Floats) -> Floats:
    # Beyond this NumPy cannot draw a count, and its noise is negligible.
    return np.where(mean < 1e15, rng.poisson(np.minimum(mean, 1e15)), mean)


class Poisson(Family):
    links = ("log",)
    scale_role = "exposure"

    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return scale * self.rate(eta)

    def half_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return special.kl_div(y, scale * self.rate(eta))

    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        mean = scale * self.rate(eta)
        return special.xlogy(y, mean) - mean - special.gammaln(y + 1)

    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any:
        return draw_counts(rng, scale * self.rate(eta))

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        sizes = dispersions if self.dispersion else np.full(len(dispersions), np.inf)
        return of_counts(sizes, chances, super().predictive(dispersions, chances))

    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        log_mean = pt.log(scale) + eta
        return y * log_mean - pt.exp(log_mean), None

    def possible(self, y: Floats, scale: Floats) -> tuple[Flags, str]:
        return (y >= 0) & (y % 1 == 0), "a count: 0, 1, 2 and so on"

    def extremes(self, y: Floats, scale: Floats) -> Floats:
        return np.where(y == 0, -1.0, 0.0)


FAMILY = Poisson


@kernels.likelihood
def log_likelihood(
    eta: Floats, rows: Floats, dispersion: float, constants: Floats, scores: Floats
) -> float:
    y, offsets, weights, total = rows[0], rows[1], rows[2], 0.0
    for i in range(len(eta)):
        mean = elementary.exp(eta[i] + offsets[i])
        scores[i] = weights[i] * (y[i] - mean)
        total += weights[i] * (y[i] * eta[i] - mean)
    return total


KERNELS = {"log": kernels.Kernels(log_likelihood, extra=lambda y, scale: np.log(scale))}

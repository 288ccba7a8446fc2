"""Counts whose variance is their mean."""

from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.response import Response
from priorbench.families.parts import kernels
from priorbench.families.parts.family import CLEAR_SCORE, NOTABLE_DISPERSION, Family
from priorbench.families.parts.kinds import COUNTS
from priorbench.families.parts.predictive import Predictive, of_counts
from priorbench.numerics import elementary
from priorbench.numerics.pymc_bridge import pt


def draw_counts(rng: np.random.Generator, mean: Floats) -> Floats:
    # Beyond this NumPy cannot draw a count, and its noise is negligible.
    return np.where(mean < 1e15, rng.poisson(np.minimum(mean, 1e15)), mean)


def log_exposure(response: Response) -> Floats:
    return np.log(response.denominator)


class Poisson(Family):
    links = ("log",)
    kind = COUNTS

    def variance(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        return denominator * self.rate(eta)

    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        return special.kl_div(y, response.denominator * self.rate(eta))

    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any:
        y = response.values
        mean = response.denominator * self.rate(eta)
        return special.xlogy(y, mean) - mean - special.gammaln(y + 1)

    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any:
        return draw_counts(rng, denominator * self.rate(eta))

    def doubts(self, response: Response, mean: Floats, weights: Floats, slopes: int) -> list[str]:
        """The score test of Dean and Lawless (1989), and Pearson's estimate."""
        n, squares = round(weights.sum()), (response.values - mean) ** 2
        score = weights @ (squares - response.values) / np.sqrt(2 * weights @ mean**2)
        ratio = weights @ (squares / np.maximum(mean, 1e-12)) / max(n - slopes - 1, n / 2)
        if self.dispersion or not (score > CLEAR_SCORE and ratio > NOTABLE_DISPERSION):
            return []
        return [
            f"The counts are overdispersed: they vary {ratio:.3g} times as much as the "
            "Poisson allows, so its intervals are too narrow. Use --family negative_binomial"
        ]

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        sizes = dispersions if self.dispersion else np.full(len(dispersions), np.inf)
        return of_counts(sizes, chances, super().predictive(dispersions, chances))

    def in_pymc(self, y: Any, eta: Any, denominator: Any) -> tuple[Any, Any]:
        log_mean = pt.log(denominator) + eta
        return y * log_mean - pt.exp(log_mean), None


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


KERNELS = {"log": kernels.Kernels(log_likelihood, extra=log_exposure)}

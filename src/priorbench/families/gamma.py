"""Positive amounts whose sd is proportional to their mean."""

from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Flags, Floats
from priorbench.families.parts.family import Family
from priorbench.numerics.pymc_bridge import pm, pt


class Gamma(Family):
    links = ("log", "inverse")
    dispersion = "shape"
    dispersion_prior = "shape ~ Exp(1)"
    variance_has_free_factor = True

    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        return (scale * self.rate(eta)) ** 2

    def half_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        mean = scale * self.rate(eta)
        return (y - mean) / mean - np.log(y / mean)

    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        mean, r = scale * self.rate(eta), dispersion
        return r * np.log(r * y / mean) - r * y / mean - np.log(y) - special.gammaln(r)

    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any:
        return rng.gamma(dispersion, scale * self.rate(eta) / dispersion)

    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        log_mean = pt.log(scale) + (eta if self.link == "log" else -pt.log(eta))
        shape = pm.Exponential("shape", 1.0)
        log_ratio = pt.log(y) - log_mean
        return shape * (pt.log(shape) + log_ratio - pt.exp(log_ratio)) - pt.gammaln(shape), shape

    def possible(self, y: Floats, scale: Floats) -> tuple[Flags, str]:
        return y > 0, "positive"


FAMILY = Gamma

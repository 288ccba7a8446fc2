"""Events out of trials, of which there is one by default."""

from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Flags, Floats
from priorbench.families.parts.family import Family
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
        ways = special.gammaln(scale + 1) - special.gammaln(y + 1) - special.gammaln(scale - y + 1)
        return ways + y * success + (scale - y) * failure

    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any:
        return np.asarray(rng.binomial(np.asarray(scale, np.int64), self.rate(eta)), float)

    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        if self.link == "logit":
            success, failure = -pt.softplus(-eta), -pt.softplus(eta)
        elif self.link == "probit":
            success, failure = (pm.logcdf(pm.Normal.dist(), sign * eta) for sign in (1, -1))
        else:
            failure = -pt.exp(pt.clip(eta, -600, 600))
            success = pt.log1mexp(failure)
        return y * success + (scale - y) * failure, None

    def possible(self, y: Floats, scale: Floats) -> tuple[Flags, str]:
        wanted = "0 or 1" if (scale == 1).all() else "a whole number from 0 to the trials"
        return (y >= 0) & (y % 1 == 0) & (y <= scale), wanted

    def extremes(self, y: Floats, scale: Floats) -> Floats:
        return np.where(y == 0, -1.0, np.where(y == scale, 1.0, 0.0))


FAMILY = Binomial

"""Response families and links: likelihoods, variances and deviances, in NumPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, listing, unknown
from priorbench.inference.search.names import LINKS

DISPERSIONS = {"normal": "sigma", "gamma": "shape", "negative_binomial": "size"}


@dataclass(frozen=True)
class Family:
    """`scale` below is each row's exposure or number of trials, so the mean is scale · rate."""

    name: str
    link: str

    @classmethod
    def named(cls, name: str, link: str | None = None) -> "Family":
        if name not in LINKS:
            raise unknown("family", name, LINKS)
        if link not in (None, *LINKS[name]):
            raise InputError(
                f"The {name} family takes the link {listing(LINKS[name])}, not {link!r}."
            )
        return cls(name, link or LINKS[name][0])

    @property
    def dispersion(self) -> str | None:
        return DISPERSIONS.get(self.name)

    def rate(self, eta: Any) -> Floats:
        inverse_links: dict[str, Any] = {
            "identity": lambda: eta,
            "log": lambda: np.exp(eta),
            "inverse": lambda: 1 / eta,
            "logit": lambda: special.expit(eta),
            "probit": lambda: special.ndtr(eta),
            "cloglog": lambda: -np.expm1(-np.exp(eta)),
        }
        return np.asarray(inverse_links[self.link]())

    def linear_predictor(self, rate: Any) -> Floats:
        links: dict[str, Any] = {
            "identity": lambda: rate,
            "log": lambda: np.log(rate),
            "inverse": lambda: 1 / rate,
            "logit": lambda: special.logit(rate),
            "probit": lambda: special.ndtri(rate),
            "cloglog": lambda: np.log(-np.log1p(-rate)),
        }
        return np.asarray(links[self.link]())

    def slope(self, eta: Floats) -> Floats:
        """The derivative of the rate in the linear predictor."""
        slopes: dict[str, Any] = {
            "identity": lambda: np.ones_like(eta),
            "log": lambda: np.exp(eta),
            "inverse": lambda: -1 / eta**2,
            "logit": lambda: special.expit(eta) * special.expit(-eta),
            "probit": lambda: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi),
            "cloglog": lambda: np.exp(eta - np.exp(eta)),
        }
        return np.asarray(slopes[self.link]())

    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Floats:
        """The variance function V: the normal and gamma variances are a constant times it."""
        mean = scale * self.rate(eta)
        variances: dict[str, Any] = {
            "normal": lambda: np.ones_like(mean),
            "poisson": lambda: mean,
            "binomial": lambda: mean * np.exp(self._log_chances(eta)[1]),
            "gamma": lambda: mean**2,
            "negative_binomial": lambda: mean + mean**2 / dispersion,
        }
        return np.asarray(variances[self.name]())

    def _log_chances(self, eta: Floats) -> tuple[Floats, Floats]:
        """Of success and of failure, accurate far into both tails."""
        if self.link == "cloglog":
            return np.log(-np.expm1(-np.exp(np.maximum(eta, -700)))), -np.exp(np.minimum(eta, 700))
        log_cdf = special.log_expit if self.link == "logit" else special.log_ndtr
        return log_cdf(eta), log_cdf(-eta)

    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Floats:
        if self.name == "binomial":
            success, failure = self._log_chances(eta)
            ways = (
                special.gammaln(scale + 1) - special.gammaln(y + 1) - special.gammaln(scale - y + 1)
            )
            return np.asarray(ways + y * success + (scale - y) * failure)
        mean, r = scale * self.rate(eta), dispersion
        if self.name == "normal":
            result = -0.5 * ((y - mean) / r) ** 2 - np.log(r * np.sqrt(2 * np.pi))
        elif self.name == "poisson":
            result = special.xlogy(y, mean) - mean - special.gammaln(y + 1)
        elif self.name == "gamma":
            result = r * np.log(r * y / mean) - r * y / mean - np.log(y) - special.gammaln(r)
        else:
            ways = -np.log(y + r) - special.betaln(y + 1, r)
            result = ways - r * np.log1p(mean / r) + special.xlogy(y, mean / (mean + r))
        return np.asarray(result)

    def unit_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Floats:
        """Unscaled for the normal and the gamma, as is customary."""
        mean, r = scale * self.rate(eta), dispersion
        halves: dict[str, Any] = {
            "normal": lambda: (y - mean) ** 2 / 2,
            "poisson": lambda: special.kl_div(y, mean),
            "binomial": lambda: (
                special.rel_entr(y, mean)
                + special.rel_entr(scale - y, scale * np.exp(self._log_chances(eta)[1]))
            ),
            "gamma": lambda: (y - mean) / mean - np.log(y / mean),
            "negative_binomial": lambda: (
                special.rel_entr(y, mean) - special.rel_entr(y + r, mean + r)
            ),
        }
        return np.asarray(2 * np.maximum(halves[self.name](), 0.0))

    def simulate(
        self, rng: np.random.Generator, eta: Floats, scale: Any, dispersion: Any
    ) -> Floats:
        rate = self.rate(eta)
        if self.name == "normal":
            return np.asarray(rng.normal(rate, dispersion))
        if self.name == "binomial":
            return np.asarray(rng.binomial(np.asarray(scale, np.int64), rate), float)
        mean = scale * rate
        if self.name != "poisson":
            mean = rng.gamma(dispersion, mean / dispersion)
        # Beyond this NumPy cannot draw a count, and its noise is negligible.
        counts = mean if self.name == "gamma" else rng.poisson(np.minimum(mean, 1e15))
        return np.where(mean < 1e15, counts, mean)

    def first_fault(self, y: Floats, scale: Floats) -> tuple[int, str] | None:
        """The position of the first impossible response, and what it should have been."""
        is_count = (y >= 0) & (y % 1 == 0)
        if self.name == "normal":
            return None
        if self.name == "gamma":
            valid, wanted = y > 0, "positive"
        elif self.name == "binomial":
            valid = is_count & (y <= scale)
            wanted = "0 or 1" if (scale == 1).all() else "a whole number from 0 to the trials"
        else:
            valid, wanted = is_count, "a count: 0, 1, 2 and so on"
        return None if valid.all() else (int(valid.argmin()), wanted)

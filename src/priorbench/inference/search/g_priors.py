"""Priors on g, and the Bayes factor that each gives a model against the null.

With k₀ fixed columns, k candidates, Q = SSE/SSE₀ and m = (n - k₀)/2,

    B = ∫ (1+g)^(m - k/2) (1+gQ)^(-m) p(g) dg.

The closed forms need hypergeometric functions that fail, some silently, over much of the range.
The integrand is analytic with exponential tails in u = log(g - floor), and no mode is much
narrower than 1/√(a + k/2 + 1), so the trapezoid rule in u is accurate to rounding error.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, unknown
from priorbench.core.posterior import check_whole
from priorbench.inference.search.names import G_PRIORS

_TAIL = 40.0  # e^-40 of the integral is left out
_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Fixed:
    g: float
    a = math.inf  # the exponent of the tail

    def nodes(self, m: float, k: int, log_q: float) -> tuple[Floats, Floats]:
        return np.array([math.log(self.g)]), np.zeros(1)


@dataclass(frozen=True)
class Pareto:
    """p(g) = a r^a (g - floor + r)^-(a+1) above the floor."""

    a: float
    r: float
    floor: float = 0.0

    def log_density(self, u: Floats) -> Floats:
        """The density of u = log(g - floor)."""
        relative = u - math.log(self.r)
        return math.log(self.a) + relative - (self.a + 1.0) * np.logaddexp(0.0, relative)

    def nodes(self, m: float, k: int, log_q: float) -> tuple[Floats, Floats]:
        """log g and log weights of a rule that serves every Q from exp(log_q) to 1."""
        decay = self.a + k / 2
        step = min(0.25, 0.5 / math.sqrt(decay + 1.0))
        low = math.log(min(self.r, 1.0 + self.floor) / (decay + 1.0)) - _TAIL
        high = max(math.log(self.r), math.log(m + 1.0) - log_q) + 5.0 + _TAIL / decay
        u = low + step * np.arange(math.ceil((high - low) / step))
        log_g = np.logaddexp(math.log(self.floor), u) if self.floor else u
        return log_g, self.log_density(u) + math.log(step)


@dataclass(frozen=True)
class InverseGamma(Pareto):
    """g ~ IG(a, r)."""

    def log_density(self, u: Floats) -> Floats:
        relative = u - math.log(self.r)
        return -self.a * relative - np.exp(-relative) - math.lgamma(self.a)


Mixing = Fixed | Pareto


@dataclass(frozen=True)
class GPrior:
    name: str
    options: Mapping[str, float]

    def __post_init__(self) -> None:
        if self.name not in G_PRIORS:
            raise unknown("prior on g", self.name, G_PRIORS)
        for option, value in self.options.items():
            if option not in G_PRIORS[self.name]:
                raise unknown(f"{self.name} option", option, G_PRIORS[self.name])
            most = 1e4 if option == "a" else 1e100
            if not isinstance(value, Real) or not 1e-100 <= float(value) <= most:
                raise InputError(f"{option} must be positive and at most {most:g}, not {value!r}.")

    def statement(self, n: int, p: int, covariance: str) -> str:
        a, b = self.options.get("a", 0.5), self.options.get("b", 1.0)
        rho = self.options.get("rho", "max(1/(k₀+k), b/(b+n))")
        details = {
            "robust": f"a = {a:g}, b = {b:g}, ρ = {rho}",
            "g": f"g = {self.options.get('g', n):g}",
            "benchmark": f"g = max(n, p²) = {max(n, p * p)}",
            "zellner_siow": "g ~ IG(1/2, n/2)",
            "hyper_g": "p(g) = (1 + g)^(-3/2) / 2",
            "hyper_g_n": "p(g) = (1 + g/n)^(-3/2) / (2n)",
        }
        return f"Prior on slopes: N(0, {covariance}), {self.name}: {details[self.name]}"

    def mixing(self, n: int, k0: int, k: int, p: int) -> Mixing:
        """The prior on g for a model with k of the p candidate columns."""
        if self.name == "robust":
            a, b = self.options.get("a", 0.5), self.options.get("b", 1.0)
            rho = self.options.get("rho", max(1 / max(k0 + k, 1), b / (b + n)))
            if rho < b / (b + n) * (1 - 1e-12):
                raise InputError(f"rho must be at least b/(b+n) = {b / (b + n):.6g}, not {rho}.")
            return Pareto(a, rho * (b + n), max(rho * (b + n) - b, 0.0))
        mixings: dict[str, Mixing] = {
            "g": Fixed(self.options.get("g", n)),
            "benchmark": Fixed(max(n, p * p)),
            "zellner_siow": InverseGamma(0.5, n / 2),
            "hyper_g": Pareto(0.5, 1.0),
            "hyper_g_n": Pareto(0.5, n),
        }
        return mixings[self.name]


def log_integrand(log_g: Floats, m: float, k: int, log_q: Any) -> Floats:
    """log B for each Q (rows) at each fixed g (columns), in a form in which nothing cancels."""
    log_q = np.asarray(log_q, float)[..., None]
    with np.errstate(divide="ignore"):
        log_gain = log_g + np.log(-np.expm1(log_q)) - _log1p_exp(log_g + log_q)
    return np.asarray(m * _log1p_exp(log_gain) - k / 2 * _log1p_exp(log_g))


def _log1p_exp(values: Floats) -> Floats:
    """`np.logaddexp(0, values)`, which is not vectorised and takes several times as long."""
    return np.asarray(np.maximum(values, 0.0) + np.log1p(np.exp(-np.abs(values))))


def integrate(mixing: Mixing, n: int, k0: int, k: int, log_q: Floats) -> tuple[Floats, Floats]:
    """log B and the shrinkage E[g/(1+g) | y], for each finite log Q."""
    m = (n - k0) / 2
    log_g, log_weights = mixing.nodes(m, k, float(log_q.min(initial=0.0)))
    shrinkage = np.exp(-np.logaddexp(0.0, -log_g))
    result = np.empty((2, len(log_q)))
    step = max(_VALUES_AT_ONCE // len(log_g), 1)
    for start in range(0, len(log_q), step):
        terms = log_integrand(log_g, m, k, log_q[start : start + step]) + log_weights
        peak = terms.max(axis=1)
        weights = np.exp(terms - peak[:, None])
        total = weights.sum(axis=1)
        result[:, start : start + step] = peak + np.log(total), (weights * shrinkage).sum(1) / total
    return (result[0] if k else np.zeros(len(log_q))), result[1]


def log_bayes_factor(
    n: int, k0: int, k: int, q: float, a: float = 0.5, b: float = 1.0, rho: float | None = None
) -> float:
    """The log Bayes factor of a model against the null under the robust prior.

    Parameters
    ----------
    n : int
        The number of rows.
    k0 : int
        The number of the null model's columns, counting the intercept.
    k : int
        The number of columns that the model adds.
    q : float
        The model's residual sum of squares over the null's.
    a, b : float
        The constants of the prior on g.
    rho : float, optional
        Its third constant. The default is max(1/(k0+k), b/(b+n)).

    Returns
    -------
    float
        The natural logarithm of the Bayes factor.

    References
    ----------
    - Bayarri, Berger, Forte and García-Donato (2012).

    Examples
    --------
    >>> priorbench.log_bayes_factor(n=100, k0=1, k=3, q=0.5) > 20
    True
    """
    n, k0, k = (int(v) if isinstance(v, float) and v % 1 == 0 else v for v in (n, k0, k))
    check_whole("k0", k0, 0, 10**6)
    check_whole("k", k, 0, 10**6)
    check_whole("n", n, max(k0 + k, 1), 10**15)
    if not isinstance(q, Real) or not 0 <= q <= 1:
        raise InputError(f"q is a ratio of residual sums of squares, from 0 to 1, not {q!r}.")
    options = {"a": a, "b": b} | ({} if rho is None else {"rho": rho})
    mixing: Any = GPrior("robust", options).mixing(n, k0, k, k)
    if k == 0 or n == k0 + k:
        return 0.0
    if q > 0:
        return float(integrate(mixing, n, k0, k, np.array([math.log(q)]))[0][0])
    growth = (n - k0 - k) / 2 - a
    if growth >= 0:
        return math.inf
    # A perfect fit: beyond the last node the terms form a geometric series, however slow.
    log_g, log_weights = mixing.nodes((n - k0) / 2, k, -_TAIL - max(math.log(mixing.r), 0.0))
    terms = log_integrand(log_g, (n - k0) / 2, k, -math.inf) + log_weights
    terms[-1] -= math.log(-math.expm1(growth * (log_g[-1] - log_g[-2])))
    return float(np.logaddexp.reduce(terms))

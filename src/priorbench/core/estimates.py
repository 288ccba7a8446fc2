"""Estimates by name, with their standard errors and 95% intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats

ALPHA = 0.05
NORMAL_QUANTILE = NormalDist().inv_cdf(1 - ALPHA / 2)


def central_interval(draws: Floats) -> Floats:
    """The two ends, for each row of draws."""
    # Weibull's quantiles leave the right share outside on average, even with few draws.
    ordered, count = np.sort(draws), draws.shape[1]
    places = np.clip(np.array([ALPHA / 2, 1 - ALPHA / 2]) * (count + 1) - 1, 0, count - 1)
    below, above = ordered[:, np.floor(places).astype(int)], ordered[:, np.ceil(places).astype(int)]
    return np.asarray((below + (above - below) * (places % 1)).T)


class Term(NamedTuple):
    """What a method does not give is NaN."""

    estimate: float = math.nan
    se: float = math.nan
    lower: float = math.nan
    upper: float = math.nan


@dataclass(frozen=True)
class Estimates:
    terms: Mapping[str, Term]
    # Either gives a contrast its interval. Both are in the order of the terms.
    draws: Floats | None = None  # term x draw, or x bootstrap resample
    covariance: Floats | None = None

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.terms)}

    def contrast(self, weights: Mapping[str, float]) -> Term:
        """A weighted sum of the terms."""
        weights = {name: weight for name, weight in weights.items() if weight}
        if not weights.keys() <= self.terms.keys():
            return Term()
        terms = [self.terms[name] for name in weights]
        places, sizes = [self._places[name] for name in weights], np.array([*weights.values()])
        estimate = float(sizes @ [term.estimate for term in terms])
        if self.draws is not None:
            draws = sizes @ self.draws[places]
            return Term(estimate, draws.std(ddof=1), *central_interval(draws[None]).ravel())
        if len(terms) == 1:
            # A multiple of one term has that term's interval, whatever its shape.
            ends = sorted([sizes[0] * terms[0].lower, sizes[0] * terms[0].upper])
            if self.covariance is None or not math.isnan(ends[0]):
                return Term(estimate, abs(sizes[0]) * terms[0].se, *ends)
        if self.covariance is None:
            return Term(estimate)
        covariance = self.covariance[np.ix_(places, places)]
        error = math.sqrt(max(sizes @ covariance @ sizes, 0.0))
        half = error * _quantile_behind(terms, np.sqrt(np.diag(covariance)))
        return Term(estimate, error, estimate - half, estimate + half)


def _quantile_behind(terms: Sequence[Term], errors: Floats) -> float:
    """The half-width of the method's own intervals in standard errors, so that a contrast of t
    intervals is a t interval too."""
    with np.errstate(all="ignore"):
        ratios = np.array([term.upper - term.lower for term in terms]) / (2 * errors)
    ratios = ratios[np.isfinite(ratios)]
    return float(ratios.mean()) if len(ratios) else NORMAL_QUANTILE

"""One data set of a study."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats, Integers, qr_triangle

# From an intercept and slopes, the mean square of that line over the population of new rows.
MeanSquare = Callable[[float, Floats], float]
_NODES = 60


@dataclass(frozen=True)
class Replicate:
    """A training set, a test set and, as far as it is known, the truth."""

    x: Floats
    y: Floats
    x_test: Floats
    y_test: Floats
    family: Any
    beta: Floats | None = None
    intercept: float = 0.0
    sigma: float = math.nan
    mean_square: MeanSquare | None = None  # if the population is known
    x_val: Floats | None = None  # further rows, for a method to tune on
    y_val: Floats | None = None
    clusters: Integers | None = None  # of the training rows. Each other row is in a new one
    cluster_sd: float = 0.0

    def true_mean(self, eta: Any) -> Floats:
        """Of a new row with this linear predictor, averaged over its cluster's intercept."""
        if not self.cluster_sd:
            return np.asarray(self.family.rate(eta))
        nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
        rates = self.family.rate(np.add.outer(eta, self.cluster_sd * nodes))
        return np.asarray(rates @ weights / weights.sum())

    @cached_property
    def test_factor(self) -> Floats:
        """The mean squared error of (intercept, slopes) is |this · (intercept, slopes, -1)|²."""
        n = len(self.y_test)
        return qr_triangle(np.column_stack([np.ones(n), self.x_test, self.y_test]) / math.sqrt(n))

    @cached_property
    def fingerprint(self) -> float:
        """A weighted mean, which unlike a hash survives another machine's rounding."""
        values = np.concatenate([self.x.ravel(), self.y, self.x_test.ravel(), self.y_test])
        return float(np.mean(np.abs(values) * _weights(len(values))))


@lru_cache(1)
def _weights(count: int) -> Floats:
    return 2 + np.cos(np.arange(count))

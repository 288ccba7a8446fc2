"""One data set of a study."""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats, Integers, qr_triangle

# From an intercept and slopes, the mean square of that line over the population of new rows.
MeanSquare = Callable[[float, Floats], float]
_NODES = 60
TIME = "time"


class Tables(NamedTuple):
    train: pd.DataFrame
    test: pd.DataFrame | None = None
    response: str = "y"


@dataclass(frozen=True)
class Replicate:
    """A training set, a test set and, as far as it is known, the truth.

    Any replicate is a `table`, with a `truth` for each named estimand. Most are also a matrix of
    predictors with true slopes. In the rest, `x` has no columns.
    """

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
    # For a time to event, `y` says which training times end in the event. All else is about the
    # event by the horizon: `y_test`, which nothing censors, the family and the intercept.
    time: Floats | None = None
    horizon: float | None = None
    tables: Tables | None = None  # if they are not just y and x
    named_truth: Mapping[str, float] | None = None  # if it is not just the slopes

    @classmethod
    def of_tables(cls, tables: Tables, truth: Mapping[str, float], family: Any) -> "Replicate":
        """The response is read only to score predictions. With no test rows it may be anything."""
        train, test, response = tables
        y, y_test = np.full(len(train), np.nan), np.empty(0)
        if test is not None:
            y, y_test = (t[response].to_numpy(float, na_value=np.nan) for t in (train, test))
        x, x_test = np.empty((len(y), 0)), np.empty((len(y_test), 0))
        return cls(x, y, x_test, y_test, family, tables=tables, named_truth=truth)

    @property
    def has_matrix(self) -> bool:
        return self.x.shape[1] > 0

    @property
    def slope_places(self) -> dict[str, int]:
        """By the names that the columns of `x` have in a table."""
        return slope_places(self.x.shape[1])

    @property
    def response(self) -> str:
        return self.tables.response if self.tables else "y"

    @property
    def table(self) -> pd.DataFrame:
        """The training rows."""
        if self.tables:
            return self.tables.train
        frame = self._framed(self.x, self.y, self.clusters)
        if self.time is not None:
            frame.insert(0, TIME, self.time)
        return frame

    @property
    def test(self) -> pd.DataFrame | None:
        if self.tables:
            return self.tables.test
        new = None if self.clusters is None else len(self.y) + np.arange(len(self.y_test))
        return self._framed(self.x_test, self.y_test, new)

    def _framed(self, x: Floats, y: Floats, clusters: Integers | None) -> pd.DataFrame:
        frame = pd.DataFrame(np.column_stack([y, x]), columns=["y", *self.slope_places])
        return frame if clusters is None else frame.assign(cluster=[f"c{c + 1}" for c in clusters])

    @cached_property
    def truth(self) -> Mapping[str, float]:
        if self.named_truth is not None or self.beta is None:
            return self.named_truth or {}
        return dict(zip(self.slope_places, self.beta.tolist(), strict=True))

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
        if self.has_matrix:
            parts = [self.x.ravel(), self.y, self.x_test.ravel(), self.y_test, self.time]
            return _weighted_mean(np.concatenate([part for part in parts if part is not None]))
        frames = [self.table, pd.DataFrame([self.truth]), self.test]
        columns = [column for frame in frames if frame is not None for _, column in frame.items()]
        return _weighted_mean(np.array([_mark_of(column) for column in columns]))


@lru_cache(4)
def slope_places(p: int) -> dict[str, int]:
    return {f"x{j + 1}": j for j in range(p)}


def _mark_of(column: pd.Series) -> float:
    """Of a size that does not depend on the column's units, so that none drowns the others."""
    if column.dtype.kind not in "biuf":
        return _weighted_mean(np.array([_code_of(v) for v in [column.name, *column]]))
    values = column.to_numpy(float, na_value=np.nan)
    finite = np.isfinite(values)
    values = np.where(finite, values, 0.0)
    spread = np.ptp(values) or 1.0
    pattern = _weighted_mean((values - values.min()) / spread + 2 * ~finite)
    return _code_of(column.name) + pattern + math.asinh(values.min()) + math.asinh(spread)


def _code_of(value: Any) -> float:
    return 0.0 if pd.isna(value) else zlib.crc32(str(value).encode(errors="replace")) / 2**32


def _weighted_mean(values: Floats) -> float:
    return float(np.mean(np.abs(values) * _weights(len(values))))


@lru_cache(4)
def _weights(count: int) -> Floats:
    return 2 + np.cos(np.arange(count))

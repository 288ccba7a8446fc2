"""What is observed of each row's outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats


@dataclass(frozen=True)
class Response:
    """Each field has an entry for every row. Rows are chosen and joined only through this class, so
    a further field reaches folds, tables and scores with no change to them."""

    values: Floats  # NaN for a row that is yet to be predicted
    # The exposure or the number of trials, or else 1: the mean is this · rate. For a time to event
    # it is the time, and the value is 1 for an event and 0 if the time is censored.
    denominator: Floats

    @classmethod
    def of(cls, values: Floats) -> "Response":
        return cls(values, np.ones(np.shape(values)))

    @classmethod
    def unknown(cls, denominator: Floats) -> "Response":
        return cls(np.full(len(denominator), np.nan), denominator)

    @classmethod
    def joined(cls, parts: Sequence["Response"]) -> "Response":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    def __getitem__(self, index: Any) -> "Response":
        """As for an array, so `response[:, None]` broadcasts against draws."""
        return Response(*(field[index] for field in vars(self).values()))

    @property
    def rates(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):  # a time may be 0
            return self.values / self.denominator

    def mean_rate(self, weights: Floats) -> float:
        return float((weights @ self.values) / (weights @ self.denominator))

"""The scales on which an incomplete column of numbers is taken to be normal, given the others."""

from typing import Protocol

import numpy as np
from scipy.special import ndtri

from priorbench.core.arrays import Flags, Floats
from priorbench.numerics.scaling import centre_and_spread

_SHORT_TAIL = 0.5  # of the slope in the middle of the column, both against normal scores


class Scale(Protocol):
    def learn(self, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """From a completed column. Gives the least and the greatest score of each value."""

    def values(self, scores: Floats) -> Floats: ...


class Straight:
    """The column itself or its log, either of which keeps an identity among columns exact."""

    def __init__(self, observed: Floats, is_logged: bool) -> None:
        self.is_logged = is_logged
        _, self._centre, spread = centre_and_spread(np.log(observed) if is_logged else observed)
        self._spread = spread or 1.0

    def learn(self, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        scores = ((np.log(values) if self.is_logged else values) - self._centre) / self._spread
        return scores, scores

    def values(self, scores: Floats) -> Floats:
        values = self._centre + self._spread * scores
        return np.asarray(np.exp(values) if self.is_logged else values)


class Ranks:
    """Normal scores, which suit any skew or bound. Tied values, such as counts, share a range.

    They are learnt from the completed column, since the observed values alone are not a fair sample
    when being missing depends on the response.
    """

    def __init__(self, observed: Floats) -> None:
        distinct, counts = np.unique(observed, return_counts=True)
        self._is_whole = bool((distinct % 1 == 0).all())
        self._is_heaped = counts[[0, -1]] > 1  # at an end, which shows a floor or a ceiling
        self._floor = distinct[0] / 2 if distinct[0] >= 0 else -np.inf

    def learn(self, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        shares = np.bincount(places, weights) / weights.sum()
        upper, least = np.cumsum(shares), 0.5 / weights.sum()
        ends = np.where(counts > 1, [upper - shares, upper], upper - shares / 2)
        low, high = ndtri(ends.clip(least, 1 - least))
        self._scores = np.maximum.accumulate(np.column_stack([low, high]).ravel())
        self._values = np.repeat(distinct, 2)
        return low[places], high[places]

    def values(self, scores: Floats) -> Floats:
        first, last = self._scores[[0, -1]]
        marks = np.interp([first, first + 1, -0.5, 0.5, last - 1, last], self._scores, self._values)
        below, middle, above = np.diff(marks)[::2]
        # A long tail goes on beyond the values that were seen, and a short one is a bound.
        is_open: Flags = ~self._is_heaped & (np.array([below, above]) > _SHORT_TAIL * middle)
        values = np.interp(scores, self._scores, self._values)
        values += is_open[0] * below * np.minimum(scores - first, 0)
        values += is_open[1] * above * np.maximum(scores - last, 0)
        values = np.maximum(values, self._floor)
        return np.asarray(np.floor(values + 0.5) if self._is_whole else values)


def normal_scores(values: Floats) -> Floats:
    return np.asarray(np.mean(Ranks(values).learn(values, np.ones(len(values))), axis=0))

"""The scales on which an incomplete column of numbers is taken to be normal, given the others."""

from typing import Protocol

import numpy as np
from scipy.special import ndtri

from priorbench.core.arrays import Flags, Floats
from priorbench.numerics.scaling import centre_and_spread

# Slopes against normal scores, as shares of that in the middle. A uniform's tail has about 0.1.
_SHORT_TAIL, _LEAST_OF_OPEN_TAIL = 0.25, 1.0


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
        self._floor = distinct[0] / 2 if distinct[0] >= 0 else -np.inf
        # A heap at an end, or a short tail, shows a bound. Only the observed values may show it:
        # imputed ones that were held back by a bound would pile up there, and so confirm it.
        self.learn(observed, np.ones(len(observed)))
        tails, middle = self._slopes()
        self._is_open: Flags = (counts[[0, -1]] == 1) & (tails > _SHORT_TAIL * middle)

    def learn(self, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        shares = np.bincount(places, weights) / weights.sum()
        upper, least = np.cumsum(shares), 0.5 / weights.sum()
        ends = np.where(counts > 1, [upper - shares, upper], upper - shares / 2)
        low, high = ndtri(ends.clip(least, 1 - least))
        self._scores = np.maximum.accumulate(np.column_stack([low, high]).ravel())
        self._values = np.repeat(distinct, 2)
        return low[places], high[places]

    def _slopes(self) -> tuple[Floats, float]:
        """Of the values against their scores: in the two tails, and in the middle."""
        first, last = self._scores[[0, -1]]
        marks = np.interp([first, first + 1, -0.5, 0.5, last - 1, last], self._scores, self._values)
        below, middle, above = np.diff(marks)[::2]
        return np.array([below, above]), middle

    def values(self, scores: Floats) -> Floats:
        tails, middle = self._slopes()
        below, above = self._is_open * np.maximum(tails, _LEAST_OF_OPEN_TAIL * middle)
        values = np.interp(scores, self._scores, self._values)
        values += below * np.minimum(scores - self._scores[0], 0)
        values += above * np.maximum(scores - self._scores[-1], 0)
        values = np.maximum(values, self._floor)
        return np.asarray(np.floor(values + 0.5) if self._is_whole else values)


def normal_scores(values: Floats) -> Floats:
    return np.asarray(np.mean(Ranks(values).learn(values, np.ones(len(values))), axis=0))

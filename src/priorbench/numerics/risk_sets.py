"""Who is at risk at each event, and the estimates that follow: of the hazard and of survival.

A response here has 1 or 0 as its value, for an event or none, and the time as its denominator. A
row that is censored at the time of an event is still at risk of it.
"""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import digamma

from priorbench.core.arrays import Floats
from priorbench.core.response import Response

_FEW_OF_MANY = 1e6  # at risk for each event; beyond it, ties make no difference but to rounding


class RiskSets:
    """Arrays of values have a row for each row of the data, and any number of columns."""

    def __init__(self, response: Response, weights: Floats) -> None:
        self._events = response.values
        self.times = np.unique(response.denominator[self._events > 0])  # of the events
        # Each row is at risk at so many of them.
        self.reach = np.searchsorted(self.times, response.denominator, "right")
        places, shape = (self.reach, np.arange(len(weights))), (len(self.times) + 1, len(weights))
        self._leaving = sparse.csr_array((weights, places), shape)
        self.counts = self.of_events(np.ones((len(weights), 1)))[:, 0]

    def at_risk(self, values: Floats) -> Floats:
        """At each time, the weighted sum over the rows that are at risk."""
        return np.asarray(np.cumsum((self._leaving @ values)[:0:-1], axis=0)[::-1])

    def of_events(self, values: Floats) -> Floats:
        """The same over those that have the event."""
        return np.asarray((self._leaving @ (values * self._events[:, None]))[1:])

    def moments(self, values: Floats, relative: Floats) -> tuple[Floats, Floats]:
        """At each time, the mean and the variance of the values of whoever has the next event."""
        total = np.maximum(self.at_risk(relative), 1e-300)
        means = self.at_risk(relative * values) / total
        return means, np.maximum(self.at_risk(relative * values**2) / total - means**2, 0.0)

    def hazards(self, relative: Floats) -> tuple[Floats, Floats]:
        """The steps of the cumulative baseline hazard, given each row's relative hazard; and the
        part of each step that a row with that event lived through.

        This is Breslow's estimate, with Efron's rule that tied events leave one after another.
        """
        total = np.maximum(self.at_risk(relative), 1e-300)
        whole, tied = self.counts[:, None] / total, self.counts > 1
        partial, counts = whole.copy(), self.counts[tied, None]
        dying = np.maximum(self.of_events(relative)[tied] / total[tied], 1e-300)
        # The sum over r < counts of 1/(total - r · dying · total/counts), in closed form.
        size = np.minimum(counts / dying, _FEW_OF_MANY * counts)
        steps = size * (digamma(size + 1) - digamma(size - counts + 1))
        whole[tied] = steps / total[tied]
        partial[tied] = (size - (size / counts - 1) * steps) / total[tied]
        return whole, partial

    def exposures(self, relative: Floats) -> Floats:
        """Each row's cumulative baseline hazard. Times the relative hazard, it is the number of
        events that the row was expected to have."""
        whole, partial = (np.pad(steps, ((1, 0), (0, 0))) for steps in self.hazards(relative))
        before = np.cumsum(whole, axis=0)[np.maximum(self.reach - 1, 0)]
        last = np.where(self._events[:, None] > 0, partial[self.reach], whole[self.reach])
        return np.asarray(before + last)

    def survival(self, times: Floats, side: Literal["left", "right"] = "right") -> Floats:
        """Kaplan and Meier's estimate, after these times or, from the left, just before."""
        at_risk = self.at_risk(np.ones((len(self.reach), 1)))[:, 0]
        steps = np.append(1.0, np.cumprod(1 - self.counts / at_risk))
        return np.asarray(steps[np.searchsorted(self.times, times, side)])


def outcomes_by(horizon: float, response: Response, weights: Floats) -> tuple[Floats, Floats]:
    """Whether each row had its event by then, and one over its chance of being followed until that
    was known (Graf et al. 1999). That is 0 for a row which was lost before, and NaN for all rows
    if follow-up ended too soon."""
    times, ends = response.denominator, np.minimum(response.denominator, horizon)
    had_event, sets = (response.values > 0) & (times <= horizon), RiskSets(response, weights)
    order = np.argsort(times)
    followed = np.cumsum(weights[order][::-1])[::-1][np.searchsorted(times[order], ends)]
    inverse = sets.survival(ends, "left") * weights.sum() / followed
    if times.max() < horizon and sets.survival(np.array(horizon)) > 0:
        return had_event.astype(float), np.full(len(times), np.nan)
    return had_event.astype(float), np.where(had_event | (times >= horizon), inverse, 0.0)

"""The cumulative baseline hazard of a model of time to event."""

from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers


class Baseline(NamedTuple):
    """It is straight between its times, and level after the last."""

    times: Floats  # round numbers, from 0 to just after the last event
    cumulative: Floats  # time x chain x draw
    # The places of a few of the times, with events between any two. A density needs these, as it
    # would be 0 wherever no event happened to fall.
    coarse: Integers

    def at(self, times: Any) -> Floats:
        """With the pooled draws as a further axis."""
        return _along(self.times, self.cumulative.reshape(len(self.times), -1), times)[0]

    def log_likelihood(self, events: Floats, times: Floats, eta: Floats) -> Floats:
        """Row x pooled draw, under a hazard that is constant between the coarse times. Follow-up
        counts only as far as the last of them."""
        values = self.cumulative[self.coarse].reshape(len(self.coarse), -1)
        values[0] = 0.0  # events at time 0 count with those that follow
        cumulative, hazards = _along(self.times[self.coarse], values, times)
        counted = events * (times <= self.times[self.coarse[-1]])
        return np.asarray(counted[:, None] * (np.log(hazards) + eta) - cumulative * np.exp(eta))


def _along(knots: Floats, values: Floats, times: Any) -> tuple[Floats, Floats]:
    """The heights and slopes of a broken line."""
    times = np.minimum(times, knots[-1])
    cells = np.maximum(np.searchsorted(knots, times) - 1, 0)
    slopes = (np.diff(values, axis=0) / np.diff(knots)[:, None])[cells]
    return values[cells] + slopes * (times - knots[cells])[..., None], slopes

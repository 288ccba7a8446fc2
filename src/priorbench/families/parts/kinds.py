"""The kinds of response, and all that follows from the kind whatever the family."""

import math

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError
from priorbench.core.response import Response
from priorbench.numerics.risk_sets import RiskSets


class Kind:
    """Any real number. The other kinds narrow this."""

    denominator: str | None = None  # the role of the column that gives one
    is_count = False
    has_classes = False  # whether its mean is the chance of an event
    takes_labels = False  # whether it may be given as two labels, of which one is the event
    is_timed = False
    largest_rate = math.inf

    def possible(self, response: Response) -> tuple[Flags, str]:
        """Which values are possible, and what a value must be."""
        return np.ones(len(response.values), bool), ""

    def advice(self, response: Response, has_denominator: bool, option: str) -> str:
        """For impossible values that other programs would take. `option` names a denominator."""
        return ""

    def extremes(self, response: Response) -> Floats:
        """-1 or 1 for a value whose likelihood grows as the linear predictor falls or rises
        without end, and else 0."""
        return np.zeros(len(response.values))

    def comparisons(self, design: Floats, response: Response) -> tuple[Floats, Floats]:
        """The rows that inform the coefficients, and their `extremes`."""
        return design, self.extremes(response)

    def check_varies(self, response: Response) -> None:
        """Refuse values that all lie at one extreme."""

    def absent_outcome(self, response: Response) -> str:
        """What these rows lack, if they all lie at one extreme."""
        return ""

    def is_binary(self, response: Response) -> bool:
        return False

    def trials(self, response: Response) -> Floats:
        """How many outcomes each row holds."""
        return np.ones(len(response.values))

    def strata(self, response: Response) -> Floats | None:
        """Values that the folds of a cross-validation should share out evenly."""
        return None

    def sample_size(self, response: Response, weights: Floats) -> int:
        return round(weights.sum())

    def limiting_count(self, response: Response, weights: Floats) -> tuple[float, str]:
        """What limits how many slopes can be estimated, and its name."""
        return float(weights.sum()), "rows"

    def as_predictors(self, response: Response) -> list[Floats]:
        """Forms of it in which another column's mean is nearly linear, to impute that column."""
        return [response.values]


class PositiveAmounts(Kind):
    def possible(self, response: Response) -> tuple[Flags, str]:
        return response.values > 0, "positive"


class Counts(Kind):
    denominator, is_count = "exposure", True

    def possible(self, response: Response) -> tuple[Flags, str]:
        y = response.values
        return (y >= 0) & (y % 1 == 0), "a count: 0, 1, 2 and so on"

    def advice(self, response: Response, has_denominator: bool, option: str) -> str:
        return f"For a rate, give the count as the response, with {option}"

    def extremes(self, response: Response) -> Floats:
        return np.where(response.values == 0, -1.0, 0.0)

    def check_varies(self, response: Response) -> None:
        if self.absent_outcome(response):
            raise InputError("No row has a count above 0, so there is nothing to explain.")

    def absent_outcome(self, response: Response) -> str:
        return "" if response.values.any() else "a count above 0"

    def limiting_count(self, response: Response, weights: Floats) -> tuple[float, str]:
        return float(weights @ response.values), "events"

    def as_predictors(self, response: Response) -> list[Floats]:
        y, exposure = response.values, response.denominator
        return [np.log((y + 0.5) / exposure), np.sqrt(y / exposure), np.log(exposure)]


class Events(Kind):
    """Out of trials, of which there is one by default."""

    denominator, is_count, has_classes, largest_rate = "trials", True, True, 1.0
    takes_labels = True

    def possible(self, response: Response) -> tuple[Flags, str]:
        y = response.values
        wanted = "0 or 1" if self.is_binary(response) else "a whole number from 0 to the trials"
        return (y >= 0) & (y % 1 == 0) & (y <= response.denominator), wanted

    def advice(self, response: Response, has_denominator: bool, option: str) -> str:
        if (response.values % 1).any():
            return f"For a proportion, give the number of events as the response, with {option}"
        if has_denominator:
            return ""
        return f"For events out of several trials, name the column of trials: {option}"

    def extremes(self, response: Response) -> Floats:
        y = response.values
        return np.where(y == 0, -1.0, np.where(y == response.denominator, 1.0, 0.0))

    def check_varies(self, response: Response) -> None:
        if self.absent_outcome(response):
            outcome = "a success" if response.values.any() else "without an event"
            raise InputError(f"Every trial is {outcome}, so there is nothing to explain.")

    def absent_outcome(self, response: Response) -> str:
        if not response.values.any():
            return "an event"
        return "a trial without an event" if (response.rates == 1).all() else ""

    def is_binary(self, response: Response) -> bool:
        return bool((response.denominator == 1).all())

    def trials(self, response: Response) -> Floats:
        return response.denominator

    def strata(self, response: Response) -> Floats | None:
        return response.rates

    def sample_size(self, response: Response, weights: Floats) -> int:
        """The trials, so that grouping the rows changes nothing."""
        return round(float(weights @ response.denominator))

    def limiting_count(self, response: Response, weights: Floats) -> tuple[float, str]:
        events = float(weights @ response.values)
        return min(events, float(weights @ response.denominator) - events), "of the rarer outcome"

    def as_predictors(self, response: Response) -> list[Floats]:
        y, trials = response.values, response.denominator
        if self.is_binary(response):
            return [y]
        return [y / trials, np.log((y + 0.5) / (trials - y + 0.5)), np.log(trials)]


class Times(Counts):
    """An event or none, in a row's time at risk."""

    denominator, takes_labels, is_timed = "time", True, True

    def possible(self, response: Response) -> tuple[Flags, str]:
        return (response.values == 0) | (response.values == 1), "1 for an event, or 0 for none"

    def advice(self, response: Response, has_denominator: bool, option: str) -> str:
        return ""

    def comparisons(self, design: Floats, response: Response) -> tuple[Floats, Floats]:
        """Each row against the last event before it, which covers all that are at risk together.
        Tied events must be level. Each difference comes with both signs, so no intercept helps."""
        order = np.lexsort([-response.values, response.denominator])
        is_event, times = response.values[order] > 0, response.denominator[order]
        latest = np.maximum.accumulate(np.where(is_event, np.arange(len(order)), -1))[:-1]
        rows = 1 + np.flatnonzero(latest >= 0)
        events = latest[rows - 1]
        signs = np.where(is_event[rows] & (times[rows] == times[events]), 0.0, 1.0)
        differences = design[order[events]] - design[order[rows]]
        both = np.vstack([differences, -differences])
        both[:, 0] = 1.0
        return both, np.append(signs, -signs)

    def check_varies(self, response: Response) -> None:
        times = response.denominator[response.values > 0]
        if not len(times):
            raise InputError(
                "No row has an event: all are censored, so there is nothing to explain."
            )
        if not times.any():
            raise InputError("Every event is at time 0, so no time at risk explains them.")
        if np.sum(response.denominator >= times.min()) < 2:
            raise InputError(
                "No other row is at risk at the event, so there is nothing to compare."
            )

    def absent_outcome(self, response: Response) -> str:
        return "" if response.values.any() else "an event"

    def is_binary(self, response: Response) -> bool:
        return True

    def strata(self, response: Response) -> Floats | None:
        return response.values

    def as_predictors(self, response: Response) -> list[Floats]:
        """The event and the cumulative hazard (White and Royston 2009)."""
        ones = np.ones(len(response.values))
        return [response.values, RiskSets(response, ones).exposures(ones[:, None])[:, 0]]


AMOUNTS, POSITIVE_AMOUNTS, COUNTS, EVENTS = Kind(), PositiveAmounts(), Counts(), Events()
TIMES = Times()

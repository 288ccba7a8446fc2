"""Time to event, by Cox's partial likelihood with Efron's rule for ties.

Given the baseline hazard, a row's event is a Poisson count whose exposure is the cumulative hazard
at its time (Holford 1980). So but for its `denominators` and its kernels, this is the Poisson.
"""

import math
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.response import Response
from priorbench.families import poisson
from priorbench.families.parts import kernels
from priorbench.families.parts.family import Family
from priorbench.families.parts.kinds import TIMES
from priorbench.numerics import elementary
from priorbench.numerics.jit import kernel
from priorbench.numerics.risk_sets import RiskSets

_MOST_EVENTS = 2_000_000  # as each is a term of the likelihood, even in a weighted row
_LEAST, _LARGEST_EXPONENT = 1e-290, 600.0
# The rows of the kernels' table, whose columns are the data's rows in order of time. TIES is the
# number of events at a time, in the first column that has it. The last three are workspace.
_ROW, _WEIGHT, _EVENTS, _TIES, _RELATIVE, _WHOLE, _PARTIAL = range(7)


class Cox(poisson.Poisson):
    links = ("log_hazard",)
    kind = TIMES

    @property
    def of_predictions(self) -> Family:
        return Family.named("binomial", "cloglog")

    @property
    def given_denominators(self) -> Family:
        return Family.named("poisson")

    def denominators(self, response: Response, eta: Floats, weights: Floats) -> Floats:
        relative = np.exp(eta.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)).reshape(len(eta), -1)
        exposures = RiskSets(response, weights).exposures(relative).reshape(eta.shape)
        return np.maximum(exposures, 1e-200)

    def doubts(self, response: Response, mean: Floats, weights: Floats, slopes: int) -> list[str]:
        return []

    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any:
        raise InputError(
            "Cox's model says nothing of the time after its last event, so it cannot draw times. "
            "For the risk by a time, predict with --at, or at= in Python."
        )


FAMILY = Cox


def _table(response: Response, weights: Floats) -> Floats:
    if (count := weights @ response.values) > _MOST_EVENTS:
        raise InputError(f"There are {count:,.0f} events, and the limit is {_MOST_EVENTS:,}.")
    order = np.lexsort([-response.values, response.denominator])
    table, events = np.zeros((_PARTIAL + 1, len(order))), (weights * response.values)[order]
    table[_ROW], table[_WEIGHT], table[_EVENTS] = order, weights[order], events
    firsts = np.unique(response.denominator[order], return_index=True)[1]
    table[_TIES, firsts] = np.add.reduceat(events, firsts)
    return table


def _anchor(response: Response, weights: Floats) -> Floats:
    """The mean over the events. Holding that with a precision of their number gives the likelihood
    about the curvature of the Poisson, which the samplers expect."""
    return weights * response.values / (weights @ response.values)


@kernel
def _find_relative_hazards(eta: Floats, rows: Floats) -> float:
    """As shares of the largest, whose log is returned."""
    relative, peak = rows[_RELATIVE], eta[0]
    for i in range(len(eta)):
        relative[i] = eta[int(rows[_ROW, i])]
        peak = max(peak, relative[i])
    for i in range(len(eta)):
        relative[i] = elementary.exp(relative[i] - peak)
    return float(peak)


@kernels.likelihood
def log_likelihood(
    eta: Floats, rows: Floats, dispersion: float, constants: Floats, scores: Floats
) -> float:
    peak, n = _find_relative_hazards(eta, rows), len(eta)
    weights, events, ties, relative = rows[_WEIGHT], rows[_EVENTS], rows[_TIES], rows[_RELATIVE]
    whole, partial = rows[_WHOLE], rows[_PARTIAL]
    at_risk = dying = count = of_events = total = 0.0
    for i in range(n - 1, -1, -1):
        at_risk += weights[i] * relative[i]
        dying += events[i] * relative[i]
        count += events[i]
        of_events += events[i] * eta[int(rows[_ROW, i])]
        # The first of tied events has the whole risk set. Its log and its inverse come below.
        scores[i], whole[i], partial[i] = at_risk if ties[i] else 1.0, 0.0, 0.0
        if ties[i]:
            if not at_risk > _LEAST:
                return -math.inf
            for earlier in range(1, int(ties[i])):
                left = at_risk - earlier / ties[i] * dying
                total -= elementary.log(left)
                whole[i] += 1.0 / left
                partial[i] += (1.0 - earlier / ties[i]) / left
            dying = 0.0
    for i in range(n):
        total -= elementary.log(scores[i])
        whole[i] += (ties[i] > 0.0) / scores[i]
        partial[i] += (ties[i] > 0.0) / scores[i]
    anchored, survived, until_event = of_events / count, 0.0, 0.0
    for i in range(n):
        if ties[i]:
            survived, until_event = survived + whole[i], survived + partial[i]
        expected = weights[i] * relative[i] * (until_event if events[i] else survived)
        scores[int(rows[_ROW, i])] = events[i] * (1.0 - anchored) - expected
    return total + count * (anchored - peak - 0.5 * anchored**2)


@kernels.draw_offsets
def draw_log_exposures(rng: np.random.Generator, eta: Floats, rows: Floats) -> None:
    """Each factor 1/S of the partial likelihood is the integral of exp(−hS) over a step h of the
    baseline hazard. Those steps are drawn here."""
    peak, n = _find_relative_hazards(eta, rows), len(eta)
    weights, events, ties, relative = rows[_WEIGHT], rows[_EVENTS], rows[_TIES], rows[_RELATIVE]
    whole, partial, at_risk, dying = rows[_WHOLE], rows[_PARTIAL], 0.0, 0.0
    for i in range(n - 1, -1, -1):
        at_risk += weights[i] * relative[i]
        dying += events[i] * relative[i]
        whole[i] = partial[i] = 0.0
        for earlier in range(int(ties[i])):
            step = -math.log1p(-rng.random()) / (at_risk - earlier / ties[i] * dying)
            whole[i] += step
            partial[i] += (1.0 - earlier / ties[i]) * step
        if ties[i]:
            dying = 0.0
    survived = until_event = _LEAST
    for i in range(n):
        if ties[i]:
            survived, until_event = survived + whole[i], survived + partial[i]
        eta[int(rows[_ROW, i])] += math.log(until_event if events[i] else survived) - peak


KERNELS = {
    "log_hazard": kernels.Kernels(
        log_likelihood,
        extra=lambda response: np.zeros(len(response.values)),
        coupling=kernels.Coupling(_table, _anchor, draw_log_exposures, poisson.log_likelihood),
    )
}

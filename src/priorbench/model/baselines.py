"""The baseline hazard that goes with each draw of the slopes, kept at round times."""

import math
from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.baseline import Baseline
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Rows
from priorbench.core.posterior import Posterior
from priorbench.core.response import Response
from priorbench.core.seeds import named_rng
from priorbench.families.parts.family import Family
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.risk_sets import RiskSets
from priorbench.numerics.scaling import multiple, round_step

_STEPS = 100  # at least, across the range of the events' times
# While so many of the events lie in the first tenth of that range, it gets finer steps.
_CROWDED_SHARE, _FEWEST_CROWDED = 0.25, 20
_COARSE_CELLS, _FEWEST_IN_CELL = 10, 5
_VALUES_AT_ONCE = 2_000_000


def round_times(response: Response) -> Floats:
    """0, and the two ends of each step that holds an event. So none need be anyone's own time."""
    events = np.unique(response.denominator[response.values > 0])
    times, start, span = {0.0}, events[0], np.ptp(events) or events[0]
    crowd = max(_CROWDED_SHARE * len(events), _FEWEST_CROWDED)
    while True:
        step = round_step(span / _STEPS)
        for place in np.unique(np.ceil(np.round(events / step, 9))):
            times |= {max(multiple((place - back) * step, step), 0.0) for back in (0, 1)}
        span /= 10
        events = events[events <= start + span]
        if len(events) < crowd:
            return np.array(sorted(times))


def usual_horizon(response: Response, weights: Floats) -> float:
    """A round time near that by which half of the events had come."""
    times, is_event = round_times(response), (response.values > 0) & (response.denominator > 0)
    events = response.denominator[is_event]
    middle = np.quantile(events, 0.5, weights=weights[is_event], method="inverted_cdf")
    earliest = times[_cells(times, events.min())]
    return float(np.clip(multiple(middle, round_step(middle / 2), math.ceil), earliest, times[-1]))


def with_horizon(family: Family, at: float | None, source: Response | Posterior | None) -> Family:
    """With a user's time, if the data or the fit can tell the risk by then."""
    if at is None:
        return family
    if not family.kind.is_timed or source is None:
        raise InputError("--at is the time by which a risk is wanted, for Surv(time, event) ~ ….")
    if isinstance(source, Response):
        times = round_times(source)
        first = int(_cells(times, source.denominator[source.values > 0]).min())
    else:
        assert source.baseline
        times, first = (
            source.baseline.times,
            int(np.argmax(source.baseline.cumulative[:, 0, 0] > 0)),
        )
    if not 0 < at < math.inf:
        raise InputError(f"--at must be a time above 0, not {at:g}.")
    if at > times[-1]:
        raise InputError(
            f"The data cannot tell the risk by time {at:.10g}, as their last event came by time "
            f"{times[-1]:.10g}. Ask for a time up to that."
        )
    if first and at <= times[first - 1]:
        raise InputError(
            f"The data cannot tell the risk by time {at:.10g}, as their first event came after "
            f"time {times[first - 1]:.10g}. Ask for a later time."
        )
    return replace(family, horizon=float(at))


def _cells(times: Floats, events: Floats) -> Integers:
    """The place of the first of the times that is not before each event, but for rounding."""
    return np.minimum(np.searchsorted(times, events * (1 - 1e-12)), len(times) - 1)


def _coarse_places(counts: Floats) -> Integers:
    """From the number of events in the step before each time. They stop short of the last events,
    where so few are at risk that each row would sway its own score."""
    cells = int(np.clip(counts.sum() // _FEWEST_IN_CELL, 1, _COARSE_CELLS))
    ends = np.searchsorted(np.cumsum(counts), counts.sum() * np.arange(1, cells) / cells)
    return np.unique([0, *ends] if ends.any() else [0, len(counts) - 1])


def with_baseline(family: Family, fitted: Fitted, rows: Rows, seed: int) -> Fitted:
    """If the family has one. A fit without a posterior gets it from `add_baseline` when needed."""
    if family.has_intercept or fitted.posterior is None:
        return fitted
    posterior = add_baseline(FittedModel(family, fitted.posterior), rows, seed).posterior
    coefficients = np.append(posterior.intercept.mean(), fitted.coefficients[1:])
    return replace(fitted, coefficients=coefficients, posterior=posterior)


def add_baseline(model: FittedModel, rows: Rows, seed: int = 0) -> FittedModel:
    """For the rows that it was fitted to, and a row at their mean. A single draw gets Breslow's
    estimate itself, and draws from a posterior get its uncertainty too."""
    family, posterior = model.family, model.posterior
    if family.has_intercept:
        return model
    centre = np.average(rows.x, axis=0, weights=rows.frequencies)
    intercept = -np.tensordot(centre, posterior.slopes, 1)
    posterior = replace(posterior, coefficients=np.vstack([intercept[None], posterior.slopes]))
    sets, times = RiskSets(rows.response, rows.frequencies), round_times(rows.response)
    cells = _cells(times, sets.times)
    counts = np.asarray(np.bincount(cells, sets.counts, len(times)), float)
    steps, used = np.zeros((len(times), posterior.size)), counts > 0
    steps[used] = _summed_steps(family, replace(posterior, baseline=None), rows, sets, cells)
    if posterior.size > 1:
        # Under the prior that gives the partial likelihood, a step is gamma about the estimate.
        shapes = np.broadcast_to(counts[used, None], steps[used].shape)
        steps[used] *= named_rng(seed, "baseline").standard_gamma(shapes) / shapes
    cumulative = np.cumsum(steps, axis=0).reshape(len(times), *intercept.shape)
    baseline = Baseline(times, cumulative, _coarse_places(counts))
    return FittedModel(family, replace(posterior, baseline=baseline))


def _summed_steps(
    family: Family, posterior: Posterior, rows: Rows, sets: RiskSets, cells: Integers
) -> Floats:
    """In each cell that has events, for each pooled draw."""
    firsts, at_once = np.unique(cells, return_index=True)[1], max(_VALUES_AT_ONCE // len(rows.y), 1)
    parts = []
    for start in range(0, posterior.size, at_once):
        some = FittedModel(family, posterior.chosen(slice(start, start + at_once)))
        relative = np.exp(some.linear_predictor(rows).clip(-600, 600))
        parts.append(np.add.reduceat(sets.hazards(relative)[0], firsts))
    return np.hstack(parts)

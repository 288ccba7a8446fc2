"""A spline's knots and bounds are quantiles, and so single people's values. These round them."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from priorbench.numerics.scaling import multiple, round_step


def with_round_knots(
    spline: Callable[..., Any],
    x: Any,
    given: Mapping[str, Any],
    state: Mapping[str, Any],
    is_cyclic: bool,
) -> dict[str, Any]:
    """The arguments, with what the spline would learn from `x` stated in round numbers. Whatever
    the user gave stays as it is."""
    learnt = dict(state)
    spline(x, **given, _state=learnt)
    low, high, knots = learnt["lower_bound"], learnt["upper_bound"], np.array(learnt["knots"])
    if not low < high:
        return dict(given)
    # A cyclic spline's bounds are its period, so they may hardly move.
    step = round_step((high - low) / (100 if is_cyclic else 20))
    bounds = {
        "lower_bound": min(multiple(low, step, math.floor), low),
        "upper_bound": max(multiple(high, step, math.ceil), high),
    }
    if given.get("knots") is not None:
        return bounds | dict(given)
    ends = 1 + (given.get("degree", 3) if spline.__name__ == "basis_spline" else 0)
    distinct = np.unique(knots)
    gaps = np.diff(distinct)
    room = dict(zip(distinct, np.minimum([*gaps, np.inf], [np.inf, *gaps]), strict=True))
    rounded = bounds | {key: value for key, value in given.items() if key != "df"}
    at_ends = {low: rounded["lower_bound"], high: rounded["upper_bound"]}
    inner = [at_ends.get(k, multiple(k, round_step(room[k] / 4))) for k in knots[ends:-ends]]
    return rounded | {"knots": inner}

"""What a formula learnt from the data, spelt out so that its columns can be computed by hand."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from formulaic.transforms import TRANSFORMS
from numpy.polynomial import Polynomial

from priorbench.core.arrays import Floats
from priorbench.data.column_use import CURVE_COLUMNS
from priorbench.data.formula.expression import SpeltCall
from priorbench.numerics.curves import Bends


def define(call: SpeltCall, learnt: Mapping[str, Any]) -> list[str]:
    if not learnt:  # as raw polynomials learn nothing
        return []
    if call.name == "s":
        return list(_curve(call, Bends(**learnt)))
    if call.name in ("cr", "cc"):
        return list(_cubic_splines(call, learnt))
    if call.name == "bs":
        return [
            f"{call.label}[j] is B-spline j, from 0, in {call.argument}. By default it is cubic.",
            f"  Its knots are {_numbers(learnt['knots'])}",
        ]
    if call.name == "poly":
        return list(_polynomials(call, learnt["alpha"], learnt["norms2"]))
    centred = _less(call.argument, learnt["center"] or 0.0)
    scale = learnt["scale"]
    return [f"{call.label} = " + (centred if scale is None else f"({centred}) / {scale:.8g}")]


def _curve(call: SpeltCall, bends: Bends) -> Iterator[str]:
    (line, *names), (low, high) = CURVE_COLUMNS[: 1 + bends.count], bends.bounds
    yield f"{call.label}[{line}] = {call.argument}"
    if not names:
        return
    held = f"held from {low:.8g} to {high:.8g}"
    yield f"Its bends are natural cubic splines in {call.argument}, {held}."
    yield from _at_knots(bends.knots, names, bends.at(bends.knots))


def _cubic_splines(call: SpeltCall, learnt: Mapping[str, Any]) -> Iterator[str]:
    knots = np.array(learnt["knots"])
    columns = TRANSFORMS[call.name](knots, knots=list(knots[1:-1]), _state=dict(learnt))
    kind = "periodic" if call.name == "cc" else "natural"
    yield f"The columns of {call.label} are {kind} cubic splines in {call.argument}."
    yield from _at_knots(knots, map(str, columns), np.column_stack([*columns.values()]))


def _at_knots(knots: Floats, names: Iterable[str], columns: Floats) -> Iterator[str]:
    """These values fix a natural or a periodic cubic spline."""
    yield f"  At the knots {_numbers(knots)}:"
    for name, values in zip(names, columns.T, strict=True):
        yield f"  [{name}] is {_numbers(values.round(8))}"


def _polynomials(
    call: SpeltCall, shifts: Mapping[int, float], squared_norms: Mapping[int, float]
) -> Iterator[str]:
    """By their three-term recurrence, and about the mean, where the powers do not cancel."""
    yield f"With u = {_less(call.argument, shifts[0])},"
    before, latest = Polynomial([0.0]), Polynomial([1.0])
    for k in range(len(shifts)):
        ratio = squared_norms[k] / squared_norms[k - 1] if k else 0.0
        before, latest = latest, Polynomial([shifts[0] - shifts[k], 1]) * latest - ratio * before
        constant, *others = latest.coef / np.sqrt(squared_norms[k + 1])
        powers = "".join(f" {_signed(c)} × u^{power}" for power, c in enumerate(others, 1))
        yield f"  {call.label}[{k + 1}] = {constant:.8g}{powers}"


def _signed(number: float) -> str:
    """As a later term of a sum."""
    return f"{'-' if number < 0 else '+'} {abs(number):.8g}"


def _less(argument: str, centre: float) -> str:
    argument = argument if argument.isidentifier() else f"({argument})"
    return f"{argument} {_signed(-centre)}" if centre else argument


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{value + 0.0:.8g}" for value in values)

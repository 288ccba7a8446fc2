"""A fit's curves: which of them bend, and their shapes."""

import math

import numpy as np
import pandas as pd

from priorbench.api.results.fit_parts import FitParts
from priorbench.core.posterior import pooled
from priorbench.data.design import Term
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.scaling import multiple, round_step
from priorbench.numerics.summary import tails

_MOST_DRAWN, _MOST_NAMED, _POINTS = 12, 12, 80
_SHOWN = (0.01, 0.99)  # the quantiles between which a curve is drawn


def _column_of(fit: FitParts, term: Term) -> str | None:
    """Unless the curve is in a function of several."""
    columns = {use.column for use in fit.design.uses() if use.term == term.name}
    return columns.pop() if len(columns) == 1 else None


def curve_lines(fit: FitParts, level: float) -> list[str]:
    if not fit.design.curves:
        return []
    selected, names = set(fit.selected(level=level)), fit.design.names
    bending = [
        term.name.removeprefix("s(").removesuffix(")").strip("`")
        for term in fit.design.curves
        if any(names[j] in selected for j in term.columns[1:])
    ]
    how = (
        f"a bend's {100 * level:g}% interval excludes 0"
        if fit.fitted.posterior
        else "a bend is not 0"
    )
    more = f" and {len(bending) - _MOST_NAMED} more" if len(bending) > _MOST_NAMED else ""
    return [
        f"Columns that bend, in that {how}: {', '.join(bending[:_MOST_NAMED]) or 'none'}{more}."
    ]


def curves_that_matter(fit: FitParts, level: float) -> list[Term]:
    """Those that are kept, or whose line or bend is selected; the largest first."""
    selected, names = set(fit.selected(level=level)), fit.design.names
    sizes = (fit.fitted.coefficients[1:] * fit.record.spreads) ** 2
    found = [
        term
        for term in fit.design.curves
        if term.name in fit.record.kept or any(names[j] in selected for j in term.columns)
    ]
    found.sort(key=lambda term: -sizes[term.columns].sum())
    return [term for term in found[:_MOST_DRAWN] if _column_of(fit, term)]


def shapes(fit: FitParts, level: float) -> dict[str, pd.DataFrame]:
    """By column: its values, and the curve's `mean`, `lower` and `upper` about its own average."""
    fit.design.require_rows()
    frame, found = fit.completed.frame(0), {}
    slopes = pooled(FittedModel.of(fit.family, fit.fitted).posterior.slopes)
    for term in curves_that_matter(fit, level):
        column = str(_column_of(fit, term))
        grid = np.linspace(*_round_range(frame[column].to_numpy(float)), _POINTS)
        x = fit.design.encode(frame.iloc[[0] * _POINTS].assign(**{column: grid}))
        centre = np.average(fit.observations.x, axis=0, weights=fit.observations.weights)
        draws = (x - centre)[:, term.columns] @ slopes[term.columns]
        lower, upper = np.quantile(draws, tails(level), axis=1)
        found[column] = pd.DataFrame(
            {"mean": draws.mean(axis=1), "lower": lower, "upper": upper}, grid
        )
    return found


def _round_range(values: np.ndarray) -> tuple[float, float]:
    """Rounded inwards, so that it shows no one's value and the formula is defined there."""
    low, high = np.quantile(values, _SHOWN)
    low, high = (low, high) if low < high else (values.min(), values.max())
    step = round_step((high - low) / 20)
    return multiple(low, step, math.ceil), multiple(high, step, math.floor)

"""An effect in a sentence, which claims no cause."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.results.effects import Population, summarise_effect
from priorbench.api.results.fit_parts import FitParts
from priorbench.core.errors import InputError
from priorbench.data.numbers import label_of

_MOST_COLUMNS, _MOST_LEVELS = 3, 5


def kept_sentences(fit: FitParts, level: float) -> list[str]:
    """Of the first kept columns. They need the rows, so a saved fit keeps them."""
    record, design = fit.record, fit.design
    if not record.kept or not design.has_rows or record.is_projection:
        return record.kept_sentences
    if level not in fit.sentences:
        population, fit.sentences[level] = Population.of_training(fit), []
        for column in population.kept_columns()[:_MOST_COLUMNS]:
            # A value that the formula cannot take in every row must not cost the fit's output.
            with suppress(InputError):
                fit.sentences[level] += _of_column(population, column, level)
    return fit.sentences[level]


def _of_column(population: Population, column: str, level: float) -> list[str]:
    fit, values = population.fit, population.shown_values(column)
    if len(values) > _MOST_LEVELS:
        return []
    (means,) = population.means(column, values, [np.ones(len(population.observed), bool)])
    return sentences(fit, column, values, summarise_effect(fit, values, means, level), level)


def sentences(
    fit: FitParts, column: str, values: Sequence[Any], table: pd.DataFrame, level: float
) -> list[str]:
    """One for each value after the first, from the table of `summarise_effect`."""
    name, event = fit.design.response_name, fit.record.event
    is_chance = fit.family.of_predictions.kind.has_classes
    outcome = f"the {'centre' if fit.family.discounts_outliers else 'mean'} of {name}"
    if horizon := fit.family.horizon:
        outcome = f"the risk of the event by time {horizon:.10g}"
    elif is_chance:
        outcome = f"the chance that {name} = {event}" if event else f"the chance of {name}"
    scaled, found = table[["mean", "lower", "upper"]] * (100 if is_chance else 1), []
    unit, sign = (" percentage points", "%") if is_chance else ("", "")
    for place in range(1, len(values)):
        difference, lower, upper = scaled.iloc[len(values) + place - 1]
        width = abs(difference) / 10 if math.isnan(lower) else upper - lower
        decimals = max(1 - math.floor(math.log10(width)), 0) if width > 0 else 2
        if abs(difference) < 1.5 * 10.0**-decimals:
            decimals += 1  # or the size would have hardly a digit
        first, this = (f"{scaled['mean'].iloc[at]:z,.{decimals}f}{sign}" for at in (0, place))
        size, low, high = (f"{abs(number):,.{decimals}f}" for number in (difference, lower, upper))
        interval = ""
        if lower > 0 or upper < 0:
            ends = f"{low} to {high}" if lower > 0 else f"{high} to {low}"
            interval = f" ({100 * level:g}% interval {ends})"
        elif not math.isnan(lower):
            interval = f" ({100 * level:g}% interval {low} lower to {high} higher, so the "
            interval += "direction is not clear)"
        found.append(
            f"With the other columns held as they are, {outcome} is {size}{unit} "
            f"{'higher' if difference >= 0 else 'lower'} at {column} = {shown(values[place])} than "
            f"at {shown(values[0])}{interval}: {this} against {first}."
        )
    return found


def shown(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else label_of(value)

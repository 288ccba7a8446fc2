"""Rows of a sheet or a text file that are not observations: second headers and summaries."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.data.numbers import label_of, looks_numeric, parse
from priorbench.data.table import Table

_MOST_HEADERS = 3
_NO_VALUE = {"", "-", ".", "?", "na", "n/a", "nan", "null", "none", "#n/a"}
_MOST_SUMMARIES = 12
_FEWEST_SUMMARISED = 4
_TOTAL = (
    r"(\w+ )?(sub-?)?totals?|totale|totaal|sum(me|ma|a)?|somme|gesamt|итого|合计|总计|合計|"
    r"(overall )?(means?|averages?|avg)|mittelwert|moyenne|promedio|平均值?"
)
# These may also name an observation, as SD does a state, so its numbers must agree.
_STATISTIC = (
    r"s\.?[de]|sem|(std?|standard)\.? ?(dev|err)?\w*|var(iance)?|median|min(imum)?|max(imum)?|"
    r"n|count|all|overall|range|\d\d%"
)


def without_second_headers(table: Table) -> Table:
    """Surveys put the question, and instruments the unit, in a row of text below the names."""
    if not table.top or any(looks_numeric(label_of(c[0])) for c in table.columns.values()):
        return table
    columns = [[*map(label_of, cells[:200])] for cells in table.columns.values()]
    numeric = [cells for cells in columns if 2 * sum(map(looks_numeric, cells)) > len(cells)]
    count = 0
    while numeric and count < min(_MOST_HEADERS, len(table.rows)):
        row = [cells[count] for cells in columns]
        recurs = any(cells[count] and cells[count] in cells[count + 1 :] for cells in columns)
        words = {cells[count].casefold() for cells in numeric} - _NO_VALUE
        measured = any(re.match(r"\W*\d", word) for word in words)  # such as <5, or 3 kg
        if recurs or measured or any(map(looks_numeric, row)) or not words:
            break
        count += 1
    if not count:
        return table
    notes = [f"Skipped {table.row_word} {row}, a second header." for row in table.rows[:count]]
    rest = {name: cells[count:] for name, cells in table.columns.items()}
    return replace(table, columns=rest, rows=table.rows[count:], notes=[*table.notes, *notes])


def refuse_summaries(table: Table, used: list[str]) -> None:
    """Refuse last rows that their label, or their numbers, show to sum up the others."""
    if not table.top:
        return
    count, found = len(table.rows), []
    tail = range(max(count - _MOST_SUMMARIES, 1), count)
    labels = {row: _label(table, row) for row in tail}
    numbers = _Numbers(table, used)
    for start in tail:
        rest = range(start, count)
        named = [_is(_STATISTIC, labels[row]) for row in rest]

        def is_proven(row: int, start: int = start) -> bool:
            return _is(_TOTAL, labels[row]) or numbers.sum_up(row, start, labels[row])

        opens = is_proven(start) or (named[0] and sum(named) > 2)
        if opens and all(_is(_STATISTIC, labels[row]) or is_proven(row) for row in rest[1:]):
            found = list(rest)
            break
    if found:
        places = (
            f"{table.row_word} {table.rows[row]}"
            + (f" (a {labels[row]!r} row)" if labels[row] else "")
            for row in found
        )
        raise InputError(
            f"The table ends in a summary of the rows above: {', '.join(places)}. Remove it, with "
            "any subtotals. If it is an observation, move it to the top."
        )


def _is(pattern: str, label: str) -> bool:
    return bool(re.fullmatch(rf"(?:{pattern})\W*(\(.*\))?", label, re.IGNORECASE))


def _label(table: Table, row: int) -> str:
    """The row's first filled cell, if that is text which no other row has."""
    for cells in table.columns.values():
        if text := label_of(cells[row]):
            return text if not looks_numeric(text) and (cells == cells[row]).sum() == 1 else ""
    return ""


class _Numbers:
    """Columns are parsed when they are first needed: the first one clears most rows."""

    def __init__(self, table: Table, used: list[str]) -> None:
        self._table, self._used = table, used
        self._parsed: dict[str, Floats] = {}

    def _columns(self) -> Iterator[Floats]:
        """Those that hold numbers, with NaN for their other cells."""
        for name in self._used:
            if name not in self._parsed:
                self._parsed[name] = _lenient_numbers(
                    self._table.columns[name], self._table.decimal
                )
            if 2 * np.isfinite(values := self._parsed[name]).sum() > len(values):
                yield values

    def sum_up(self, row: int, end: int, label: str) -> bool:
        """Whether each number in the row is a statistic of its column down to `end`."""
        named, agreeing = _is(_STATISTIC, label), 0
        for values in (values for values in self._columns() if np.isfinite(values[row])):
            value, above = float(values[row]), values[:end][np.isfinite(values[:end])]
            if len(above) < _FEWEST_SUMMARISED:
                return False
            sd = above.std(ddof=1)
            known = [above.mean(), above.sum(), sd, above.std()]
            if named:
                known += [sd**2, sd / len(above) ** 0.5, len(above), np.ptp(above)]
                known += [above.min(), np.median(above), above.max()]
            # As far as it was rounded, but coarse data must not agree by chance.
            last_digit = 10.0 ** int(Decimal(label_of(value)).as_tuple().exponent)
            if np.abs(np.array(known) - value).min() > min(last_digit / 2, sd / 50) + sd * 1e-9:
                return False
            agreeing += sd > 0
        return agreeing >= (1 if named and len([*self._columns()]) == 1 else 2)


def _lenient_numbers(cells: Any, decimal: str | None) -> Floats:
    try:
        return np.asarray(cells, float)
    except ValueError:
        comma = decimal != "." or not any("." in str(cell) for cell in cells)
        return np.array([_number(cell, ",." if comma else ".,") for cell in cells], float)


def _number(cell: str | float, marks: str) -> float:
    if isinstance(cell, float):
        return cell
    return next((value for mark in marks if (value := parse(cell, mark)) is not None), np.nan)

"""From rows of cells to a table: which row names the columns, and whether the others fit it."""

from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np

from priorbench.core.errors import InputError
from priorbench.data.numbers import label_of, looks_numeric
from priorbench.data.table import MOST_CELLS, Table, check_shape, duplicate_names, named_columns

Row = tuple[int, list[Any]]  # a line's number and its cells
TOP_ROWS = 50  # among which the header is sought


def to_table(
    grid: Iterator[Row],
    header: int | None,
    *,
    most: int,
    least: int = 0,
    separator: str = "",
    row_names: bool = False,
) -> Table:
    """The grid has from `least` to `most` filled rows.

    With `row_names`, they may start with a name that the header lacks.
    """
    rows = ((number, cells) for number, cells in grid if cells.count("") < len(cells))
    word, decimal = "line" if separator else "row", None if separator == ";" else "."
    if not (first := list(islice(rows, TOP_ROWS))):
        raise InputError("The file is empty.")
    top = {number: [*map(label_of, cells)] for number, cells in first}
    header, rest = header or _find_header(top), chain(first, rows)
    if not (found := next((cells for number, cells in rest if number == header), None)):
        raise InputError(f"No header is on {word} {header}.")
    names = [*map(_as_name, found)]
    if all(looks_numeric(name) for name in names if name):
        raise InputError(f"The columns need names, but {word} {header} has none. Add a header row.")
    width = max(position + 1 for position, name in enumerate(names) if name)
    named = sum(map(bool, names))
    check_shape(named, max(least - header, 1))
    cells, (numbers, lengths, filled) = _gather(rest, most, width + 1, bool(separator))
    if row_names and (lengths == len(names) + 1).all() and (filled == lengths).all():
        labels = {label for label in cells[:, 0] if label.isdigit() or not looks_numeric(label)}
        if len(labels) == len(cells):
            names, width = ["", *names], width + 1
    if len(odd := np.flatnonzero((lengths < width) | (filled > width))):
        sizes = "; ".join(f"{word} {numbers[i]} has {lengths[i]} cells" for i in odd[:10])
        raise InputError(f"The header on {word} {header} names {width} columns, but {sizes}.")
    check_shape(named, len(cells))
    notes = [f"Skipped the text above the header on {word} {header}."] if header > min(top) else []
    columns = named_columns(names, cells.T[:width], notes)
    faults = duplicate_names(names)
    return Table(columns, numbers.tolist(), word, decimal, faults=faults, notes=notes, top=top)


def column_names(first: list[Row]) -> list[str]:
    """Of a table that starts with these rows."""
    top = {number: [*map(label_of, cells)] for number, cells in first}
    return [*map(_as_name, top[_find_header(top)])]


def _as_name(cell: Any) -> str:
    return " ".join(label_of(cell).split())


def _gather(rows: Iterator[Row], most: int, width: int, all_text: bool) -> tuple[Any, Any]:
    """The cells, and each row's number, length, and length without empty cells past the header's.

    NumPy's strings take a quarter of the memory of Python's.
    """
    room, count = min(most, 2 * MOST_CELLS // width), 0
    table = np.empty((room, width), np.dtypes.StringDType() if all_text else object)
    facts = np.empty((room, 3), np.int64)
    while some := list(islice(rows, max(50_000 // width, 1))):
        start, count = count, count + len(some)
        if count > room:
            raise InputError(f"The table has more than the limit of {MOST_CELLS:,} cells.")
        table[start:count] = [(cells + [""] * (width - len(cells)))[:width] for _, cells in some]
        facts[start:count] = [(n, len(cells), _filled(cells, width - 1)) for n, cells in some]
    return table[:count], facts[:count].T


def _filled(cells: list[Any], least: int) -> int:
    end = len(cells)
    while end > least and cells[end - 1] == "":
        end -= 1
    return end


def _find_header(rows: dict[int, list[str]]) -> int:
    """The fullest row of text above the numbers: titles and comments are shorter, or set apart."""
    filled = {number: 1 + sum(map(bool, cells[1:])) for number, cells in rows.items()}
    usual, length = mode(reversed(filled.values())), mode(map(len, reversed(rows.values())))
    wide = [number for number in rows if filled[number] >= max(usual - 1, min(usual, 2))]
    data = {number for number in wide if any(map(looks_numeric, rows[number]))}
    start = next((i for i in range(len(wide)) if data >= {*wide[i : i + 3]}), 0)
    text = [number for number in wide[:start] if number not in data]
    fits = {
        n: (" ".join(row)[:2] != "# " or n + 1 in data, not any(row[length:]))
        for n, row in rows.items()
    }
    gaps = {number: number - i for i, number in enumerate(rows) if text}
    return max(text or wide[: start + 3], key=lambda n: (fits[n], filled[n], gaps.get(n, 0)))

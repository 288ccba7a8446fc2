"""A user's table as it was given, before any cell is interpreted."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from priorbench.core.errors import InputError, listing, unknown
from priorbench.data.numbers import as_cell, label_of, looks_numeric

MOST_BYTES = 500_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 50_000_000

Codes = str | float | Iterable[str | float]


@dataclass(frozen=True, repr=False)
class Table:
    """Columns are arrays of numbers, or of text and numbers. `rows` are the user's row labels."""

    columns: dict[str, Any]
    rows: Sequence[object]
    row_word: str = "row"
    decimal: str | None = "."  # None when the file leaves it open
    decimal_stated: bool = False
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column and code
    faults: Mapping[str, str] = field(default_factory=dict)  # why a column cannot be used
    notes: list[str] = field(default_factory=list)
    missing: Sequence[str] | None = None  # the user's codes for a missing value
    top: Mapping[int, list[str]] = field(default_factory=dict)  # a sheet's or text's first rows
    source: Path | None = None
    sheet: str | None = None
    other_sheets: Mapping[str, list[str]] = field(default_factory=dict)  # their column names

    def __repr__(self) -> str:
        return f"<priorbench table: {len(self.rows)} rows; {listing(self.columns)}>"

    def stating(self, decimal: str | None = None, missing: Codes | None = None) -> "Table":
        """The table with what the user says of its cells."""
        if decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
        table = replace(self, decimal=decimal, decimal_stated=True) if decimal else self
        if missing is None:
            return table
        codes = missing.split(",") if isinstance(missing, str) else missing
        listed = codes if isinstance(codes, Iterable) else [codes]
        return replace(table, missing=[label_of(as_cell(code)) for code in listed])

    def find(self, name: object) -> str:
        """The column that `name` means: letter case matters only where it tells two apart."""
        wanted = str(name).strip()
        if wanted in self.columns:
            return wanted
        matches = [column for column in self.columns if _folded(column) == _folded(wanted)]
        if len(matches) != 1:
            raise InputError(f"{unknown('column', wanted, self.columns)}{self.header_hint(wanted)}")
        return matches[0]

    def header_hint(self, name: str) -> str:
        """Advice for a name that is not a column's, but is found at the top of the file."""
        if name in self.columns:
            return ""
        if sheets := self._other_sheets_with([name]):
            return f" To read the sheet that has it, use --sheet {shlex.quote(sheets[0])}"
        found = [number for number, cells in self.top.items() if name in cells]
        if len(found) == 1 and not any(map(looks_numeric, self.top[found[0]])):
            return f" If {self.row_word} {found[0]} is the header, use --header-row {found[0]}"
        for mark in ";|:~^" if self.row_word == "line" else "":
            if any(name in map(str.strip, column.split(mark)) for column in self.columns):
                return f" If {mark!r} separates the cells, use --separator {mark!r}"
        return ""

    def refuse_other_sheets_with(self, names: Sequence[str]) -> None:
        """Where the user named no sheet, only one may hold these columns."""
        sheets = self._other_sheets_with(names)
        if sheets and _holds(self.columns, names):
            raise InputError(
                f"The sheets {listing([self.sheet, *sheets])} each hold {listing(names)}. Choose "
                f"one; for the first, use --sheet {shlex.quote(str(self.sheet))}"
            )

    def _other_sheets_with(self, names: Sequence[str]) -> list[str]:
        return [sheet for sheet, columns in self.other_sheets.items() if _holds(columns, names)]

    def place(self, column: str, position: int) -> str:
        return f"Column {column!r}, {self.row_word} {self.rows[position]}"


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def _holds(columns: Iterable[str], names: Iterable[str]) -> bool:
    return {*map(_folded, names)} <= {*map(_folded, columns)}


def check_bytes(size: int, subject: str) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{subject} more than the limit of {MOST_BYTES // 10**6} MB.")


def check_shape(columns: int, rows: int) -> None:
    if columns > MOST_COLUMNS or columns * rows > MOST_CELLS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
    if rows == 0:
        raise InputError("The table has a header but no rows of data.")


def duplicate_names(names: Iterable[str]) -> dict[str, str]:
    """The faults of columns that share a name. They matter only to a model that uses one."""
    return {
        name: f"Duplicate column names: {name!r}. Give each column its own name."
        for name, count in Counter(names).items()
        if name and count > 1
    }


def named_columns(names: list[str], columns: Iterable[Any], notes: list[str]) -> dict[str, Any]:
    """Only an empty column, or a first one that labels the rows, may go without a name."""
    named, faults = {}, []
    for position, (name, cells) in enumerate(zip(names, columns, strict=False)):
        if name:
            named[name] = cells
        elif position == 0 and len(set(cells)) == len(cells) and any(map(label_of, cells)):
            notes.append("Left out the unnamed first column, which labels the rows.")
        elif any(map(label_of, cells)):
            faults.append(f"Column {position + 1} has values but no name in the header.")
    if faults:
        raise InputError(" ".join(faults))
    return named

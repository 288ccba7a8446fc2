"""A user's table as it was given, before any cell is interpreted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError, listing, unknown
from priorbench.data.numbers import as_cell, label_of, looks_numeric

MOST_COLUMNS = 20_000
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
    factors: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)
    missing: Sequence[str] | None = None  # the user's codes for a missing value
    top: Mapping[int, list[str]] = field(default_factory=dict)  # a sheet's or text's first rows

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
        found = [number for number, cells in self.top.items() if name in cells]
        if len(found) == 1 and not any(map(looks_numeric, self.top[found[0]])):
            return f" If {self.row_word} {found[0]} is the header, use --header-row {found[0]}"
        for mark in ";|:~^" if self.row_word == "line" else "":
            if any(name in map(str.strip, column.split(mark)) for column in self.columns):
                return f" If {mark!r} separates the cells, use --separator {mark!r}"
        return ""

    def place(self, column: str, position: int) -> str:
        return f"Column {column!r}, {self.row_word} {self.rows[position]}"


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def check_shape(names: Sequence[str], rows: int) -> None:
    if len(names) > MOST_COLUMNS or len(names) * rows > MOST_CELLS:
        raise InputError(
            f"The table has {rows:,} rows and {len(names):,} columns; the limits are "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
    if rows == 0:
        raise InputError("The table has a header but no rows of data.")
    index = pd.Index(names)
    if index.has_duplicates:
        repeated = listing(index[index.duplicated()].unique())
        raise InputError(f"Duplicate column names: {repeated}. Give each column its own name.")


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


def as_pandas(data: Any) -> Any:
    """Any library's frame or series as pandas has it, and masked values as missing ones."""
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float if data.dtype.kind in "biuf" else object), np.nan)
    if data is None or isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list | str):
        return data
    import narwhals

    frame: Any = narwhals.from_native(data, pass_through=True, allow_series=True)
    if frame is data:
        return data
    if isinstance(frame, narwhals.Series):
        return as_pandas(frame.to_frame().to_native()).iloc[:, 0].rename(frame.name or None)
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    converted = frame.to_pandas()
    # Only an Enum states an order. Other categories come in the order that they were met.
    for name in (name for name, kind in frame.schema.items() if kind == narwhals.Categorical):
        levels = converted[name].cat
        converted[name] = levels.reorder_categories(sorted(levels.categories))
    return converted


def from_frame(frame: pd.DataFrame) -> Table:
    names = [str(name).strip() for name in frame.columns]
    check_shape(names, len(frame))
    columns, factors = [], set()
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if isinstance(series.dtype, pd.CategoricalDtype):
            factors.add(name)
            columns.append(series.array)
        elif series.dtype.kind in "biuf":
            columns.append(series.to_numpy(float, na_value=np.nan))
        else:
            columns.append(np.where(series.isna(), "", np.array([*map(as_cell, series)], object)))
    notes: list[str] = []
    named = named_columns(names, columns, notes)
    return Table(named, frame.index, factors=frozenset(factors), notes=notes)


def from_array(values: Any) -> Table:
    """Columns are named x1, x2, and so on."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("The rows of the predictors differ in length.") from error
    if array.ndim not in (1, 2):
        raise InputError(f"The predictors must be a table, not of {array.ndim} dimensions.")
    frame = pd.DataFrame(array)
    return from_frame(frame.set_axis([f"x{j + 1}" for j in range(frame.shape[1])], axis=1))

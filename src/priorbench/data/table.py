"""A user's table as it was given, before any cell is interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from priorbench.errors import InputError, listing, unknown

MOST_COLUMNS = 20_000
MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Table:
    """Columns are arrays of numbers or of text. `rows` holds what the user calls each row."""

    columns: dict[str, Any]
    rows: Sequence[object]
    row_word: str = "row"
    decimal: str | None = "."  # None when the file leaves it open
    decimal_stated: bool = False
    factors: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)

    def find(self, name: object) -> str:
        """The column that `name` means: letter case matters only where it tells two apart."""
        wanted = str(name).strip()
        if wanted in self.columns:
            return wanted
        matches = [column for column in self.columns if _folded(column) == _folded(wanted)]
        if len(matches) != 1:
            raise unknown("column", wanted, self.columns)
        return matches[0]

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


def from_frame(frame: pd.DataFrame) -> Table:
    names = [str(name).strip() for name in frame.columns]
    check_shape(names, len(frame))
    columns, factors = {}, set()
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if isinstance(series.dtype, pd.CategoricalDtype):
            factors.add(name)
            columns[name] = series.array
        elif series.dtype.kind in "biuf":
            columns[name] = series.to_numpy(float, na_value=np.nan)
        else:
            text = [str(value).strip() for value in series]
            columns[name] = np.where(series.isna(), "", np.array(text, object))
    return Table(columns, frame.index, factors=frozenset(factors))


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

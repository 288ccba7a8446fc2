"""CSV in which text stays text, both for a spreadsheet and when it is read back."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

# A spreadsheet would run these as formulas. The apostrophe is there so that escaping can be undone.
_RISKY = re.compile(r"[=+\-@\t\r']")
_TEXT_COLUMNS = (
    *("condition", "method", "reference", "label", "source", "error", "note", "options"),
    *("grid", "measure", "better", "levels", "prior", "estimand", "extra", "message"),
)


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _RISKY.match(cell) else cell


def _changed(column: pd.Series, change: Callable[[object], object]) -> pd.Series:
    """Text repeats, and seldom needs the change."""
    if all(change(cell) == cell for cell in column.unique() if isinstance(cell, str)):
        return column
    return column.astype(object).map(change)


def to_csv(frame: pd.DataFrame, digits: int = 10) -> str:
    safe = frame.copy()
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = _changed(safe[name], _escape)
    safe = safe.rename(columns=_escape)
    return str(safe.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n"))


def write_csv(frame: pd.DataFrame, path: Path, digits: int = 10) -> None:
    path.write_bytes(to_csv(frame, digits).encode())


def read_csv(path: Path) -> pd.DataFrame:
    """Read a table that `write_csv` wrote."""
    types = dict.fromkeys(_TEXT_COLUMNS, str)
    frame = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""], low_memory=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = _changed(frame[name].fillna(""), _unescape)
    return frame


def _unescape(cell: object) -> object:
    return cell.removeprefix("'") if isinstance(cell, str) else cell

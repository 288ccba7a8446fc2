"""Whether a stored table is the one that was made again, row by row."""

import math
from collections.abc import Callable, Collection
from io import StringIO
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priorbench.core.arrays import Floats
from priorbench.files.csv_text import read_csv, to_csv

# For the rows made again and one of their columns: how far the stored numbers may lie from them.
Allowance = Callable[[pd.DataFrame, str], Any]
_KEYS = ["claim", "grid", "levels", "condition", "method", "reference", "measure", "extra", "error"]
# Another release may put these in other words.
_PROSE = {"label", "statement", "definition", "words", "reason", "note", "options", "evidence"}
# These are keys elsewhere, but sentences in the claims and in the design.
_PROSE_BESIDE = {"measure": "claim", "levels": "words"}


class Match(NamedTuple):
    faults: list[str]  # the first of each column
    reworded: list[str]  # the same, for prose


def as_stored(table: pd.DataFrame) -> pd.DataFrame:
    """With the digits and the types that it has when it is read from its file."""
    text: Any = StringIO(to_csv(table))
    return read_csv(text)


def match(
    stored: pd.DataFrame, made: pd.DataFrame, allowance: Allowance, skipped: Collection[str] = ()
) -> Match:
    """Rows are matched by the columns that name them, and otherwise by their order."""
    columns = [name for name in made if name not in skipped]
    if absent := [name for name in columns if name not in stored]:
        return Match([f"it lacks the column {absent[0]}"], [])
    if foreign := [name for name in stored if name not in made and name not in skipped]:
        return Match([f"it should have no column {foreign[0]}"], [])
    if len(stored) != len(made):
        return Match([f"it has {len(stored):,} rows, and should have {len(made):,}"], [])
    prose = _PROSE | {column for column, beside in _PROSE_BESIDE.items() if beside in made}
    keys = [name for name in _KEYS if name in columns and name not in prose]
    stored, made = _in_order(stored, keys), _in_order(made, keys)
    found = Match([], [])
    for column in dict.fromkeys([*keys, *columns]):
        theirs, ours = stored[column], made[column]
        if _is_number(ours) and _is_number(theirs):
            gaps = (theirs - ours).abs().fillna(np.inf)
            same = (
                (theirs == ours) | (theirs.isna() & ours.isna()) | (gaps <= allowance(made, column))
            )
        else:
            same = _as_text(theirs) == _as_text(ours)
        if same.all():
            continue
        row = same.idxmin()
        place = ", ".join(filter(None, _as_text(made.loc[row, keys]))) or f"row {row + 1}"
        fault = f"{column} of {place} is {_shown(theirs[row])}, and should be {_shown(ours[row])}"
        if (others := int((~same).sum()) - 1) > 0:
            fault += f" (and {others:,} more)"
        (found.reworded if column in prose else found.faults).append(fault)
        if column in keys:
            break
    return found


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _in_order(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return table.sort_values(keys, key=_as_text, kind="stable").reset_index(drop=True)


def _as_text(values: Any) -> Any:
    return values.astype(object).where(values.notna(), "").astype(str)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return "empty" if np.isnan(value) else f"{value:.10g}"
    return repr(value[:80]) if isinstance(value, str) else str(value)


FALSE_ALARM = 0.001  # for all the comparisons of one check together


def allowed_gap(runs: Floats, comparisons: int) -> Floats:
    """Between two runs, from the spread of several, which lie along the first axis."""
    quantile = -stdtrit(len(runs) - 1, FALSE_ALARM / (2 * comparisons))
    return np.asarray(quantile * math.sqrt(2) * runs.std(axis=0, ddof=1))

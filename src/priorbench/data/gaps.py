"""Rows with missing values: refusing them with advice, or leaving them out."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError, listing
from priorbench.data.columns import Columns, flag
from priorbench.data.missing import denial

_MOST_PROBLEMS = 50


def all_of(problems: list[str]) -> InputError:
    if len(problems) > _MOST_PROBLEMS:
        more = len(problems) - _MOST_PROBLEMS
        problems = [*problems[: _MOST_PROBLEMS - 1], f"({more} more are not shown.)", problems[-1]]
    return InputError("\n".join(problems))


def missing_values(columns: Columns, typed: dict[str, Any]) -> list[str]:
    """The first gap in each column, and what can be done."""
    table = columns.table
    gaps = {name: gap for name, values in typed.items() if (gap := pd.isna(values)).any()}
    if not gaps:
        return []
    incomplete = np.any(list(gaps.values()), axis=0).sum()
    return [
        *(
            f"{table.place(name, gap.argmax())}: the value is missing."
            for name, gap in gaps.items()
        ),
        *_ways_to_keep(columns, gaps),
        f"To leave out incomplete rows ({incomplete} of {len(table.rows)}), use --drop-missing",
    ]


def complete_rows(columns: Columns, typed: dict[str, Any]) -> pd.DataFrame:
    frame = pd.DataFrame(typed, index=pd.Index(columns.table.rows))
    incomplete = frame.isna().to_numpy().any(axis=1)
    if not incomplete.any():
        return frame
    if incomplete.all():
        raise InputError("Every row has a missing value.")
    columns.notes.append(f"Dropped {incomplete.sum()} of {len(frame)} rows for missing values.")
    columns.notes += _ways_to_keep(columns, typed)
    return frame[~incomplete].copy()


def _ways_to_keep(columns: Columns, names: Collection[str]) -> list[str]:
    taken = {name: words for name, words in columns.taken_as_missing.items() if name in names}
    words = {word for found in taken.values() for word in found}
    possible = sorted(word for word in words if word.isalpha())
    if not possible:
        return []
    where = listing(name for name, found in taken.items() if {*possible} & {*found})
    entries = columns.declared.entries
    if entries or len(possible) < len(words):
        entries = [*entries, *map(denial, possible)]
    return [
        f"In column {where}, {listing(possible)} is taken as missing. To keep it as a level, use "
        f"{flag('--missing=', entries)}"
    ]

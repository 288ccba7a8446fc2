"""Rows with missing values: refusing them with advice, leaving them out, or keeping them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError, listing
from priorbench.core.seeds import named_rng
from priorbench.data.columns import Columns, flag
from priorbench.data.missing import denial

_MOST_PROBLEMS = 50
_MOST_COPIES = 100_000


def all_of(problems: list[str]) -> InputError:
    if len(problems) > _MOST_PROBLEMS:
        more = len(problems) - _MOST_PROBLEMS
        problems = [*problems[: _MOST_PROBLEMS - 1], f"({more} more are not shown.)", problems[-1]]
    return InputError("\n".join(problems))


def missing_values(
    columns: Columns,
    typed: dict[str, Any],
    imputable: Collection[str],
    impute: bool,
    how_to_impute: str = "use --impute",
) -> list[str]:
    """The first gap in each column that will not be imputed, and what can be done."""
    table = columns.table
    gaps = {name: gap for name, values in typed.items() if (gap := pd.isna(values)).any()}
    never_imputed = [name for name in gaps if name not in imputable]
    if impute:
        gaps = {name: gaps[name] for name in never_imputed}
    if not gaps:
        return []
    advice = []
    if len(never_imputed) < len(gaps):
        advice.append(f"To fill in the predictors by multiple imputation, {how_to_impute}")
    if never_imputed:
        advice.append(f"--impute fills in predictors alone, and not {listing(never_imputed)}.")
    incomplete = np.any(list(gaps.values()), axis=0).sum()
    advice.append(
        f"To leave out incomplete rows ({incomplete} of {len(table.rows)}), use --drop-missing"
    )
    return [
        *(
            f"{table.place(name, gap.argmax())}: the value is missing."
            for name, gap in gaps.items()
        ),
        *_ways_to_keep(columns, gaps),
        "\n".join(advice),
    ]


def complete_rows(
    columns: Columns, typed: dict[str, Any], imputed: Collection[str] = ()
) -> pd.DataFrame:
    """Those with no gap, other than in the columns that will be `imputed`."""
    frame = pd.DataFrame(typed, index=pd.Index(columns.table.rows))
    gaps = frame.isna()
    if not gaps.to_numpy().any():
        return frame
    incomplete = gaps.drop(columns=list(imputed)).to_numpy().any(axis=1)
    if incomplete.all():
        raise InputError("Every row has a missing value.")
    if incomplete.any():
        note = f"Dropped {incomplete.sum()} of {len(frame)} rows for missing values"
        columns.notes.append(f"{note} that cannot be imputed." if imputed else f"{note}.")
        counts = gaps.drop(columns=list(imputed)).sum().sort_values(ascending=False, kind="stable")
        columns.dropped_for = {str(name): int(count) for name, count in counts.items() if count}
    columns.notes += _ways_to_keep(columns, typed)
    return frame[~incomplete].copy()


def with_incomplete_rows_written_out(frame: pd.DataFrame, weights: str) -> pd.DataFrame:
    """The copies of a weighted row need not share the value that is missing."""
    incomplete = frame.isna().to_numpy().any(axis=1)
    if not incomplete.any():
        return frame
    copies = np.where(incomplete, frame[weights], 1).astype(np.int64)
    if copies.sum() - len(frame) > _MOST_COPIES:
        raise InputError(
            f"Each copy of an incomplete row is imputed by itself, and by {weights!r} there are "
            f"{copies[incomplete].sum():,}; the limit is {_MOST_COPIES:,}. To leave them out, use "
            "--drop-missing in place of --impute"
        )
    single = frame.assign(**{weights: np.where(incomplete, 1.0, frame[weights])})
    return single.iloc[np.repeat(np.arange(len(frame)), copies)].copy()


def with_stand_ins(frame: pd.DataFrame) -> pd.DataFrame:
    """Each gap filled so that its column keeps the distribution of its observed values. Knots and
    centres can be learnt from this. It ignores the other columns, so nothing is fitted to it."""
    names = frame.columns[frame.isna().any()]
    if names.empty:
        return frame
    filled = frame.copy()
    for name in names:
        values, gaps = frame[name].array.copy(), frame[name].isna().to_numpy()
        if gaps.all():
            raise InputError(f"Column {name!r} has no values to impute from.")
        observed = frame[name].dropna().sort_values().array
        quantiles = (named_rng("stand-in", name).permutation(gaps.sum()) + 0.5) / gaps.sum()
        values[gaps] = observed[(quantiles * len(observed)).astype(int)]
        filled[name] = values
    return filled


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

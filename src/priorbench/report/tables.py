"""Shapes that several tables share."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import pandas as pd

from priorbench.report.numbers import (
    BEST,
    FAILED,
    MISSING,
    NOT_APPLICABLE,
    NOT_IN_COPY,
    NOT_RUN,
    STAND_INS,
    TIED,
    decimals_for,
    fixed,
    with_error,
)

Tables = Mapping[str, pd.DataFrame]
_MOST_CONDITIONS_ACROSS = 12


class Evidence(NamedTuple):
    """What a verdict rests on."""

    table: str
    cells: Sequence[str]  # of the row that decides it
    rows: Sequence[int] = ()  # all of its own, counted from 1, where the table is a long one


class FitCount(NamedTuple):
    """The fits of one part of a study."""

    part: str
    table: str  # the one that counts them in detail
    fits: int
    unconverged: int
    failed: int

    @classmethod
    def of(cls, part: str, table: str, rows: pd.DataFrame) -> "FitCount":
        return cls(part, table, *(int(rows[name].sum()) for name in cls._fields[2:]))


def labels(tables: Tables, kind: str) -> dict[str, str]:
    """The printed name of each "method", "condition" or "measure"."""
    return dict(zip(tables[f"{kind}s"][kind], tables[f"{kind}s"]["label"], strict=True))


def grids_of(tables: Tables, rows: pd.DataFrame) -> pd.Series:
    """The grid of each row's condition. A condition that varies nothing is its own."""
    conditions = tables["conditions"].set_index("condition", drop=False)
    return rows["condition"].map(conditions.get("grid", conditions["condition"]))


def condition_and_method(tables: Tables) -> dict[str, Callable[[Any], object]]:
    """Labels are looked up on first use, as a study with no simulation has no table of them."""
    named = cache(partial(labels, tables))
    return {
        "Condition": lambda row: named("condition")[row.condition],
        "Method": lambda row: named("method")[row.method],
    }


def listing(rows: pd.DataFrame, columns: Mapping[str, Callable[[Any], object]]) -> pd.DataFrame:
    cells = [[cell(row) for cell in columns.values()] for row in rows.itertuples()]
    return pd.DataFrame(cells, columns=list(columns))


def why_absent(tables: Tables) -> Callable[..., str]:
    """Why a method has no figure in a condition. One that ran may lack what a measure needs, and
    an inherited one may not have been measured."""
    reasons = {
        (r.condition, r.method): NOT_APPLICABLE for r in tables["not_applicable"].itertuples()
    }
    for row in tables["convergence"].itertuples():
        reasons[row.condition, row.method] = FAILED if row.failed == row.fits else NOT_APPLICABLE
    lacking = set()
    if "challenge" in tables:
        rows = tables["challenge"][tables["challenge"]["verdict"] == NOT_IN_COPY]
        lacking = set(zip(rows["condition"], rows["reference"], rows["measure"], strict=True))

    def reason(condition: str, method: str, measure: str = "") -> str:
        if (condition, method, measure) in lacking:
            return NOT_IN_COPY
        return reasons.get((condition, method), NOT_RUN)

    return reason


def _labels_in(tables: Tables, rows: pd.DataFrame, kind: str) -> dict[str, str]:
    present = set(rows[kind])
    return {name: label for name, label in labels(tables, kind).items() if name in present}


def methods_by_conditions(
    tables: Tables, rows: pd.DataFrame, cell: Callable[[Any], str]
) -> pd.DataFrame:
    cells = {(row.method, row.condition): cell(row) for row in rows.itertuples()}
    methods, conditions = _labels_in(tables, rows, "method"), _labels_in(tables, rows, "condition")
    absent = why_absent(tables)

    def text(method: str, condition: str) -> str:
        found = cells.get((method, condition), MISSING)
        return absent(condition, method) if found == MISSING else found

    if len(conditions) > _MOST_CONDITIONS_ACROSS:
        body = [[label, *(text(m, place) for m in methods)] for place, label in conditions.items()]
        return pd.DataFrame(body, columns=["Condition", *methods.values()])
    body = [[label, *(text(m, place) for place in conditions)] for m, label in methods.items()]
    return pd.DataFrame(body, columns=["Method", *conditions.values()])


def medians(tables: Tables, rows: pd.DataFrame) -> pd.DataFrame:
    """A median over fewer replicates than its column's is starred, as it saw other data."""
    decimals = rows.groupby("condition")["se"].median().map(decimals_for)
    most = rows.groupby("condition")["replicates"].max()

    def cell(row: Any) -> str:
        text = with_error(row.median, row.se, decimals[row.condition])
        used = getattr(row, "usable", row.replicates)
        return f"*{text}" if used < most[row.condition] else text

    return methods_by_conditions(tables, rows, cell)


def is_text(column: pd.Series) -> bool:
    """Whether any cell has a word. A count such as "3 of 5" is a number."""
    notes = rf"\d of \d|, failed \d|(?<=[\d)]), ({BEST}|{TIED})$"
    cells = (re.sub(notes, "", str(cell)) for cell in set(column) - {*STAND_INS})
    return any(re.search(r"[^\W\d_]{2}", cell) for cell in cells)


SIDE_BY_SIDE = {
    "Ours": lambda row: with_error(row.ours, row.our_se, 2),
    "Theirs": lambda row: with_error(row.theirs, row.their_se, 2),
    "Gap": lambda row: fixed(row.gap, 1),
    "Agrees": lambda row: "yes" if row.agrees else "no",
}


Note = Callable[[Tables, pd.DataFrame], str]


def if_printed(pattern: str, sentence: str) -> Note:
    """A sentence for a caption, if a heading or a cell has what it explains."""

    def note(_: Tables, cells: pd.DataFrame) -> str:
        texts = {*cells.columns, *cells.to_numpy().ravel()}
        return sentence if any(re.search(pattern, str(text)) for text in texts) else ""

    return note


def reference_in(table: str) -> Note:
    """A table that is taken into a paper must itself say what its numbers are set against."""

    def note(tables: Tables, _: pd.DataFrame) -> str:
        used = [labels(tables, "method")[name] for name in tables[table]["reference"].unique()]
        which = ", by condition, as the CSV file says" if len(used) > 1 else ""
        return f"The reference method is {' or '.join(used)}{which}." if used else ""

    return note


FEWER_REPLICATES = if_printed(
    r"^\*", "A star marks fewer replicates than the others have, so compare it by a paired ratio."
)

"""Decide whether a column holds numbers or a factor, and refuse it where that is in doubt."""

import re
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from priorbench.data.numbers import looks_numeric, parse, proven_marks
from priorbench.data.table import Table
from priorbench.errors import InputError, listing
from priorbench.numerics.arrays import Floats

_MISSING = {"", "na", "n/a", "nan", "null", "#n/a", "<na>"}
_MISSING_NUMBER = _MISSING | {".", "-", "–", "—", "?", "none"}
_DATE = re.compile(r"\d{1,4}([-/.])(\d{1,2}|[A-Za-z]{3})\1\d{1,4}\b.*|\d{1,2}:\d\d.*")
_DECORATED_NUMBER = re.compile(r"[-+($€£¥<>~≤≥=\"' ]*\d[\d.,' ]*(?:[eE][+-]?\d+)?[^\d]{0,5}")
_STRAY_MARKS = re.compile(r"[\s\x00-\x1f\u200b_]|[.,;*]+$")
_FACTOR_HINT = "If the column is categorical, list it in --factors."


class Columns:
    """Interprets a table's columns one at a time, so that unused ones may hold anything."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def infer(self, name: str, is_factor: bool = False) -> Floats | pd.Categorical:
        """Numbers, with NaN where missing, or a factor."""
        cells = self.table.columns[name]
        if is_factor or name in self.table.factors:
            return self.factor(name)
        if cells.dtype != object or any(map(looks_numeric, cells)):
            return self.numbers(name)
        factor = self.factor(name)
        self._refuse_disguised_values(name, factor)
        return factor

    def numbers(self, name: str) -> Floats:
        cells = self.table.columns[name]
        if isinstance(cells, pd.Categorical):
            cells = np.array([_label(value) for value in cells], object)
        values = self._parse(name, cells) if cells.dtype == object else np.asarray(cells, float)
        if np.isinf(values).any():
            place = self.table.place(name, int(np.isinf(values).argmax()))
            raise InputError(f"{place}: the value is infinite.")
        return values

    def factor(self, name: str) -> pd.Categorical:
        cells = self.table.columns[name]
        if isinstance(cells, pd.Categorical):
            return cells.rename_categories(_label)
        labels = [_label(cell) for cell in cells]
        levels = sorted(label for label in set(labels) if label.casefold() not in _MISSING)
        if all(parse(level, ".") is not None for level in levels):
            levels.sort(key=lambda level: parse(level, ".") or 0.0)
        return pd.Categorical.from_codes(pd.Index(levels).get_indexer(labels), levels)

    def _parse(self, name: str, cells: Any) -> Floats:
        decimal = self._decimal_mark(name, cells)
        if decimal == "." and "_" not in "".join(cells):
            try:
                return np.asarray(cells, float)
            except ValueError:
                pass
        values = np.full(len(cells), np.nan)
        for position, cell in enumerate(cells):
            if cell.casefold() not in _MISSING_NUMBER:
                value = parse(cell, decimal)
                if value is None:
                    place = self.table.place(name, position)
                    raise InputError(f"{place}: {cell[:40]!r} is not a number. {_FACTOR_HINT}")
                values[position] = value
        return values

    def _decimal_mark(self, name: str, cells: Any) -> str:
        table, text = self.table, "".join(cells)
        if table.decimal_stated or ("." not in text and "," not in text):
            return table.decimal or "."
        proofs = proven_marks(cells, first_only="," not in text)
        if len(proofs) == 2:
            first, second = sorted(proofs.values())
            raise InputError(
                f"{table.place(name, second)}: {cells[second]!r} has another decimal mark than "
                f"{cells[first]!r} above it."
            )
        marks = set(proofs) or self._marks_in_table
        if len(marks) == 1:
            return next(iter(marks))
        if table.decimal and "," not in text:
            return table.decimal
        for position, cell in enumerate(cells):
            if parse(cell, ".") != parse(cell, ","):
                raise InputError(
                    f"{table.place(name, position)}: {cell!r} could be a decimal or thousands. "
                    "Say which mark is the decimal one, with --decimal . or --decimal ,"
                )
        return "."

    @cached_property
    def _marks_in_table(self) -> set[str]:
        text_columns = [cells for cells in self.table.columns.values() if cells.dtype == object]
        return {mark for cells in text_columns for mark in proven_marks(cells, first_only=True)}

    def _refuse_disguised_values(self, name: str, factor: pd.Categorical) -> None:
        levels = list(factor.categories)
        for pattern, kind in ((_DATE, "dates or times"), (_DECORATED_NUMBER, "numbers with units")):
            matches = [level for level in levels if pattern.fullmatch(level)]
            if 2 * len(matches) > len(levels):
                raise InputError(
                    f"Column {name!r} holds {kind}, such as {matches[0]!r}. Turn them into plain "
                    f"numbers, or leave the column out with --drop. {_FACTOR_HINT}"
                )
        folded = pd.Index(
            [_STRAY_MARKS.sub("", normalize("NFKC", level).casefold()) for level in levels]
        )
        if folded.has_duplicates:
            clashing = listing(np.array(levels, object)[folded.duplicated(keep=False)])
            raise InputError(
                f"Column {name!r} has levels that differ only in letter case or punctuation: "
                f"{clashing}. Spell "
                "them alike or, if they are distinct, list the column in --factors."
            )


def _label(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return normalize("NFC", str(value))

"""Decide whether a column holds numbers or a factor, and refuse it where that is in doubt."""

import re
import shlex
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any
from unicodedata import category, normalize

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, listing
from priorbench.data.numbers import label_of, looks_numeric, parse, proven_marks
from priorbench.data.table import Table

_MISSING = {"na", "n/a", "nan", "null", "<na>", "?", "."}
_MISSING_NUMBER = _MISSING | {"-", "–", "—", "none"}
# A spreadsheet's errors in any language, such as #DIV/0!, #NAME?, #N/A and #WERT!
_ERROR_VALUE = re.compile(r"#\S+[!?]|#\w/\w|#(?:nv|nb|getting_data)|#{3,}|err:\d{3}", re.IGNORECASE)
_TRUTH = {"true": 1.0, "false": 0.0}
_DATE = re.compile(r"\d{1,4}([-/.])(\d{1,2}|[A-Za-z]{3})\1\d{1,4}\b.*|\d{1,2}:\d\d.*")
_CURRENCY = r"[A-Z]{0,3}¤|(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|RMB|INR|Rs|Rp|RM|[Kk]r|Fr|zł)\.?"
_QUANTITY = re.compile(
    rf"(?:[-+−(<>~≈±≤≥=\"' ]|{_CURRENCY}|[A-Z]{{3}} (?=[\d,]{{3}}|\d+\.\d))*"
    r"\d[\d.,' ]*+(?:[eE][+-]?\d+)?(?P<unit>\D*|\D+[a-z^][23]\D*|\D+/ ?\d+\D+)"
)
_TIME_UNIT = re.compile(r"(?:second|minute|hour|day|week|month|year)s?")
_STRAY_MARKS = re.compile(r"[\s\x00-\x1f\u200b_]|[.,;*]+$")


class DoubtfulColumnError(InputError):
    """The column cannot be used as numbers, but could be as a factor."""


def flag(name: str, values: Iterable[str]) -> str:
    """A flag with its list of values, quoted so that it can be pasted into a shell."""
    quoted = ('"' + v.replace('"', '""') + '"' if {*v} & {*',"'} else v for v in values)
    return name + shlex.quote(",".join(quoted))


def loose_meaning(label: str) -> str | float:
    """What a label typed in an option has in common with its spellings in a table."""
    number, word = parse(label.strip(), "."), label.strip().casefold()
    return _TRUTH.get(word, word) if number is None else number


class Columns:
    """Interprets a table's columns one at a time, so that unused ones may hold anything."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.notes: list[str] = []
        self.taken_as_missing: dict[str, list[str]] = {}  # words that might be a factor's levels
        self._codes = {self._meaning(code) for code in table.missing or ()}

    def infer(self, name: str, is_factor: bool = False) -> Floats | pd.Categorical:
        """Numbers, with NaN where missing, or a factor."""
        cells = self.table.columns[name]
        if is_factor or name in self.table.factors:
            return self.factor(name)
        labels = map(label_of, cells)
        if not _holds_text(cells) or any(looks_numeric(c) and not self._is_code(c) for c in labels):
            return self.numbers(name)
        factor = self.factor(name)
        self._refuse_disguised_values(name, factor)
        return factor

    def numbers(self, name: str) -> Floats:
        cells = self.table.columns[name]
        if isinstance(cells, pd.Categorical):
            cells = np.array([label_of(value) for value in cells], object)
        values = self._parse(name, cells) if _holds_text(cells) else np.asarray(cells, float)
        if codes := [code for code in self._codes if isinstance(code, float)]:
            values = np.where(np.isin(values, codes), np.nan, values)
        if np.isinf(values).any():
            place = self.table.place(name, int(np.isinf(values).argmax()))
            raise InputError(f"{place}: the value is infinite.")
        return values

    def factor(self, name: str, known: Sequence[str] = ()) -> pd.Categorical:
        """Spellings of one value are one level, spelt as among the `known` levels if it is one."""
        cells = self.table.columns[name]
        if isinstance(cells, pd.Categorical):
            given = cells.rename_categories(label_of)
            labels = np.where(given.isna(), "", np.asarray(given, object)).tolist()
            spellings = [label for label in given.categories if not self._is_code(label)]
        else:
            labels = [label_of(cell) for cell in cells]
            spellings = [*self._not_missing(name, set(labels) - {*known}), *known]
        # Categories that the user declared are distinct, whatever they look like.
        distinct = known or (spellings if isinstance(cells, pd.Categorical) else ())
        preferred = {self._meaning(s): s for s in [*sorted(spellings, key=len)[::-1], *distinct]}
        level_of = {s: preferred[self._meaning(s)] for s in spellings}
        level_of.update({level: level for level in distinct})
        if merged := sorted(s for s, level in level_of.items() if s != level and not known):
            self.notes.append(
                f"In column {name!r}, {merged[0]!r} and {level_of[merged[0]]!r} are one level."
            )
        levels = list(dict.fromkeys(level_of.values()))
        if not isinstance(cells, pd.Categorical):
            levels.sort()
            if all(parse(level, ".") is not None for level in levels):
                levels.sort(key=lambda level: parse(level, ".") or 0.0)
        codes = pd.Index(levels).get_indexer([level_of.get(label) for label in labels])
        return pd.Categorical.from_codes(codes, levels)

    def _meaning(self, label: str) -> str | float:
        """What 1, 1.0 and TRUE have in common. A long code would lose digits as a number."""
        if len(label) > 15:
            return label
        marks = (self.table.decimal or ",", ".", ",")
        values = (value for mark in marks if (value := parse(label, mark)) is not None)
        return next(values, _TRUTH.get(label.casefold(), label))

    def _is_code(self, label: str) -> bool:
        return bool(self._codes) and self._meaning(label) in self._codes

    def _not_missing(self, name: str, labels: set[str]) -> list[str]:
        kept = sorted(
            s for s in labels if s and not (self._is_code(s) or _ERROR_VALUE.fullmatch(s))
        )
        words = [label for label in kept if label.casefold() in _MISSING]
        if words and self.table.missing is None:
            self.taken_as_missing[name] = words
            return [label for label in kept if label not in words]
        if words:
            self.notes.append(f"In column {name!r}, {listing(words)} is a level, not missing.")
        return kept

    def _parse(self, name: str, cells: Any) -> Floats:
        cells = cells.astype(object)
        text = _text_of(cells)
        decimal = self._decimal_mark(name, text)
        if decimal == "." and "_" not in "".join(text):
            try:
                return np.asarray(cells, float)
            except ValueError:
                pass
        values, faults = np.full(len(cells), np.nan), []
        for position, cell in enumerate(cells):
            value = cell if isinstance(cell, float) else parse(cell, decimal)
            if value is not None:
                values[position] = value
            elif cell.casefold() in _TRUTH:
                values[position] = _TRUTH[cell.casefold()]
            elif not self._is_missing_number(cell):
                faults.append(position)
        if faults:
            raise self._not_numbers(name, cells, faults)
        return values

    def _is_missing_number(self, cell: str) -> bool:
        usual = not cell or cell.casefold() in _MISSING_NUMBER
        return usual or self._is_code(cell) or bool(_ERROR_VALUE.fullmatch(cell))

    def _not_numbers(self, name: str, cells: Any, faults: list[int]) -> InputError:
        first, *others = list(dict.fromkeys(cells[faults]))
        message = f"{self.table.place(name, faults[0])}: {first[:40]!r} is not a number"
        if others:
            message += f", nor {listing((other[:40] for other in others), 3)}"
        if others or len(first) > 40 or any(map(str.isdigit, first)):
            return DoubtfulColumnError(f"{message}.")
        advice = flag("--missing=", [*(self.table.missing or ()), first])
        return DoubtfulColumnError(f"{message}. If it marks a missing value, use {advice}")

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
        text_columns = [cells for cells in self.table.columns.values() if _holds_text(cells)]
        proofs = (proven_marks(_text_of(cells), first_only=True) for cells in text_columns)
        return {mark for marks in proofs for mark in marks}

    def _refuse_disguised_values(self, name: str, factor: pd.Categorical) -> None:
        levels = list(factor.categories)
        dates = [level for level in levels if _DATE.fullmatch(level)]
        for found, kind in ((dates, "dates or times"), (_quantities(levels), "numbers with units")):
            if 2 * len(found) > len(levels):
                raise DoubtfulColumnError(
                    f"Column {name!r} holds {kind}, such as {found[0]!r}. Turn them into plain "
                    "numbers."
                )
        folded = pd.Index(
            [_STRAY_MARKS.sub("", normalize("NFKC", level).casefold()) for level in levels]
        )
        if folded.has_duplicates:
            clashing = listing(np.array(levels, object)[folded.duplicated(keep=False)])
            raise DoubtfulColumnError(
                f"Column {name!r} has levels that differ only in letter case or punctuation: "
                f"{clashing}. Spell them alike."
            )


def _holds_text(cells: Any) -> bool:
    return not isinstance(cells, pd.Categorical) and cells.dtype.kind in "OT"


def _text_of(cells: Any) -> list[str]:
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _quantities(levels: list[str]) -> list[str]:
    """The levels that are a number with a currency or a unit. In "1 low" and "2 medium" the words
    are not units: they neither repeat nor are abbreviations."""
    units = {}
    for level in (level for level in levels if len(level) < 60 and any(map(str.isdigit, level))):
        plain = "".join("¤" if category(c) == "Sc" else c for c in normalize("NFKC", level))
        if match := _QUANTITY.fullmatch(plain):
            units[level] = match["unit"].strip().casefold()
    repeat = len({unit.removesuffix("s") for unit in units.values()}) < len(units)
    plain_unit = {unit: len(unit) <= 5 or _TIME_UNIT.fullmatch(unit) for unit in units.values()}
    return [level for level, unit in units.items() if repeat or plain_unit[unit]]

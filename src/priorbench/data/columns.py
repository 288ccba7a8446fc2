"""Decide whether a column holds numbers or a factor, and refuse it where that is in doubt."""

import re
import shlex
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any
from unicodedata import category, normalize

import numpy as np
import pandas as pd
import pyarrow

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, errors_at, listing
from priorbench.data import missing
from priorbench.data.codebook import Codebook, in_order
from priorbench.data.numbers import (
    TRUTH,
    as_group_label,
    label_of,
    looks_numeric,
    parse,
    proven_marks,
    without_midnight,
)
from priorbench.data.table import Table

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


class Columns:
    """Interprets a table's columns one at a time, so that unused ones may hold anything."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.notes: list[str] = []
        self.taken_as_missing: dict[str, list[str]] = {}  # words that might be a factor's levels
        self.dropped_for: dict[str, int] = {}  # the rows that lack each column
        self.codebooks: dict[str, Codebook] = {}
        self.declared = missing.Declared(table.missing)
        self._codes = {self._meaning(code) for code in self.declared.codes}

    def with_cells(self, name: str, cells: Any) -> "Columns":
        """With one column's cells replaced by unlabelled ones. The notes are shared."""
        other = copy(self)
        other.table = replace(self.table, columns={**self.table.columns, name: cells}, labels={})
        return other

    def cells(self, name: str) -> Any:
        """As given, but empty where a labelled code is declared missing."""
        if name in self.table.faults:
            raise InputError(self.table.faults[name])
        cells = self.table.columns[name]
        if cells.dtype == np.float32:
            # By way of the shortest decimal, so that -99.9 is the -99.9 of a text file.
            cells = pyarrow.array(cells).cast("string").cast("float64").to_numpy()
        if name in self.table.labels and self._codes:
            absent = self.missing_codes(name, Codebook.of(self.table.labels[name]))
            positions, codes = _distinct(cells)
            gone = [i for i, code in enumerate(codes) if code in absent or self._is_code(code)]
            cells = np.where(np.isin(positions, gone), "" if _holds_text(cells) else np.nan, cells)
        return cells

    def missing_codes(self, name: str, book: Codebook) -> set[str]:
        """Those that the user declared missing, by the code or by its label."""
        with errors_at(f"Column {name!r}, --missing"):
            return {code for entry in self.declared.codes for code in book.matching(entry)}

    def infer(self, name: str, is_factor: bool = False) -> Floats | pd.Categorical:
        """Numbers, with NaN where missing, or a factor."""
        if name in self.table.labels:
            return self._labelled(name, is_factor)
        if is_factor or isinstance(self.table.columns[name], pd.Categorical):
            return self.factor(name)
        cells = self.cells(name)
        labels = map(label_of, cells)
        if not _holds_text(cells) or any(looks_numeric(c) and not self._is_code(c) for c in labels):
            return self.numbers(name)
        factor = self.factor(name)
        self._refuse_disguised_values(name, factor)
        return factor

    def _labelled(self, name: str, is_factor: bool) -> Floats | pd.Categorical:
        """A factor in the order of its codes if every value has a label, or else numbers."""
        labels = self.table.labels[name]
        positions, codes = _distinct(self.cells(name))
        present = [code for code in codes if code]
        if not is_factor and {*present} - {*labels} and all(map(looks_numeric, present)):
            self.codebooks[name] = Codebook.of(labels)
            return self.numbers(name)
        book = Codebook.of({code: labels.get(code, "") for code in present})
        # New rows may give a missing code by its label, or the other way round.
        absent = {code: labels[code] for code in self.missing_codes(name, Codebook.of(labels))}
        self.codebooks[name] = Codebook({**Codebook.of(absent).names, **book.names})
        level_of = pd.Index(list(book.names)).get_indexer(codes)
        return pd.Categorical.from_codes(np.append(level_of, -1)[positions], [*book.names.values()])

    def numbers(self, name: str) -> Floats:
        cells = self.cells(name)
        if isinstance(cells, pd.Categorical):
            cells = np.array([label_of(value) for value in cells], object)
        values = self._parse(name, cells) if _holds_text(cells) else np.asarray(cells, float)
        if codes := [code for code in self._codes if isinstance(code, float)]:
            values = np.where(np.isin(values, codes), np.nan, values)
        if np.isinf(values).any():
            place = self.table.place(name, int(np.isinf(values).argmax()))
            raise InputError(f"{place}: the value is infinite.")
        return values

    def refuse_codes(self, name: str, values: Floats) -> None:
        """Refuse what looks like a code for a missing value, until the user says which it is."""
        labelled = self.table.labels.get(name, {})
        labels = {
            float(code): text for code, text in labelled.items() if parse(code, ".") is not None
        }
        real = {parse(value, ".") for value in self.declared.real}
        found = sorted(
            {*missing.suspected_codes(values), *missing.labelled_codes(values, labels)} - real
        )
        if not found or self.declared.trusts_numbers:
            return
        codes, given, cells = [*map(label_of, found)], self.declared.entries, np.isin(values, found)
        shown = (f"{label_of(v)} ({labels[v]!r})" if v in labels else label_of(v) for v in found)
        lines = [
            f"{self.table.place(name, int(cells.argmax()))}: {' or '.join(shown)}, in "
            f"{cells.sum()} cell{'s' if cells.sum() > 1 else ''}, lies apart from the other "
            "values, and looks like a code.",
            f"If it marks a missing value, use {flag('--missing=', [*given, *codes])}",
            f"If it is real, use {flag('--missing=', [*given, *map(missing.denial, codes)])}",
        ]
        if not self.table.top:
            lines.append("In Python, give either to priorbench.read_table(data, missing=...).")
        raise InputError("\n  ".join(lines))

    def factor(self, name: str, known: Sequence[str] = ()) -> pd.Categorical:
        """Spellings of one value are one level, spelt as among the `known` levels if it is one."""
        cells = self.cells(name)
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
            levels = in_order(levels)
        truths = {label_of(TRUTH[s.casefold()]): s for s in levels if s.casefold() in TRUTH}
        if levels and len(truths) == len(levels):
            self.codebooks[name] = Codebook(truths)
        codes = pd.Index(levels).get_indexer([level_of.get(label) for label in labels])
        return pd.Categorical.from_codes(codes, levels)

    def group_labels(self, name: str) -> pd.Categorical:
        """A factor whose levels are text, so that 1.1 and 1.10 are two. No note quotes one."""
        if name in self.table.labels:
            return pd.Categorical(self.infer(name, is_factor=True))
        cells = self.cells(name)
        labels = [as_group_label(label_of(cell)) for cell in cells]
        levels = {label for label in labels if label and not self._is_code(label)}
        if not isinstance(cells, pd.Categorical):
            levels = set(self._not_missing(name, levels))
        ordered = in_order(levels)
        return pd.Categorical.from_codes(pd.Index(ordered).get_indexer(pd.Index(labels)), ordered)

    def _meaning(self, label: str) -> str | float:
        """What 1, 1.0 and TRUE have in common. A long code would lose digits as a number."""
        label = without_midnight(label)
        if len(label) > 15:
            return label
        marks = (self.table.decimal or ",", ".", ",")
        values = (value for mark in marks if (value := parse(label, mark)) is not None)
        return next(values, TRUTH.get(label.casefold(), label))

    def _is_code(self, label: str) -> bool:
        return bool(self._codes) and self._meaning(label) in self._codes

    def _not_missing(self, name: str, labels: set[str]) -> list[str]:
        kept = sorted(
            s for s in labels if s and not (self._is_code(s) or missing.ERROR_VALUE.fullmatch(s))
        )
        words = [label for label in kept if label.casefold() in missing.USUAL_WORDS]
        if taken := [word for word in words if not self.declared.keeps_word(word)]:
            self.taken_as_missing[name] = taken
        if levels := [word for word in words if word not in taken]:
            self.notes.append(f"In column {name!r}, {listing(levels)} is a level, not missing.")
        return [label for label in kept if label not in taken]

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
            elif cell.casefold() in TRUTH:
                values[position] = TRUTH[cell.casefold()]
            elif not self._is_missing_number(cell):
                faults.append(position)
        if faults:
            raise self._not_numbers(name, cells, faults)
        return values

    def _is_missing_number(self, cell: str) -> bool:
        usual = not cell or cell.casefold() in missing.USUAL_AMONG_NUMBERS
        return usual or self._is_code(cell) or bool(missing.ERROR_VALUE.fullmatch(cell))

    def _not_numbers(self, name: str, cells: Any, faults: list[int]) -> InputError:
        first, *others = list(dict.fromkeys(cells[faults]))
        message = f"{self.table.place(name, faults[0])}: {first[:40]!r} is not a number"
        if others:
            message += f", nor {listing((other[:40] for other in others), 3)}"
        if others or len(first) > 40 or any(map(str.isdigit, first)):
            return DoubtfulColumnError(f"{message}.")
        advice = flag("--missing=", [*self.declared.entries, first])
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
        self.refuse_lookalikes(name, levels)

    def refuse_lookalikes(self, name: str, levels: Sequence[str]) -> None:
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


def _distinct(cells: Any) -> tuple[Any, list[str]]:
    """Each cell's position among the distinct values, or -1 for NaN; and those values as text."""
    positions, values = pd.factorize(cells)
    return positions, [*map(label_of, values)]


def _text_of(cells: Any) -> list[str]:
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _quantities(levels: list[str]) -> list[str]:
    """The levels that are a number with a currency or a unit. In "1 low" and "2 medium" the words
    are not units: they neither repeat nor are abbreviations."""
    units = {}
    for level in (level for level in levels if len(level) < 60 and any(map(str.isdigit, level))):
        plain = "".join("¤" if category(c) == "Sc" else c for c in normalize("NFKC", level))
        # A bound, such as <6m, names a class.
        if not plain.startswith(tuple("<>≤≥")) and (match := _QUANTITY.fullmatch(plain)):
            units[level] = match["unit"].strip().casefold()
    repeat = len({unit.removesuffix("s") for unit in units.values()}) < len(units)
    plain_unit = {unit: len(unit) <= 5 or _TIME_UNIT.fullmatch(unit) for unit in units.values()}
    return [level for level, unit in units.items() if repeat or plain_unit[unit]]

"""What stands for a missing value: the usual words, the user's codes, and codes left undeclared."""

import re
from collections.abc import Sequence

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.data.numbers import looks_numeric

USUAL_WORDS = {"na", "n/a", "nan", "null", "<na>", "?", "."}
USUAL_AMONG_NUMBERS = USUAL_WORDS | {"-", "–", "—", "none"}
# A spreadsheet's errors in any language, such as #DIV/0!, #NAME?, #N/A and #WERT!
ERROR_VALUE = re.compile(r"#\S+[!?]|#\w/\w|#(?:nv|nb|getting_data)|#{3,}|err:\d{3}", re.IGNORECASE)

_WIDTHS = range(2, 11)
_NINES = {float("9" * width + tail) for width in _WIDTHS for tail in ("", ".9", ".99", ".999")}
# Surveys tell "refused" from "don't know" by 97 and 98, or by 77 and 88.
_NEIGHBOURS = {float("9" * (width - 1) + last) for width in _WIDTHS for last in "678"}
_NEIGHBOURS |= {float(digit * width) for width in _WIDTHS for digit in "78"}
_SENTINELS = {sign * size for size in _NINES | _NEIGHBOURS for sign in (1, -1)}
_SENTINELS |= {-7.0, -8.0, -9.0, -9.9, -9.99, -32767.0, -32768.0}
_FEWEST_OTHERS = 5
_MANY_VALUES = 20


class Declared:
    """What the user said with --missing. An entry such as "not -999" says that a value is real."""

    def __init__(self, entries: Sequence[str] | None) -> None:
        self.entries = [entry for entry in entries or () if entry]
        # --missing='' asks that no word in a factor be taken as missing.
        self._no_words = entries is not None and not self.entries
        self.real = [entry.removeprefix("not ") for entry in self.entries if _is_denial(entry)]
        self.codes = [e for e in self.entries if not _is_denial(e) and e not in self.real]

    def keeps_word(self, word: str) -> bool:
        return self._no_words or word.casefold() in map(str.casefold, self.real)


def denial(value: str) -> str:
    return f"not {value}"


def _is_denial(entry: str) -> bool:
    """A code such as "not asked" is only a code."""
    value = entry.removeprefix("not ")
    return value != entry and (looks_numeric(value) or value.casefold() in USUAL_WORDS)


def sentinels(column: Floats) -> dict[float, int]:
    """The customary codes, such as -999, that lie apart from the other values, and their counts.

    Heavy tails pass: an honest extreme is seldom exactly such a code, let alone several times.
    """
    values = column[~np.isnan(column)]
    if not len(values) or not {values.min(), values.max()} & _SENTINELS:
        return {}
    is_code = np.isin(values, list(_SENTINELS))
    others = values[~is_code]
    if len(others) < _FEWEST_OTHERS or others.min() == others.max():
        return {}
    low, high, distinct = others.min(), others.max(), len(np.unique(others))
    found = {}
    for code, count in zip(*np.unique(values[is_code], return_counts=True), strict=True):
        gap = max(low - code, code - high) / (high - low)
        far = gap > 3
        piled_up = abs(code) in _NINES and count >= 3 and distinct >= _MANY_VALUES and gap > 0.5
        wrong_sign = code < 0 <= low and distinct >= 3 and (count >= 3 or code <= -99)
        if far or piled_up or wrong_sign:
            found[float(code)] = int(count)
    return found

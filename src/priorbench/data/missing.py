"""What stands for a missing value: the usual words, the user's codes, and codes left undeclared."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.data.numbers import looks_numeric

EVERY_NUMBER = "not *"  # the entry of --missing which says that no other number is a code
USUAL_WORDS = {"na", "n/a", "nan", "null", "<na>", "?", "."}
USUAL_AMONG_NUMBERS = USUAL_WORDS | {"-", "–", "—", "none"}
# A spreadsheet's errors in any language, such as #DIV/0!, #NAME?, #N/A and #WERT!
ERROR_VALUE = re.compile(r"#\S+[!?]|#\w/\w|#(?:nv|nb|getting_data)|#{3,}|err:\d{3}", re.IGNORECASE)

# A label that says so, in a column of numbers.
_NO_ANSWER = re.compile(
    r"know|refus|missing|applica|answer|respon|declin|not (asked|sure|stated)|skip|\b(n/?a|dk)\b",
    re.IGNORECASE,
)
_MOST_CODES, _FEWEST_OTHERS, _REPEATED, _MANY_VALUES = 4, 5, 3, 20
# The gap that sets codes apart, over the range of the rest.
_GAP_OF_ANY, _GAP_OF_REPEATED, _GAP_AMONG_MANY = 10.0, 3.0, 0.5
_LONE_NEGATIVE = 50  # how far below a column with no other negative value


class Declared:
    """What the user said with --missing. An entry such as "not -999" says that a value is real."""

    def __init__(self, entries: Sequence[str] | None) -> None:
        self.entries = [entry for entry in entries or () if entry]
        # --missing='' asks that no word in a factor be taken as missing.
        self._no_words = entries is not None and ("" in entries or not entries)
        self._no_words &= set(self.entries) <= {EVERY_NUMBER}
        self.trusts_numbers = EVERY_NUMBER in self.entries
        self.real = [entry.removeprefix("not ") for entry in self.entries if _is_denial(entry)]
        self.codes = [e for e in self.entries if not _is_denial(e) and e not in self.real]

    def keeps_word(self, word: str) -> bool:
        return self._no_words or word.casefold() in map(str.casefold, self.real)


def denial(value: str) -> str:
    return f"not {value}"


def _is_denial(entry: str) -> bool:
    """A code such as "not asked" is only a code."""
    value = entry.removeprefix("not ")
    is_value = looks_numeric(value) or value.casefold() in USUAL_WORDS
    return entry == EVERY_NUMBER or (value != entry and is_value)


def suspected_codes(column: Floats) -> list[float]:
    """A few whole values that lie far from the rest. docs/files.md has the rule."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    found: list[float] = []
    for sign in (1, -1):
        inwards, cells = values[::sign], counts[::sign]
        # The most first, so that 98 does not pass as one of the rest beside 99.
        for size in range(min(_MOST_CODES, len(values) - 2), 0, -1):
            if _lie_apart(inwards[:size], cells[:size], inwards[size:], cells[size:]):
                found += inwards[:size].tolist()
                values, counts = inwards[size:][::sign], cells[size:][::sign]
                break
    return sorted(found)


def _lie_apart(codes: Floats, counts: Integers, rest: Floats, of_rest: Integers) -> bool:
    """Both are in order, from the column's end inwards."""
    if (codes % 1).any() or np.isin(codes, range(6)).any():
        return False
    if of_rest.sum() < max(counts.sum(), _FEWEST_OTHERS):
        return False
    distance = abs(rest[0] - codes[-1])
    gap = distance / abs(rest[-1] - rest[0])
    is_repeated = counts.max() >= _REPEATED
    if codes.max() < 0 <= rest.min() and distance > (1 if is_repeated else _LONE_NEGATIVE):
        return True
    if is_repeated and len(rest) >= _MANY_VALUES:
        # The values of a skewed column, such as a square, thin out towards its end.
        is_abrupt = distance > 2 * np.abs([*np.diff(codes), *np.diff(rest)]).max()
        return bool(gap > _GAP_AMONG_MANY and (is_abrupt or any(map(_is_usual_code, codes))))
    # Among a few values, such as doses, one that has its fair share of the rows is no code.
    is_minor = is_repeated and 4 * counts.sum() <= of_rest.sum()
    return bool(gap > (_GAP_OF_REPEATED if is_minor else _GAP_OF_ANY))


def _is_usual_code(value: float) -> bool:
    """Such as 99, 888, 9997 and -1."""
    return value < 0 or len(set(f"{value:.0f}"[:-1])) <= 1


def labelled_codes(column: Floats, labels: Mapping[float, str]) -> list[float]:
    """Labelled values that are no part of a scale: they lie beyond its labelled ends, or say that
    there was no answer. A label with a number in it, such as "90 or older", is an amount."""
    if not labels:
        return []
    present = np.unique(column[~np.isnan(column)]).tolist()
    if not (plain := [value for value in present if value not in labels]):
        return []
    in_words = [v for v in labels if v and not any(map(str.isdigit, labels[v]))]
    below, above = [v for v in labels if v < min(plain)], [v for v in labels if v > max(plain)]
    beyond = {*sorted(below)[:-1], *sorted(above)[1:]}
    if not (below and above):
        beyond = {*below, *above}
    elif all(value in labels for value in (max(below) - 1, min(above) + 1)):
        beyond = set()  # both ends have several labels, as a scale with a bare middle has
    return [v for v in present if v in in_words and (v in beyond or _NO_ANSWER.search(labels[v]))]

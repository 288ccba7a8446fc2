"""The labels of a column's codes, as SPSS and Stata keep them. Codes are held as text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError, listing
from priorbench.data.numbers import label_of, loose_meaning, parse


def in_order(levels: Iterable[str]) -> list[str]:
    """The order of levels that state none: by value if all are numbers, or else as text."""
    ordered = sorted(levels)
    if all(parse(level, ".") is not None for level in ordered):
        ordered.sort(key=lambda level: parse(level, ".") or 0.0)
    return ordered


@dataclass(frozen=True)
class Codebook:
    """`names` gives each code a name of its own, which is what a factor's level is called."""

    names: Mapping[str, str]

    @classmethod
    def of(cls, labels: Mapping[str, str]) -> "Codebook":
        """A blank label gives way to the code, and a shared one gains it, as in Other (2)."""
        shown = {code: labels[code] or code for code in in_order(labels)}
        uses = Counter(shown.values())
        return cls(
            {code: name if uses[name] == 1 else f"{name} ({code})" for code, name in shown.items()}
        )

    def only(self, codes: Iterable[str]) -> "Codebook":
        kept = set(codes)
        return Codebook({code: name for code, name in self.names.items() if code in kept})

    def label(self, code: str) -> str:
        return self.names.get(code, code).removesuffix(f" ({code})")

    def labelled(self, text: str) -> list[str]:
        """The codes with this label. Letter case matters only where it tells two apart."""
        exact = [
            code
            for code, name in self.names.items()
            if text in (name, self.label(code), self._in_full(code))
        ]
        meaning = loose_meaning(text)
        return exact or [code for code in self.names if loose_meaning(self.label(code)) == meaning]

    def matching(self, text: str) -> list[str]:
        """The codes that a code or a label means."""
        meaning = loose_meaning(text)
        as_code = [text] if text in self.names else []
        as_code = as_code or [code for code in self.names if loose_meaning(code) == meaning]
        as_label = self.labelled(text)
        if as_code and as_label and as_code != as_label:
            raise self._ambiguous(text, [*as_code, *as_label])
        return as_code or as_label

    def find(self, text: str) -> str | None:
        """The one code that a code or a label means, if any."""
        codes = self.matching(text)
        if len(codes) > 1:
            raise self._ambiguous(text, codes)
        return codes[0] if codes else None

    def code_in_formula(self, value: object) -> str | None:
        """In a formula a number is always a code; only quoted text can be a label."""
        if isinstance(value, str):
            return self.find(value)
        return label_of(float(value)) if isinstance(value, int | float) else None

    def as_numbers(self, column: pd.Series) -> pd.Series:
        """A factor's codes. Any other column, or a factor whose codes are text, stays as it is."""
        numbers = {name: parse(code, ".") for code, name in self.names.items()}
        if not isinstance(column.dtype, pd.CategoricalDtype) or None in numbers.values():
            return column
        of_levels = np.array([numbers[level] for level in column.cat.categories], float)
        return pd.Series(of_levels[column.cat.codes], column.index)

    def _in_full(self, code: str) -> str:
        return f"{self.label(code)} ({code})"

    def _ambiguous(self, text: str, codes: list[str]) -> InputError:
        choices = listing(map(self._in_full, dict.fromkeys(codes)))
        return InputError(
            f"{text!r} could mean several codes. Write the label and its code, as one of {choices}."
        )

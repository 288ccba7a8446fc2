"""Numbers as people write them: either decimal mark, and digits in groups of three."""

import re
from collections.abc import Iterable
from decimal import Decimal
from unicodedata import normalize

import numpy as np

_TIDY = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
TRUTH = {"true": 1.0, "false": 0.0}
_AT_MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d[ T]00:00(?::00(?:\.0+)?)?")
_WITH_POINT_ZERO = re.compile(r"-?\d+[.,]0")
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)


def as_cell(value: object) -> str | float:
    """A typed number stays a number, so that no guess at a decimal mark can change it."""
    if isinstance(value, float | np.floating | Decimal):
        return float(str(value))
    return str(value).strip()


def label_of(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return normalize("NFC", str(cell))


def without_midnight(label: str) -> str:
    """A date is stored as a time of day in some files, and not in others."""
    return label[:10] if _AT_MIDNIGHT.fullmatch(label) else label


def as_group_label(label: str) -> str:
    """Without what a program adds in saving it, as when 7 becomes 7.0."""
    if label.casefold() in TRUTH:
        return label.capitalize()
    return label[:-2] if _WITH_POINT_ZERO.fullmatch(label) else without_midnight(label)


def parse(cell: str, decimal: str) -> float | None:
    text = cell.translate(_TIDY)
    if _NUMBER[decimal].fullmatch(text):
        return float(re.sub(rf"[^\deE+\-{decimal}]", "", text).replace(",", "."))
    return float("inf") if _INFINITY.fullmatch(text) else None


def looks_numeric(cell: str) -> bool:
    return any(parse(cell, decimal) is not None for decimal in _NUMBER)


def loose_meaning(label: str) -> str | float:
    """What a label typed in an option has in common with its spellings in a table."""
    number, word = parse(label.strip(), "."), label.strip().casefold()
    return TRUTH.get(word, word) if number is None else number


def proven_marks(cells: Iterable[str], first_only: bool = False) -> dict[str, int]:
    """Each decimal mark that some cell can only be read with, and the first such cell."""
    proofs: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if "." in cell or "," in cell:
            readable = [decimal for decimal in _NUMBER if parse(cell, decimal) is not None]
            if len(readable) == 1:
                proofs.setdefault(readable[0], position)
                if first_only:
                    break
    return proofs

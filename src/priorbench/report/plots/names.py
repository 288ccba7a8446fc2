"""Users' names beside an axis, however long they are."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable

from priorbench.report.style import plain

NARROW = 4.6  # inches: a figure this wide can be read whole on a phone
_LETTERS, _LINES = 24, 3
_ROW, _LINE = 0.07, 0.14  # inches between rows, and for each line of a name


def wrapped(name: object) -> str:
    """In a few short lines. A longer name loses its middle, as names tend to differ at an end."""
    text = str(name)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    width = round(_LETTERS / (1 + wide / max(len(text), 1)))
    lines = textwrap.wrap(text, width)
    if len(lines) > _LINES:
        lines = [*lines[: _LINES - 1], "…" + " ".join(text.split())[1 - width :]]
    return plain("\n".join(lines))


def axis_labels(names: Iterable[object]) -> list[str]:
    """Names that would look the same are numbered, in the order given."""
    labels = [wrapped(name) for name in names]
    uses, seen = Counter(labels), Counter[str]()
    for place, label in enumerate(labels):
        if uses[label] > 1:
            seen[label] += 1
            labels[place] = f"{label} ({seen[label]})"
    return labels


def height_of(labels: list[str]) -> float:
    """The inches that evenly spaced rows need, if they have these labels."""
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    return len(labels) * (_ROW + _LINE * lines)

"""Users' names beside an axis, however long they are."""

from collections import Counter
from collections.abc import Iterable

from priorbench.report.labels import fitted
from priorbench.report.style import plain

NARROW = 4.6  # inches: a figure this wide can be read whole on a phone
_LETTERS, _LINES = 24, 3
_ROW, _LINE = 0.07, 0.14  # inches between rows, and for each line of a name


def wrapped(name: object) -> str:
    return plain(fitted(str(name), _LETTERS, _LINES))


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

"""Which value of a column of events means the event, and which means that the time is censored.

Taking one for the other would turn a fit upside down, so whatever is not clear is refused.
"""

import re
from collections.abc import Sequence

from priorbench.core.errors import InputError, listing
from priorbench.data.numbers import loose_meaning

_EVENT = re.compile(
    r"yes|y|true|t|events?|dead|died|deaths?|deceased|fail(ed|ure)?|relapsed?|recurr(ed|ence)"
    r"|progress(ed|ion)|observed|uncensored|occurred"
)
_CENSORED = re.compile(
    r"no|n|not|non|none|false|f|cens(or|ored|oring)?|alive|living|surviv(ed|or|ing)|free"
)
# A column with such a name says whether the event did not come.
_OF_NO_EVENT = re.compile(r"censored|cnsr|alive|living|survived")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def _meaning(label: str) -> int:
    """1 for the event, -1 for its absence, and 0 if the label does not say."""
    words = _words(label)
    if any(map(_CENSORED.fullmatch, words)):
        return 1 if words in (["not", "censored"], ["not", "alive"]) else -1
    return int(any(map(_EVENT.fullmatch, words)))


def is_event(column: str, labels: Sequence[str]) -> list[bool]:
    """For each of the column's one or two values."""
    if len(labels) > 2:
        raise InputError(
            f"Column {column!r} holds {listing(labels, 5)}, and an event has two values. "
            "priorbench does not fit competing risks. To count the other outcomes as censored, "
            f"name one, as in Surv(time, {column} == {_spelt(labels[-1])}), and read only its "
            "hazard ratios: its risks would be too high."
        )
    values, meanings = [*map(loose_meaning, labels)], [*map(_meaning, labels)]
    is_coded = {*values} <= {0, 1} or {*values} == {1, 2}
    is_yes_or_no = {*values} <= {"yes", "no", "y", "n"}
    if (is_coded or is_yes_or_no) and _names_no_event(column):
        cause = "its name suggests that it marks the rows without an event"
    elif is_coded:
        return [value == (2 if 2 in values else 1) for value in values]
    elif any(meanings) and len({*meanings}) == len(labels):
        return [meaning == max(*meanings, 0) for meaning in meanings]
    else:
        cause = "it is not clear which is the event"
    raise InputError(
        f"Column {column!r} holds {listing(labels)}, and {cause}. Name the value that means the "
        "event with --event, or event= in Python."
    )


def _names_no_event(column: str) -> bool:
    """Arithmetic, such as 1 - censored, says by itself what the event is."""
    is_name = re.fullmatch(r"[\w.]+( [\w.]+)*", column)
    return bool(is_name) and any(map(_OF_NO_EVENT.fullmatch, _words(column)))


def _spelt(label: str) -> str:
    return repr(label) if isinstance(loose_meaning(label), str) else label

"""Surv(time, event), on the left of a formula."""

import re

from priorbench.core.errors import InputError
from priorbench.data.formula.syntax import split_outside_brackets

_CALL = re.compile(r"\s*(?:survival::)?Surv\s*\((.*)\)\s*", re.DOTALL)
_NAMED = re.compile(r"(\w+)\s*=(?!=)(.*)", re.DOTALL)
_DELAYED = (
    "Surv(start, stop, event) is for delayed entry, or for covariates that vary in time, and "
    "priorbench fits neither. It takes Surv(time, event), where every row is at risk from time 0."
)


def survival_arguments(formula: str) -> tuple[str, str] | None:
    """The time and the event as they are spelt, if the formula has them."""
    call = _CALL.fullmatch(split_outside_brackets(formula, "~")[0])
    if call is None:
        return None
    by_position, by_name = [], {}
    for part in split_outside_brackets(call[1], ","):
        text = part.removeprefix(",").strip()
        if named := _NAMED.fullmatch(text):
            by_name[named[1]] = named[2].strip()
        else:
            by_position.append(text)
    kind = by_name.pop("type", "right").strip("'\"")
    if kind == "mstate":
        raise InputError("priorbench does not fit competing risks, or moves between states.")
    if kind == "counting" or len(by_position) + len(by_name) == 3:
        raise InputError(_DELAYED)
    if kind != "right" or "time2" in by_name:
        raise InputError("priorbench fits times that are censored on the right, and no others.")
    found = [by_name.pop(name, "") for name in ("time", "event")]
    time, event = (text or (by_position.pop(0) if by_position else "") for text in found)
    if by_position or by_name or not (time and event):
        raise InputError(
            "Write Surv(time, event), with the time of follow-up and whether it ended in the "
            "event. If no time is censored, add a column of ones as the event."
        )
    return time, event

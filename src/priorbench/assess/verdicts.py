"""The rule that turns an interval and a margin into a verdict."""

import math
from collections.abc import Iterable
from typing import NamedTuple

REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED = ORDER = ("reproduced", "inconclusive", "not reproduced")


class Claim(NamedTuple):
    claim: str  # a short key
    statement: str
    verdict: str
    measure: str
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    margin_low: float = math.nan
    margin_high: float = math.nan
    note: str = ""
    beyond: bool = False  # judged in a condition that is not the source's


class Part(NamedTuple):
    """One of the paired comparisons that a claim rests on."""

    claim: str
    condition: str
    method: str
    reference: str
    pairs: int
    ratio: float
    ratio_lower: float
    ratio_upper: float
    margin_low: float
    margin_high: float
    verdict: str
    beyond: bool


def judge(lower: float, upper: float, low: float, high: float) -> str:
    """An interval that crosses a margin, or is missing, is inconclusive."""
    if low <= lower and upper <= high:
        return REPRODUCED
    return NOT_REPRODUCED if upper < low or lower > high else INCONCLUSIVE


def of_most(verdicts: Iterable[str]) -> str:
    """The verdict on a claim that needs more than half of its parts to hold."""
    ranked = sorted(verdicts, key=ORDER.index)
    return ranked[len(ranked) // 2]

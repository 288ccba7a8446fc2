"""The rules that turn intervals and margins into verdicts."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED = ORDER = ("reproduced", "inconclusive", "not reproduced")
UNTESTABLE = "not testable as published"
ANSWERS = dict(zip(ORDER, ("yes", "open", "no"), strict=True))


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
    shown_in: str = ""  # the table that holds its evidence


class Question(Claim):
    """Judged as a claim is, but no source makes it. Its verdict is one of ANSWERS."""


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
    unconfirmed: bool  # the condition may not be as the source had it


# From a key, a statement, what is compared, and parts that also have the labels own, other, place.
Rule = Callable[[str, str, str, pd.DataFrame], Claim]


def judge(lower: float, upper: float, low: float, high: float) -> str:
    """An interval that crosses a margin, or is missing, is inconclusive."""
    if low <= lower and upper <= high:
        return REPRODUCED
    return NOT_REPRODUCED if upper < low or lower > high else INCONCLUSIVE


def of_all(key: str, statement: str, measure: str, parts: pd.DataFrame) -> Claim:
    """A claim that needs every part to hold. The part least kind to it decides, and is shown."""
    alike = parts["margin_low"].iloc[0] > 0
    distance = np.abs(np.log(parts["ratio"])) if alike else parts["ratio"]
    ranked = parts.assign(rank=parts["verdict"].map(ORDER.index), distance=distance)
    return _claim(key, statement, measure, parts, ranked.sort_values(["rank", "distance"]).iloc[-1])


def of_most(key: str, statement: str, measure: str, parts: pd.DataFrame) -> Claim:
    """A claim that needs more than half of its parts to hold. The middle ratio is shown."""
    middle = len(parts) // 2
    claim = _claim(key, statement, measure, parts, parts.sort_values("ratio").iloc[middle])
    return claim._replace(verdict=sorted(parts["verdict"], key=ORDER.index)[middle])


def _claim(key: str, statement: str, measure: str, parts: pd.DataFrame, shown: pd.Series) -> Claim:
    counts = [int((parts["verdict"] == verdict).sum()) for verdict in ORDER]
    about = f"{measure} of {shown['own']} over {shown['other']}; {shown['place']}"
    numbers = shown[["ratio", "ratio_lower", "ratio_upper", "margin_low", "margin_high"]]
    return Claim(key, statement, shown["verdict"], about, *numbers)._replace(
        note=f"Comparisons: {counts[0]} for, {counts[2]} against, {counts[1]} open.",
        beyond=bool(shown.get("beyond")),
    )

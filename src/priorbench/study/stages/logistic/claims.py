"""What the lecture notes say of heavy tails in logistic regression."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import Claim, judge, of_all
from priorbench.report.numbers import with_interval

Tables = Mapping[str, pd.DataFrame]
EVIDENCE = ("logistic_tails", "logistic_stability")


def judge_stage(tables: Tables, margins: Mapping[str, Any], seed: int) -> Iterator[Claim]:
    statement = "Heavy tails suit logistic regression: they predict better than a normal prior"
    parts = _parts(tables["logistic_tails"].eval("place = design"), 0.0, 1.0)
    claim = of_all("heavy_tails", statement, "Log loss", parts)
    best = next(parts.sort_values("ratio").itertuples())
    least = with_interval(best.ratio, best.ratio_lower, best.ratio_upper, 3)
    note = f"{claim.note} The lowest ratio is {least} ({best.own}; {best.place})."
    yield claim._replace(note=note, shown_in="logistic_tails")

    statement = "The horseshoe can be unstable where the data identify the slopes weakly"
    rows = tables["logistic_stability"].assign(place="few rows, binary response")
    parts = _parts(rows, margins["unstable"], math.inf)
    counts = (f"{row.label} {row.unconverged} of {row.fits}" for row in rows.itertuples())
    yield of_all("horseshoe_unstable", statement, "Gap between two runs", parts)._replace(
        note=f"Unconverged fits: {'; '.join(counts)}.", shown_in="logistic_stability"
    )


def _parts(rows: pd.DataFrame, low: float, high: float) -> pd.DataFrame:
    """The first row has the reference prior."""
    other = rows["label"].iloc[0]
    rows = rows[rows["label"] != other]
    verdicts = [judge(row.ratio_lower, row.ratio_upper, low, high) for row in rows.itertuples()]
    margins = {"margin_low": low, "margin_high": high}
    return rows.assign(own=rows["label"], other=other, verdict=verdicts, **margins)

"""What the lecture notes say of heavy tails in logistic regression."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import Claim, judge, of_all

Tables = Mapping[str, pd.DataFrame]


def judge_stage(tables: Tables, margins: Mapping[str, Any], seed: int) -> Iterator[Claim]:
    statement = "Heavy tails suit logistic regression: they predict better than a normal prior"
    parts = _parts(tables["logistic_tails"].eval("place = design"), 0.0, 1.0)
    claim, best = of_all("heavy_tails", statement, "Log loss", parts), parts["ratio"].idxmin()
    least = "{ratio:.3f} [{ratio_lower:.3f}, {ratio_upper:.3f}] ({own}; {place})"
    note = f"{claim.note} The lowest ratio is {least.format_map(parts.loc[best])}."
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

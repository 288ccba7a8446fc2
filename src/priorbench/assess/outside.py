"""Our medians beside those that others have published."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

_ALLOWED_ERRORS = 3
COLUMNS = ["ours", "our_se", "theirs", "their_se", "gap", "agrees"]


def side_by_side(ours: float, our_se: float, theirs: float, their_se: float) -> list[Any]:
    """A row of COLUMNS. The gap is in combined standard errors."""
    gap = (ours - theirs) / math.hypot(our_se, their_se)
    return [ours, our_se, theirs, their_se, gap, abs(gap) <= _ALLOWED_ERRORS]


def published(pmse: pd.DataFrame, conditions: Mapping[str, Any]) -> pd.DataFrame:
    rows = []
    for row in pmse.itertuples():
        if theirs := conditions[row.condition].get("published", {}).get(row.method):
            compared = side_by_side(row.median_pmse, row.se, theirs["median"], theirs["se"])
            rows.append((row.condition, row.method, *compared, theirs.get("differs", "")))
    return pd.DataFrame(rows, columns=["condition", "method", *COLUMNS, "note"])

"""What the guide says of a kept effect's interval, from the study `effects`."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import pandas as pd

from priorbench.study.guide.beyond_prediction import Pooled
from priorbench.study.results import StudyResults
from priorbench.study.simulation.report.estimand_findings import with_shortfalls

# The calls that the manual teaches. `--no-guard` and complete cases count among the rivals.
_OURS = ("priorbench", "curves", "intercepts", "slopes")


class Performance(NamedTuple):
    label: str
    coverage: Pooled
    rmse: Pooled
    is_short: bool  # its interval clearly covers too seldom


class Case(NamedTuple):
    place: str
    ours: Performance
    rival: Performance | None  # of those whose intervals are not short, the least error


def cases_in(study: StudyResults) -> list[Case]:
    return cases(with_shortfalls(study.tables, "treatment"), _OURS)


def cases(rows: pd.DataFrame, ours: Collection[str]) -> list[Case]:
    """One for each of our calls in each condition, however it did."""
    found = []
    for place, own in rows.groupby("place", sort=False):
        is_ours = own["method"].isin(ours)
        is_sound = ~own["is_short"] & own["is_whole"]
        rivals = own[~is_ours & is_sound].sort_values("mse", kind="stable")
        rival = next(map(_performance, rivals.itertuples()), None)
        found += [Case(str(place), _performance(row), rival) for row in own[is_ours].itertuples()]
    return found


def _performance(row: Any) -> Performance:
    root = math.sqrt(row.mse)
    rmse = Pooled(root, row.mse_mcse / (2 * root))  # by the delta method
    return Performance(row.label, Pooled(row.coverage, row.coverage_mcse), rmse, row.is_short)

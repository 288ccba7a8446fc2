"""What the guide says of prediction. It reads the rows that the reports read, by their rule."""

from collections.abc import Collection
from typing import Any, NamedTuple

import pandas as pd

from priorbench.methods.defaults import DEFAULT_PRIOR
from priorbench.study.results import StudyResults
from priorbench.study.simulation.report import overview
from priorbench.study.simulation.report.worst_cases import Worst, worst_cases


class Setting(NamedTuple):
    place: str
    best: str
    tied: list[str]
    default: Any  # its row of losses


class Standing(NamedTuple):
    """How the default did in one study."""

    default: overview.Record
    rival: overview.Record  # of the others that are ranked everywhere, the least mean loss
    safest: overview.Record  # and the least worst loss
    worst: dict[str, Worst]  # by method, in any one condition
    settings: list[Setting]


def standing_in(study: StudyResults, only: Collection[str] = ()) -> Standing:
    """Over all conditions, or `only` those named, which must be no grids."""
    tables = dict(study.tables)
    if only:
        losses, cells = tables["losses"], tables["cell_losses"]
        tables["losses"] = losses[losses["grid"].isin(only)]
        tables["cell_losses"] = cells[cells["condition"].isin(only)]
    rows = overview.losses_by_setting(tables["losses"], tables["design"], tables["methods"])
    return standing(rows, worst_cases(tables))


def standing(rows: pd.DataFrame, worst: dict[str, Worst]) -> Standing:
    settings = [_setting(own) for _, own in rows.groupby("setting")]
    records = {record.method: record for record in overview.records(rows)}
    default = records.pop(DEFAULT_PRIOR)
    rivals = overview.ranked_everywhere(records.values(), len(settings))
    safest = min(rivals, key=lambda record: worst[record.method].excess)
    return Standing(default, rivals[0], safest, worst, settings)


def _setting(rows: pd.DataFrame) -> Setting:
    return Setting(
        place=rows["place"].iloc[0],
        best=rows["label"].iloc[0],
        tied=list(rows.loc[rows["leading"] & ~rows["best"], "label"]),
        default=next(rows[rows["method"] == DEFAULT_PRIOR].itertuples()),
    )

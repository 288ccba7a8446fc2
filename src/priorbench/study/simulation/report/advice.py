"""Which method a reader should use, for data like those of each setting."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.report.tables import Tables, grids_of, labels
from priorbench.study.simulation.report import estimand_findings, overview


class ToPredict(NamedTuple):
    usual: overview.Record | None  # the least mean loss of the methods that are ranked everywhere
    # By the best method's label: the usual one's rows where it is clearly behind. If there is no
    # usual one, the best method's own rows.
    exceptions: dict[str, list[Any]]
    settings: int


class ToEstimate(NamedTuple):
    place: str
    choice: str  # "" if no method's intervals cover
    others: list[str]  # that cover too, by their error
    short: list[str]  # those whose intervals clearly cover too seldom


def to_predict(tables: Tables) -> ToPredict | None:
    if tables["losses"].empty:
        return None
    rows = overview.losses_by_setting(tables["losses"], tables["design"], tables["methods"])
    best = rows[rows["best"]].set_index("setting", drop=False)
    if best.empty:
        return None
    settings = rows["setting"].nunique()
    usual = next(iter(overview.ranked_everywhere(overview.records(rows), settings)), None)
    told = rows[rows["behind"] & (rows["method"] == usual.method)] if usual else best
    exceptions: dict[str, list[Any]] = {}
    for row in told.itertuples():
        exceptions.setdefault(str(best.loc[row.setting, "label"]), []).append(row)
    return ToPredict(usual, exceptions, settings)


def to_estimate(tables: Tables, estimand: str) -> list[ToEstimate]:
    """For each grid, as nobody knows which of its cells their own data are like. Of the methods
    that cover in all its cells, the choice has the least geometric mean of the squared errors."""
    rows = estimand_findings.with_shortfalls(tables, estimand)
    rows = rows[~rows["method"].isin(tables["methods"].query("oracle")["method"])]
    titles, found = tables["design"].set_index("grid")["label"], []
    for grid, own in rows.groupby(grids_of(tables, rows), sort=False):
        methods = _over_cells(own).rename(index=labels(tables, "method"))
        sound = methods[~methods["is_short"] & methods["is_whole"]].sort_values("log_mse")
        choice, *others = list(sound.index) or [""]
        short = list(methods.index[methods["is_short"]])
        found.append(ToEstimate(titles[grid], choice, others, short))
    return found


def _over_cells(rows: pd.DataFrame) -> pd.DataFrame:
    """A method that lacks a cell, or some intervals, may have been spared the hardest data."""
    logs = np.log(rows["mse"].clip(lower=np.finfo(float).tiny))
    methods = (
        rows.assign(log=logs)
        .groupby("method", sort=False)
        .agg(is_short=("is_short", "any"), whole_cells=("is_whole", "sum"), log_mse=("log", "mean"))
    )
    is_whole = methods["whole_cells"] == rows["condition"].nunique()
    return methods.assign(is_whole=is_whole)

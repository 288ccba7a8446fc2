"""The losses that a report opens with: those of its heat map, and of its first findings."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from priorbench.report.tables import Tables

MOST_SETTINGS = 30  # the columns that a heat map has room for


class Record(NamedTuple):
    """How one method did against the best of each setting. A loss of 0.1 is 10% more error."""

    method: str
    label: str
    settings: int  # those in which it has a loss
    best: int
    tied: int
    behind: int
    failed: int  # its fits that failed; in a setting with any, it is not best, tied or behind
    mean: float
    mean_se: float
    worst: float
    worst_se: float
    worst_place: str
    worst_against: str  # the label of the best method there

    @property
    def led(self) -> int:
        return self.best + self.tied


def levels_of_factor(levels: Iterable[str], key: str | None = None) -> list[str]:
    """Those of `key`, or of the factor with the most. Levels read "factor = value", with each
    factor's together; "" is the whole grid."""
    factors = groupby(filter(None, levels), lambda level: level.partition(" = ")[0])
    return max((list(own) for name, own in factors if key in (None, name)), key=len, default=[])


def losses_by_setting(
    losses: pd.DataFrame, design: pd.DataFrame, methods: pd.DataFrame, along: str | None = None
) -> pd.DataFrame:
    """A row for each setting and method, with the best method first.

    A setting is a condition, or a level of a grid's longest factor. Where those would be too
    many, it is a whole grid. With `along`, it is a level of that key, in the grids that vary it.

    To the columns of `losses` it adds `setting`, a number; `place`, its name in the printed table;
    `label`; and the one rule for winners. A method is `ranked` unless it is an oracle or failed
    there. It is then `leading` if it is the `best` or within two Monte Carlo errors of it, and
    `behind` if it is further off.
    """
    rows = losses.fillna({"levels": ""})
    grids = rows.groupby("grid", sort=False)["levels"].unique()
    spread = {grid: levels_of_factor(levels, along) for grid, levels in grids.items()}
    if along is None:
        spread = {grid: levels or [""] for grid, levels in spread.items()}
        if sum(map(len, spread.values())) > MOST_SETTINGS:
            spread = {grid: [""] for grid in spread}
    keys = [(grid, level) for grid, levels in spread.items() for level in levels]
    titles = dict(zip(design["grid"], design["label"], strict=True))
    settings = pd.DataFrame(
        [
            (number, grid, level, titles[grid], ": ".join(filter(None, [titles[grid], level])))
            for number, (grid, level) in enumerate(keys)
        ],
        columns=["setting", "grid", "levels", "title", "place"],
    )
    rows = settings.merge(rows).merge(methods[["method", "label", "kind", "oracle"]])
    # The table lists each setting's best method first.
    best = ~rows["setting"].duplicated()
    ranked = ~rows["oracle"].astype(bool) & (rows["failed"] == 0)
    return rows.assign(
        best=best,
        ranked=ranked,
        leading=ranked & (best | (rows["excess"] <= 2 * rows["se"])),
        behind=ranked & (rows["excess"] > 2 * rows["se"]),
    )


def record_of(rows: pd.DataFrame, method: str) -> Record | None:
    """From rows of `losses_by_setting`, or some settings of them. None if it is in no setting.

    Every setting has the same weight in the mean. Settings have data sets of their own, so their
    errors add in squares. The best method is taken as given, and has no error against itself.
    """
    own = rows[rows["method"] == method]
    if own.empty:
        return None
    worst = own.iloc[own["excess"].argmax()]
    there = rows[rows["setting"] == worst["setting"]]
    return Record(
        method=method,
        label=worst["label"],
        settings=len(own),
        best=int((own["leading"] & own["best"]).sum()),
        tied=int((own["leading"] & ~own["best"]).sum()),
        behind=int(own["behind"].sum()),
        failed=int(own["failed"].sum()),
        mean=float(own["excess"].mean()),
        mean_se=math.hypot(*own["se"]) / len(own),
        worst=float(worst["excess"]),
        worst_se=float(worst["se"]),
        worst_place=worst["place"],
        worst_against=there["label"].iloc[0],
    )


def opening(tables: Tables) -> dict[str, Any]:
    """The facts of the first findings; none unless some setting ranks two methods."""
    if tables["losses"].empty:
        return {}
    rows = losses_by_setting(tables["losses"], tables["design"], tables["methods"])
    rows = rows[rows["ranked"]]
    rows = rows[rows.groupby("setting")["method"].transform("size") > 1]
    if rows.empty:
        return {}
    settings = rows["setting"].nunique()
    records = rows.groupby("label", sort=False).agg(ran=("best", "size"), led=("leading", "sum"))
    worst = rows.sort_values("excess", kind="stable").drop_duplicates("method", keep="last")
    worst = worst.join(records, on="label")
    return {
        "settings": settings,
        "best": next(rows.itertuples()),
        "most_led": int(records["led"].max()),
        "leaders": list(records.index[records["led"] == records["led"].max()]),
        "reversal": _reversal(rows),
        "safest": list(worst[worst["ran"] == settings].head(2).itertuples()),
        "costliest": next(
            rows[rows["behind"]].sort_values("excess", ascending=False).itertuples(), None
        ),
        "own": list(worst[worst["kind"] == "own"].itertuples()),
    }


def _reversal(rows: pd.DataFrame) -> tuple[Any, Any] | None:
    """A method that is the best in one setting and clearly behind in another: the row of each.
    Of all such, the one that falls furthest."""
    winners = rows[rows["best"]]
    falls = rows[rows["behind"] & rows["method"].isin(winners["method"])]
    if falls.empty:
        return None
    fall = next(falls.sort_values("excess", ascending=False).itertuples())
    return next(winners[winners["method"] == fall.method].itertuples()), fall

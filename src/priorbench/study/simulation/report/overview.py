"""The losses that a report opens with: those of its heat map, and of its first findings."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from priorbench.assess.ranking import with_standings
from priorbench.report.numbers import BEST
from priorbench.report.tables import Tables
from priorbench.study.simulation.report.winners import winners
from priorbench.study.simulation.report.worst_cases import worst_cases

MOST_SETTINGS = 30  # the columns that a heat map has room for
# The rows of the printed table that sum up all settings.
MEAN_ROW, LED_ROW = "Mean over the heat map's settings", "Settings in which best or tied"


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
    `label`; and the standings of `assess.ranking`.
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
    return with_standings(rows, rows["setting"], rows["oracle"].astype(bool))


def every_standing(tables: Tables) -> pd.DataFrame:
    """Of all the rows of the table of losses."""
    rows, oracles = tables["losses"].fillna({"levels": ""}), tables["methods"].query("oracle")
    places = rows.groupby(["grid", "levels"], sort=False).ngroup()
    return with_standings(rows, places, rows["method"].isin(oracles["method"]))


def record_of(rows: pd.DataFrame, method: str) -> Record | None:
    """From rows of `losses_by_setting`, or some settings of them. None if it is in no setting.

    Every setting has the same weight in the mean. Settings have data sets of their own, so their
    errors add in squares. The best method is taken as given, and has no error against itself.
    """
    own = rows[rows["method"] == method]
    if own.empty:
        return None
    return Record(
        method=method,
        label=own["label"].iloc[0],
        settings=len(own),
        best=int((own["leading"] & own["best"]).sum()),
        tied=int((own["leading"] & ~own["best"]).sum()),
        behind=int(own["behind"].sum()),
        failed=int(own["failed"].sum()),
        mean=float(own["excess"].mean()),
        mean_se=math.hypot(*own["se"]) / len(own),
    )


def records(rows: pd.DataFrame) -> list[Record]:
    """Of every method in these rows of `losses_by_setting`, least mean loss first."""
    found = (record_of(rows, method) for method in rows["method"].unique())
    return sorted(filter(None, found), key=lambda record: record.mean)


def ranked_everywhere(found: Iterable[Record], settings: int) -> list[Record]:
    """A method that is spared some settings may be spared the hard ones."""
    return [record for record in found if record.led + record.behind == settings]


def opening(tables: Tables, reference: str) -> dict[str, Any]:
    """The facts of the first findings; none unless some setting ranks two methods."""
    if tables["losses"].empty:
        return {}
    rows = losses_by_setting(tables["losses"], tables["design"], tables["methods"])
    ranked = rows[rows["ranked"]]
    if not ranked["setting"].duplicated().any():
        return {}
    settings, everyone = rows["setting"].nunique(), records(rows)
    complete, worst = ranked_everywhere(everyone, settings), worst_cases(tables)
    own = set(rows.loc[(rows["kind"] == "own") & rows["ranked"], "method"]) - {reference}
    behind = ranked[ranked["behind"]].sort_values("excess", ascending=False, kind="stable")
    return {
        "settings": settings,
        "best": next(ranked.itertuples()),
        "tied": list(ranked.loc[ranked["leading"] & ~ranked["best"], "label"]),
        "by_mean": complete,
        "worst": worst,
        "by_worst": [worst[name] for name in worst if name in {r.method for r in complete}],
        "clear_lead": len(complete) > 1 and _is_clearly_less(*complete[:2]),
        "left_out": len(everyone) - len(complete),
        "reference": record_of(rows, reference),
        "own": [record for record in everyone if record.method in own],
        "reversal": None if any(r.led == settings for r in complete) else _reversal(ranked),
        "costliest": next(behind.itertuples(), None),
    }


def against_zero(tables: Tables) -> dict[str, Any]:
    """Where no method's 95% interval for the slope risk lies below 1, which zero slopes score.
    No other risk will do: the rest include the error of an intercept, which zero is spared."""
    rows = tables["summary"].query("measure == 'slope_risk' and usable == replicates")
    rivals = tables["methods"].query("not oracle")["method"]
    rows = rows[rows["method"].isin(rivals)].dropna(subset="upper").sort_values("mean")
    if rows.empty:
        return {}
    beaten = (rows["upper"] < 1).groupby(rows["condition"]).any()
    marks = winners(tables)
    best = [
        row
        for row in rows.itertuples()
        if marks.get(("slope_risk", row.condition, row.method)) == BEST
    ]
    return {
        "conditions": len(beaten),
        "unbeaten": int((~beaten).sum()),
        "hardest": best[-1] if best else None,
    }


def _is_clearly_less(first: Record, second: Record) -> bool:
    """The two share the best method's noise, so to treat them as independent is cautious."""
    return second.mean - first.mean > 2 * math.hypot(first.mean_se, second.mean_se)


def _reversal(rows: pd.DataFrame) -> tuple[Any, Any] | None:
    """A method that is the best in one setting and clearly behind in another: the row of each.
    Of all such, the one that falls furthest. It shows little if another method always leads."""
    winners = rows[rows["best"]]
    falls = rows[rows["behind"] & rows["method"].isin(winners["method"])]
    if falls.empty:
        return None
    fall = next(falls.sort_values("excess", ascending=False, kind="stable").itertuples())
    return next(winners[winners["method"] == fall.method].itertuples()), fall

"""What the guide says. All of it is read off the one table of losses, so no two parts disagree."""

from itertools import product
from typing import Any

import pandas as pd

from priorbench.study.guide.situations import KEYS, LEVELS
from priorbench.study.simulation.report.findings import clearly_behind

NEAR = 0.05  # a loss that few would mind


def by_situation(losses: pd.DataFrame) -> list[dict[str, Any]]:
    """Every situation. One with no evidence has only its place."""
    groups, found = dict(iter(losses.groupby(KEYS))), []
    for place in product(*LEVELS.values()):
        found.append(advice := dict[str, Any](zip(KEYS, place, strict=True)))
        if place in groups:
            rows = list(groups[place].itertuples())
            best, prior = rows[0], next(row for row in rows if row.is_prior)
            others = [row for row in rows if row is not best and row is not prior]
            tied = [row.label for row in others if not clearly_behind(row)]
            advice |= {"best": best, "prior": prior, "tied": tied, "rows": rows}
    return found


def winners_over_priors(known: list[dict[str, Any]]) -> list[str]:
    """The best method of each situation in which it clearly beats every prior."""
    return [row["best"].label for row in known if clearly_behind(row["prior"])]


def worst_cases(losses: pd.DataFrame) -> list[Any]:
    """Each method's greatest loss, least first, with how often it ran and was clearly behind."""
    flagged = losses.assign(behind=losses["excess"] - 2 * losses["se"] > NEAR)
    counts = flagged.groupby("method")["behind"].agg(situations="size", behind="sum")
    worst = losses.sort_values("excess").drop_duplicates("method", keep="last")
    return list(worst.join(counts, on="method").itertuples())

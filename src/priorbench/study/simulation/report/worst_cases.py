"""Each method's greatest loss in any one condition. Pooling conditions would hide it."""

from typing import NamedTuple

import pandas as pd

from priorbench.assess.ranking import with_standings
from priorbench.report.tables import Tables, labels


class Worst(NamedTuple):
    label: str
    excess: float
    se: float
    place: str
    against: str  # the label of the best method there


def standings_by_condition(tables: Tables) -> pd.DataFrame:
    rows = tables["cell_losses"]
    oracles = tables["methods"].query("oracle")["method"]
    return with_standings(rows, rows["condition"], rows["method"].isin(oracles))


def worst_cases(tables: Tables) -> dict[str, Worst]:
    """Over the conditions in which it is ranked, by method, the least first."""
    if tables["cell_losses"].empty:
        return {}
    rows, names, places = (
        standings_by_condition(tables),
        labels(tables, "method"),
        labels(tables, "condition"),
    )
    best = rows[rows["best"]].set_index("condition")["method"]
    ranked = rows[rows["ranked"]].sort_values("excess", ascending=False, kind="stable")
    worst = ranked.drop_duplicates("method").sort_values("excess", kind="stable")
    return {
        row.method: Worst(
            names[row.method], row.excess, row.se, places[row.condition], names[best[row.condition]]
        )
        for row in worst.itertuples()
    }

"""The facts behind the page's sentences."""

import math
from typing import Any

from priorbench.report.tables import Tables


def ends(tables: Tables) -> dict[str, Any]:
    """The robust prior's first and last row under each truth."""
    rows = tables["consistency"].query("prior == 'robust'").sort_values("n")
    return {truth: list(cell.iloc[[0, -1]].itertuples()) for truth, cell in rows.groupby("truth")}


def closes_in(ends: dict[str, Any]) -> bool:
    """Whether under every truth the probability rises, and ends above 0.9, by two errors each."""
    return all(
        last.mean - first.mean > 2 * math.hypot(first.se, last.se) and last.mean - 2 * last.se > 0.9
        for first, last in ends.values()
    )


def glm_ends(tables: Tables) -> dict[Any, Any]:
    """The first and last row of each family and truth."""
    cells = tables["consistency_glm"].sort_values("n").groupby(["family", "truth"])
    return {key: list(cell.iloc[[0, -1]].itertuples()) for key, cell in cells}

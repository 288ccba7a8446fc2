"""The facts behind the page's sentences."""

from typing import Any

from priorbench.report.tables import Tables


def ends(tables: Tables) -> dict[str, Any]:
    """The robust prior's first and last row under each truth."""
    rows = tables["consistency"].query("prior == 'robust'").sort_values("n")
    return {truth: list(cell.iloc[[0, -1]].itertuples()) for truth, cell in rows.groupby("truth")}


def glm_ends(tables: Tables) -> dict[Any, Any]:
    """The first and last row of each family and truth."""
    cells = tables["consistency_glm"].sort_values("n").groupby(["family", "truth"])
    return {key: list(cell.iloc[[0, -1]].itertuples()) for key, cell in cells}

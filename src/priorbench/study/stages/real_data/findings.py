"""The facts behind the page's sentences."""

from typing import Any

from priorbench.priors.parts.prior import prior_named
from priorbench.report.tables import Tables


def rankings(tables: Tables) -> list[dict[str, Any]]:
    rows = tables["real_data"].assign(
        label=lambda t: [prior_named(name).words.label for name in t["prior"]]
    )
    return [
        {"first": next(cell.itertuples()), "worse": list(cell.loc[cell["worse"], "label"])}
        for _, cell in rows.groupby("dataset", sort=False)
    ]

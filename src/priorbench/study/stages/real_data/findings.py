"""The facts behind the page's sentences."""

from typing import Any

from priorbench.report.tables import Tables


def rankings(tables: Tables) -> list[dict[str, Any]]:
    return [
        {"first": next(cell.itertuples()), "worse": list(cell.loc[cell["worse"], "label"])}
        for _, cell in tables["real_data"].groupby("dataset", sort=False)
    ]

"""The cross-validation on real data."""

import pandas as pd

from priorbench.report.numbers import MISSING, with_error
from priorbench.report.tables import Tables, listing
from priorbench.study.stages.parts.stage import Table


def _real_data(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["real_data"],
        {
            "Data": lambda row: f"{row.dataset}, {row.n} × {row.p}",
            "Prior": lambda row: row.label,
            "Squared error": lambda row: with_error(row.mse, row.se, 1),
            "Against the first": lambda row: (
                with_error(row.difference, row.difference_se, 1) if row.difference else MISSING
            ),
            "Clearly worse": lambda row: "yes" if row.worse else "no",
            "Unconverged folds": lambda row: row.unconverged,
        },
    )


TABLES = {
    "real_data": Table(
        "Cross-validated mean squared error on real data, and its paired difference from the "
        "best prior's. The standard errors allow for the overlap of training sets.",
        _real_data,
    ),
}

"""The cross-validation on real data."""

import pandas as pd

from priorbench.priors.parts.prior import about
from priorbench.report.layouts_shared import Layouts, Tables, listing
from priorbench.report.numbers import MISSING, with_error


def _real_data(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["real_data"],
        {
            "Data": lambda row: f"{row.dataset}, {row.n} × {row.p}",
            "Prior": lambda row: about(row.prior).label,
            "Squared error": lambda row: with_error(row.mse, row.se, 1),
            "Against the first": lambda row: (
                with_error(row.difference, row.difference_se, 1) if row.difference else MISSING
            ),
            "Clearly worse": lambda row: "yes" if row.worse else "no",
            "Unconverged folds": lambda row: row.unconverged,
        },
    )


LAYOUTS: Layouts = {"real_data": _real_data}

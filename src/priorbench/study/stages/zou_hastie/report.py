"""What the report shows of the check against Zou and Hastie (2005)."""

import pandas as pd

from priorbench.report.tables import SIDE_BY_SIDE, Tables, listing
from priorbench.study.stage import Table


def _zou_hastie(tables: Tables) -> pd.DataFrame:
    return listing(tables["zou_hastie"], {"Method": lambda row: row.label, **SIDE_BY_SIDE})


TABLES = {
    "zou_hastie": Table(
        "Median prediction error without the noise in Example 1 of Zou and Hastie (2005), with "
        "bootstrap standard errors. The gap is in combined standard errors, and up to three "
        "count as agreement.",
        _zou_hastie,
    ),
}

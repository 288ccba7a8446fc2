"""The probability of the true model."""

import pandas as pd

from priorbench.report.g_priors import G_PRIORS, TRUTHS
from priorbench.report.numbers import with_error
from priorbench.report.tables import Tables
from priorbench.study.stage import Table


def _consistency(tables: Tables) -> pd.DataFrame:
    rows = [
        {"Truth": TRUTHS[truth], "n": f"{n:,}"}
        | {G_PRIORS[row.prior]: with_error(row.mean, row.se, 3) for row in cell.itertuples()}
        for (truth, n), cell in tables["consistency"].groupby(["truth", "n"], sort=False)
    ]
    return pd.DataFrame(rows)


TABLES = {
    "consistency": Table(
        "Mean posterior probability of the true model over replicates, with its standard error "
        "in brackets.",
        _consistency,
    ),
}

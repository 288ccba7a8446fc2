"""The probability of the true model."""

import pandas as pd

from priorbench.report.g_priors import G_PRIORS, REGRESSIONS, TRUTHS
from priorbench.report.numbers import with_error
from priorbench.study.stage import Table


def _by_size(table: pd.DataFrame, column: str, labels: dict[str, str]) -> pd.DataFrame:
    rows = [
        {"Truth": TRUTHS[truth], "n": f"{n:,}"}
        | {labels[row[column]]: with_error(row["mean"], row["se"], 3) for _, row in cell.iterrows()}
        for (truth, n), cell in table.groupby(["truth", "n"], sort=False)
    ]
    return pd.DataFrame(rows)


TABLES = {
    "consistency": Table(
        "Mean posterior probability of the true model over replicates, with its standard error "
        "in brackets.",
        lambda tables: _by_size(tables["consistency"], "prior", G_PRIORS),
    ),
    "consistency_glm": Table(
        "Mean posterior probability of the true model under the robust prior in a logistic and a "
        "Poisson regression, with its standard error in brackets.",
        lambda tables: _by_size(tables["consistency_glm"], "family", REGRESSIONS),
    ),
}

"""The calibration table."""

import pandas as pd

from priorbench.report.numbers import MISSING, fixed
from priorbench.report.tables import Tables
from priorbench.study.stage import Table

CALIBRATED = {"sigma": "Dispersion", "slope": "Slope", "fit": "Fit", "cluster_sd": "Clusters' sd"}


def _calibration(tables: Tables) -> pd.DataFrame:
    rows, tested = [], set(tables["calibration"]["quantity"])
    headings = [word for name, word in CALIBRATED.items() if name != "cluster_sd" or name in tested]
    for _, cell in tables["calibration"].groupby(["prior", "family", "shape"], sort=False):
        first = cell.iloc[0]
        rows.append(
            {"Prior": first["label"], "Family": first["family"].replace("_", " ")}
            | {"Shape": first["shape"]}
            | dict.fromkeys(headings, MISSING)
            | {CALIBRATED[row.quantity]: fixed(row.p_value, 3) for row in cell.itertuples()}
            | {"Unconverged": first["unconverged"], "Refused": first["failed"]}
            | {"Verdict": "pass" if cell["passed"].all() else "fail"}
        )
    return pd.DataFrame(rows)


TABLES = {
    "calibration": Table(
        "p-values of the tests of uniform ranks. A fit is refused when the prior has drawn data "
        "that are free of noise to rounding error, or when own code fails.",
        _calibration,
    ),
    "calibration_ranks": Table("The rank histograms of simulation-based calibration."),
}

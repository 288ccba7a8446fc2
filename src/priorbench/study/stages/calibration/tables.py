"""The calibration table."""

import pandas as pd

from priorbench.priors.parts.prior import about
from priorbench.report.labels import CALIBRATED
from priorbench.report.layouts_shared import Layouts, Tables


def _calibration(tables: Tables) -> pd.DataFrame:
    rows = []
    for (prior, shape), cell in tables["calibration"].groupby(["prior", "shape"], sort=False):
        first = cell.iloc[0]
        rows.append(
            {"Prior": about(prior).label, "Shape": shape}
            | {CALIBRATED[row.quantity]: f"{row.p_value:.3f}" for row in cell.itertuples()}
            | {"Unconverged": first["unconverged"], "Refused": first["failed"]}
            | {"Verdict": "pass" if cell["passed"].all() else "fail"}
        )
    return pd.DataFrame(rows)


LAYOUTS: Layouts = {"calibration": _calibration}

"""The tables on model choice."""

import pandas as pd

from priorbench.report.labels import G_PRIORS, TRUTHS
from priorbench.report.layouts_shared import Layouts, Tables, listing
from priorbench.report.numbers import MISSING, fixed, with_error


def _consistency(tables: Tables) -> pd.DataFrame:
    rows = [
        {"Truth": TRUTHS[truth], "n": f"{n:,}"}
        | {G_PRIORS[row.prior]: with_error(row.mean, row.se, 3) for row in cell.itertuples()}
        for (truth, n), cell in tables["consistency"].groupby(["truth", "n"], sort=False)
    ]
    return pd.DataFrame(rows)


def _verdict(passed: bool) -> str:
    return "pass" if passed else "FAIL"


def _criteria(tables: Tables) -> pd.DataFrame:
    matrix = pd.DataFrame(
        {"Criterion": f"{number}. {name}"}
        | {G_PRIORS[row.prior]: _verdict(row.passed) for row in cell.itertuples()}
        for (number, name), cell in tables["criteria"].groupby(["number", "criterion"])
    )
    return matrix.fillna(MISSING)


def _evidence(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["criteria_evidence"].query("prior == 'robust' or not passed"),
        {
            "Criterion": lambda row: row.number,
            "Prior": lambda row: G_PRIORS[row.prior],
            "Verdict": lambda row: _verdict(row.passed),
            "Evidence": lambda row: row.evidence,
        },
    )


def _properties(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["robust_properties"],
        {
            "Property": lambda row: row.property,
            "Setting": lambda row: row.setting,
            "Theory": lambda row: f"{row.theory:g}",
            "Measured": lambda row: fixed(row.measured, 4),
            "Verdict": lambda row: _verdict(row.passed),
        },
    )


LAYOUTS: Layouts = {
    "consistency": _consistency,
    "criteria": _criteria,
    "criteria_evidence": _evidence,
    "robust_properties": _properties,
}

"""The verdicts and their evidence."""

import pandas as pd

from priorbench.report.g_priors import G_PRIORS
from priorbench.report.numbers import MISSING, fixed
from priorbench.report.tables import Tables, listing
from priorbench.study.stage import Table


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


TABLES = {
    "criteria": Table(
        "The seven criteria, checked numerically. A dash marks a check that was not run: the "
        "last two priors are there only as contrasts.",
        _criteria,
    ),
    "criteria_evidence": Table(
        "The evidence for the robust prior and for every failure. The CSV file has it for all "
        "the checks.",
        _evidence,
    ),
    "robust_properties": Table(
        "The robust prior against theory: B is unbounded exactly when n ≥ k₀ + k + 2a, and the "
        "prior density falls as a Student t's with 2a degrees of freedom, with exponent k + 2a.",
        _properties,
    ),
    "criteria_curves": Table("The curves in the figures on the criteria and on the robust prior."),
}

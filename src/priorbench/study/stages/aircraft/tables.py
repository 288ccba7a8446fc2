"""The tables of the aircraft regression."""

import pandas as pd

from priorbench.report.numbers import fixed, with_error
from priorbench.report.tables import Tables, listing
from priorbench.study.stage import Table


def _posterior(tables: Tables) -> pd.DataFrame:
    rows = tables["aircraft_posterior"]
    order = rows.groupby(["scale", "term"], sort=False).ngroup()
    return listing(
        rows.iloc[order.argsort(kind="stable")],
        {
            "Parameter": lambda row: row.term if row.scale == "beta" else f"exp({row.term})",
            "Source": lambda row: "textbook" if row.source == "textbook" else "ours",
            "Mean": lambda row: fixed(row.mean, 3),
            "sd": lambda row: fixed(row.sd, 3),
            "MC error": lambda row: fixed(row.mcse, 4 if row.source == "textbook" else 5),
            "2.5%": lambda row: fixed(row.lower, 3),
            "Median": lambda row: fixed(row.median, 3),
            "97.5%": lambda row: fixed(row.upper, 3),
            "Geometric mean": lambda row: fixed(row.geometric_mean, 3),
            "ESS": lambda row: fixed(row.ess, 0),
        },
    )


def _dic(tables: Tables) -> pd.DataFrame:
    rows = tables["aircraft_dic"].sort_values("exact_dic")
    return listing(
        rows,
        {
            "Predictors": lambda row: row.model,
            "DIC by quadrature": lambda row: fixed(row.exact_dic, 3),
            "Its error": lambda row: f"{row.exact_error:.0e}",
            "Above the best": lambda row: fixed(row.exact_dic - rows["exact_dic"].min(), 3),
            "DIC from draws (MC error)": lambda row: with_error(row.dic, row.dic_mcse, 2),
            "Effective parameters": lambda row: fixed(row.p_d),
            "Posterior probability": lambda row: fixed(row.probability, 4),
            "Sampler": lambda row: row.note or "converged",
        },
    )


def _check(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["aircraft_check"],
        {
            "Statistic": lambda row: row.statistic,
            "Observed": lambda row: fixed(row.observed, 1),
            "Replicated mean": lambda row: fixed(row.replicated, 1),
            "p (MC error)": lambda row: with_error(row.p_value, row.mcse, 3),
        },
    )


TABLES = {
    "aircraft_posterior": Table(
        "The posterior of the aircraft regression beside the textbook's table. The textbook's "
        "ESS is the one its own Monte Carlo errors imply. Its last column, headed harmonic "
        "there, is the geometric mean.",
        _posterior,
    ),
    "aircraft_dic": Table(
        "DIC of the eight submodels, best first, and their posterior probabilities under the "
        "robust prior. Each has an intercept.",
        _dic,
    ),
    "aircraft_check": Table(
        "Posterior predictive check of the full model. p is the probability that replicated "
        "data exceed the observed statistic, with ties counted half; values near 0 or 1 show "
        "misfit.",
        _check,
    ),
    "aircraft_counts": Table("Missions by number of damaged locations, observed and replicated."),
    "aircraft_residuals": Table("Residuals of the aircraft regression."),
}
# What tells each claim's row from the others of its table.
CELLS_OF_CLAIMS = {
    "aircraft_dic": ["bombload"],
    "aircraft_only_bombload": ["bombload", "ours"],
    "aircraft_a6_twice": ["exp(type)", "ours"],
    "aircraft_a6_79": ["exp(type)", "ours"],
    "aircraft_ton": ["exp(bombload)", "ours"],
    "aircraft_year": ["exp(airexp)", "ours"],
}

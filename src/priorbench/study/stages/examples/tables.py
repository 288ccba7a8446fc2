"""The worked examples' tables."""

import pandas as pd

from priorbench.report.numbers import fixed, with_interval
from priorbench.report.tables import Tables, listing
from priorbench.study.stage import Table

_PRIORS = {"flat": "Flat", "g": "Zellner’s g = n", "nig": "Normal-inverse-gamma"}


def _inclusion(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["example_inclusion"],
        {
            "Data": lambda row: row.example,
            "Variable": lambda row: row.variable,
            "Inclusion, Scott–Berger": lambda row: fixed(row.inclusion, 3),
            "Inclusion, uniform": lambda row: fixed(row.inclusion_uniform, 3),
            "Averaged coefficient": lambda row: fixed(row.mean, 3),
        },
    )


def _models(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["example_models"].groupby("example").head(3),
        {
            "Data": lambda row: row.example,
            "Model": lambda row: row.variables,
            "Probability": lambda row: fixed(row.probability, 4),
            "log B": lambda row: fixed(row.log_bf),
        },
    )


def _linear(tables: Tables) -> pd.DataFrame:
    return pd.DataFrame(
        {"Prior": _PRIORS[prior]}
        | {
            row.parameter: with_interval(row.mean, row.lower, row.upper)
            for row in cell.itertuples()
        }
        for prior, cell in tables["linear_posterior"].groupby("prior", sort=False)
    )


TABLES = {
    "example_inclusion": Table(
        "Exact inclusion probabilities under the robust prior, for two priors over models, and "
        "the model-averaged coefficients under the first.",
        _inclusion,
    ),
    "example_models": Table(
        "The three best models under the Scott–Berger prior, with their log Bayes factors "
        "against the null.",
        _models,
    ),
    "linear_posterior": Table(
        "The exact posterior of Hald's y on x1 and x2 under three priors: means and 95% intervals.",
        _linear,
    ),
    "linear_cases": Table("Errors, outlier probabilities and influence of Hald's cases."),
}

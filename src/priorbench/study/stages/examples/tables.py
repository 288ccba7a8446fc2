"""The worked examples' tables."""

import pandas as pd

from priorbench.report.labels import EXACT_PRIORS
from priorbench.report.layouts_shared import Layouts, Tables, listing
from priorbench.report.numbers import fixed, with_interval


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
        {"Prior": EXACT_PRIORS[prior]}
        | {
            row.parameter: with_interval(row.mean, row.lower, row.upper)
            for row in cell.itertuples()
        }
        for prior, cell in tables["linear_posterior"].groupby("prior", sort=False)
    )


LAYOUTS: Layouts = {
    "example_inclusion": _inclusion,
    "example_models": _models,
    "linear_posterior": _linear,
}

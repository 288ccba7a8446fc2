"""The table of a model's parameters, for fits, selections, projections and replays alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted, Pooling
from priorbench.core.posterior import pooled
from priorbench.families.parts.family import Family
from priorbench.numerics.diagnostics import mean_error
from priorbench.numerics.summary import SUMMARY, error_over_tables, mean_and_sd, summarise_draws

_RATIO_COLUMNS = ["median", "lower", "upper"]


def summarise(
    family: Family, fitted: Fitted, names: Sequence[str], level: float, diagnosed: bool = True
) -> pd.DataFrame:
    """`names` are the coefficients', less the intercept if the family has none. Draws that come
    from no chain need not be `diagnosed`."""
    posterior, pooling = fitted.posterior, fitted.pooling
    if posterior is None:
        return pd.DataFrame({"mean": fitted.coefficients}, list(names), SUMMARY, float)
    if fitted.exact:
        table: pd.DataFrame = fitted.exact.summary(level)
    else:
        table = summarise_pooled(posterior.parameters, pooling, level, diagnosed)
    if pooling.tables > 1:
        of_tables = {"ess": pooling.ess, "rhat": pooling.rhat, "due_to_gaps": pooling.shares}
        table = table.assign(**{name: pd.Series(v, dtype=float) for name, v in of_tables.items()})
    table = table.iloc[_first_shown(family) :]
    if not family.dispersion_has_moments:
        moments = table.columns.intersection(["mean", "sd", "mcse", "due_to_gaps"])
        table.loc[len(names), moments] = np.nan
    return table.set_axis([*names, *posterior.scalars])


def _first_shown(family: Family) -> int:
    return 0 if family.has_intercept else 1


def slopes_in(summary: pd.DataFrame, family: Family, fitted: Fitted) -> pd.DataFrame:
    first = _first_shown(family)
    return summary.iloc[1 - first : len(fitted.coefficients) - first]


def summarise_pooled(
    draws: Floats, pooling: Pooling, level: float, diagnosed: bool = True
) -> pd.DataFrame:
    """The posteriors of completed tables differ, so their chains cannot be compared."""
    if pooling.tables == 1:
        return summarise_draws(draws, level, diagnosed)
    return summarise_draws(draws, level, diagnosed=False).assign(mcse=_mean_error(draws, pooling))


def as_ratios(family: Family, fitted: Fitted, summary: pd.DataFrame) -> pd.DataFrame:
    """The summary of exp(β). It leads with the median, as a skewed ratio's mean lies far out,
    even on the other side of 1. Ranks stay, so the diagnostics do too."""
    if not family.ratio_name:
        raise InputError(f"Under the {family.link} link, exp(β) is not a ratio.")
    first = _first_shown(family)
    table = summary[: len(fitted.coefficients) - first].copy()
    with np.errstate(over="ignore", invalid="ignore"):
        table[["lower", "upper"]] = np.exp(table[["lower", "upper"]])
        table["median"] = table["mean"] = np.exp(coefficient_medians(fitted)[first:])
        if fitted.posterior:
            ratios = np.exp(fitted.posterior.coefficients[first:])
            table["mean"], table["sd"] = mean_and_sd(pooled(ratios))
            if table["mcse"].notna().any():
                table["mcse"] = _mean_error(np.minimum(ratios, 1e300), fitted.pooling)
    return table[[*_RATIO_COLUMNS, *table.columns.drop(_RATIO_COLUMNS)]]


def coefficient_medians(fitted: Fitted) -> Floats:
    if fitted.posterior is None:
        return fitted.coefficients
    return np.asarray(np.median(pooled(fitted.posterior.coefficients), axis=1))


def _mean_error(draws: Floats, pooling: Pooling) -> Floats:
    if pooling.tables == 1:
        return mean_error(draws)
    # The spread of the tables' means holds all Monte Carlo error.
    means = draws.reshape(len(draws), pooling.tables, -1).mean(axis=2)
    if pooling.is_chain:
        return error_over_tables(means.T)
    return np.asarray(mean_and_sd(means)[1] / np.sqrt(pooling.tables))

"""Summaries of draws."""

from numbers import Real

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.numerics.diagnostics import diagnose, mean_error

SUMMARY = ["mean", "sd", "lower", "upper", "mcse", "ess", "rhat"]
_PARAMETERS_AT_ONCE = 256


def tails(level: float) -> tuple[float, float]:
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(
            f"The level is a probability between 0 and 1, such as 0.95, not {level!r}."
        )
    return (1 - level) / 2, (1 + level) / 2


def mean_and_sd(pooled: Floats) -> tuple[Floats, Floats]:
    """Of each row, without overflow at any magnitude."""
    unit = np.maximum(np.abs(pooled).max(axis=1), np.finfo(float).tiny)
    scaled = pooled / unit[:, None]
    return unit * scaled.mean(axis=1), unit * scaled.std(axis=1, ddof=1)


def summarise_draws(draws: Floats, level: float) -> pd.DataFrame:
    parts = []
    for start in range(0, len(draws), _PARAMETERS_AT_ONCE):
        some = draws[start : start + _PARAMETERS_AT_ONCE]
        pooled = some.reshape(len(some), -1)
        rhat, ess, _ = diagnose(some)
        ends = np.quantile(pooled, tails(level), axis=1)
        parts.append(np.column_stack([*mean_and_sd(pooled), *ends, mean_error(some), ess, rhat]))
    return pd.DataFrame(np.vstack(parts), columns=SUMMARY)


def summarise_ratios(draws: Floats, summary: pd.DataFrame) -> pd.DataFrame:
    """Of exp(draws), or of one estimate. Ranks stay, so the diagnostics in `summary` do too."""
    table = summary[: len(draws)].copy()
    with np.errstate(over="ignore", invalid="ignore"):
        ratios = np.exp(draws)
        table[["lower", "upper"]] = np.exp(table[["lower", "upper"]])
        table.insert(1, "median", np.exp(np.median(draws.reshape(len(draws), -1), axis=1)))
        table["mean"] = table["median"]
        if draws.ndim > 1:
            table["mean"], table["sd"] = mean_and_sd(ratios.reshape(len(draws), -1))
            table["mcse"] = mean_error(np.minimum(ratios, 1e300))
    return table

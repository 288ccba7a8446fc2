"""Summaries of draws."""

from numbers import Real

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.numerics.diagnostics import diagnose, mean_error
from priorbench.numerics.scaling import centre_and_spread

SUMMARY = ["mean", "sd", "lower", "upper", "mcse", "ess", "rhat"]
_PARAMETERS_AT_ONCE = 256
_MOST_CORRELATION = 0.9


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


def summarise_draws(draws: Floats, level: float, diagnosed: bool = True) -> pd.DataFrame:
    parts = []
    for start in range(0, len(draws), _PARAMETERS_AT_ONCE):
        some = draws[start : start + _PARAMETERS_AT_ONCE]
        pooled = some.reshape(len(some), -1)
        columns = [*mean_and_sd(pooled), *np.quantile(pooled, tails(level), axis=1)]
        if diagnosed:
            rhat, ess, _ = diagnose(some)
            columns += [mean_error(some), ess, rhat]
        parts.append(np.column_stack(columns))
    table = np.vstack(parts)
    return pd.DataFrame(table, columns=SUMMARY[: table.shape[1]]).reindex(columns=SUMMARY)


def error_over_tables(values: Floats) -> Floats:
    """Of each column's mean, where successive tables may be correlated as in an autoregression."""
    scaled, _, spread = centre_and_spread(values)
    count = len(values)
    # The sample's correlation is too low by about 1/count.
    correlation = (np.sum(scaled[1:] * scaled[:-1], axis=0) + 1) / (count - 1)
    correlation = correlation.clip(0, _MOST_CORRELATION)
    return np.asarray(spread * np.sqrt((1 + correlation) / (1 - correlation) / count))

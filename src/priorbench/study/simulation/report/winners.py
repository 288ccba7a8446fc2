"""The best method of each condition and measure, and those that tie with it."""

from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.ranking import as_losses, has_direction, is_behind, is_wild, may_be_ranked
from priorbench.assess.summaries import ROUNDING
from priorbench.report.numbers import BEST, TIED
from priorbench.report.tables import Tables
from priorbench.study.simulation.report.worst_cases import standings_by_condition


def winners(tables: Tables) -> dict[tuple[str, str, str], str]:
    """BEST or TIED, by measure, condition and method. An oracle is neither.

    For the measure that losses are of, these are the standings of the losses themselves.
    """
    fits, measures = tables["fits"], tables["measures"]
    fits = fits[~fits["method"].isin(tables["methods"].query("oracle")["method"])]
    directed = measures[measures["better"].map(has_direction)]
    standings = standings_by_condition(tables)
    of_losses = set(zip(standings["measure"], standings["condition"], strict=True))
    found = {
        (row.measure, row.condition, row.method): BEST if row.best else TIED
        for row in standings[standings["leading"]].itertuples()
    }
    for condition, cell in fits.groupby("condition", sort=False):
        rows, replicates = pd.factorize(cell["replicate"])
        columns, methods = pd.factorize(cell["method"])
        ran = np.zeros((len(replicates), len(methods)), bool)
        ran[rows, columns] = True
        for measure, better in zip(directed["measure"], directed["better"], strict=True):
            if (measure, condition) in of_losses:
                continue
            values = np.full(ran.shape, np.nan)
            values[rows, columns] = cell[measure].to_numpy(float)
            for column, mark in _marks(values, better, ran).items():
                found[measure, condition, methods[column]] = mark
    return found


def _marks(values: Any, better: str, ran: Any) -> dict[int, str]:
    """By column, from a row for each replicate. Methods meet only on replicates that both have."""
    losses = as_losses(values, better)
    usable = np.isfinite(losses)
    losses = np.where(usable, losses, np.nan)
    # A method that lacks a result which another has may have been spared the hardest data.
    spared = (ran & ~usable & usable.any(axis=1, keepdims=True)).any(axis=0)
    counts = usable.sum(axis=0)
    ranked = np.flatnonzero(may_be_ranked(counts, spared, np.False_))
    if len(ranked) < 2:
        return {}
    losses, counts = losses[:, ranked], counts[ranked]
    fullest = np.lexsort((np.nanmean(losses, axis=0), -counts))[0]
    best = np.argmin(np.nanmean(losses - losses[:, [fullest]], axis=0))
    gaps = losses - losses[:, [best]]
    errors = np.nanstd(gaps, axis=0, ddof=1) / np.sqrt(np.isfinite(gaps).sum(axis=0))
    rounding = ROUNDING * np.nanmean(np.abs(losses[:, best]))
    gap = np.nanmean(gaps, axis=0) - rounding
    tied = ~is_behind(gap, errors) & ~is_wild(gap, values[:, ranked])
    return dict.fromkeys(ranked[tied].tolist(), TIED) | {int(ranked[best]): BEST}

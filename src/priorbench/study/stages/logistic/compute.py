"""Simulated logistic regressions on independent standard normal predictors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.summaries import Median, compare, pairs_of, summarise
from priorbench.core.fitted import Fitted
from priorbench.study.simulation.fitting.replicate import Outcome, fit_replicate
from priorbench.study.stages.logistic.designs import DESIGNS, LABELS, WEAK, fit_spec


def analyse(replicates: int, seed: int) -> dict[str, pd.DataFrame]:
    return {
        "logistic_tails": _tails(replicates, seed),
        "logistic_stability": _stability(replicates, seed).drop(columns="design"),
    }


def _tails(replicates: int, seed: int) -> pd.DataFrame:
    rows, priors = [], ("normal", "t", "cauchy")
    for design in DESIGNS:
        for prior in priors:
            for replicate in range(1, replicates + 1):
                outcome = fit_replicate(fit_spec(design, prior, prior, seed), replicate)
                loss = -outcome.row.get("log_score", math.nan)
                rows.append(_row(design, prior, replicate, loss, [outcome]))
    return _against_first(pd.DataFrame(rows), priors, seed)


def _stability(replicates: int, seed: int) -> pd.DataFrame:
    rows, priors = [], ("regularized_horseshoe", "horseshoe")
    for prior in priors:
        # A method's name seeds its chains, so two names give two runs on the same data.
        specs = [fit_spec(WEAK, f"{prior}, run {run}", prior, seed) for run in (1, 2)]
        for replicate in range(1, replicates + 1):
            runs = [fit_replicate(spec, replicate) for spec in specs]
            rows.append(_row(WEAK, prior, replicate, _gap(runs[0].fit, runs[1].fit), runs))
    return _against_first(pd.DataFrame(rows), priors, seed)


def _gap(first: Fitted | None, second: Fitted | None) -> float:
    """The distance between two runs' posterior means of the slopes, over the size of their mean."""
    if not (first and second):
        return math.nan
    one, other = first.coefficients[1:], second.coefficients[1:]
    return float(2 * np.linalg.norm(one - other) / np.linalg.norm(one + other))


def _row(
    design: str, prior: str, replicate: int, value: float, outcomes: Sequence[Outcome]
) -> dict[str, Any]:
    fits = [outcome.fit for outcome in outcomes if outcome.fit]
    return {
        "condition": design,
        "method": prior,
        "replicate": replicate,
        "value": value,
        "fits": len(outcomes),
        "failed": len(outcomes) - len(fits),
        "unconverged": sum(not fit.converged for fit in fits),
        "separated": sum("separation" in dict(fit.cautions) for fit in fits),
    }


def _against_first(fits: pd.DataFrame, priors: Sequence[str], seed: int) -> pd.DataFrame:
    """Each prior's median, and its median ratio to the first prior's value on the same data."""
    cell, median = ["condition", "method"], Median(seed, "logistic")
    pairs = pairs_of(fits, [(prior, priors[0]) for prior in priors])
    ratios = compare(fits, pairs, ["value"], median, "ratio")
    counts = fits.groupby(cell)[["fits", "failed", "unconverged", "separated"]].sum()
    table = summarise(fits, ["value"], median)[[*cell, "median", "se"]]
    table = table.merge(
        ratios[[*cell, "ratio", "se", "lower", "upper"]], on=cell, suffixes=("", "_")
    )
    table = table.join(counts, on=cell).assign(method=table["method"].map(LABELS))
    names = {"se_": "ratio_se", "lower": "ratio_lower", "upper": "ratio_upper"}
    return table.rename(columns=names | {"condition": "design", "method": "label"})

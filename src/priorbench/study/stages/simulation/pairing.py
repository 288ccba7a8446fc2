"""Two methods on the same data sets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from priorbench.assess import means
from priorbench.assess.bootstrap import bootstrap_median
from priorbench.assess.pooled import failures_by_method

Pair = tuple[str, str]  # a method, and the reference it is compared with
_ENDS = ("", "_se", "_lower", "_upper")


def compare_pairs(
    fits: pd.DataFrame, pairs: Iterable[Pair], seed: int, measure: str = "pmse"
) -> pd.DataFrame:
    """Median differences and ratios, in every condition where both of a pair have the measure."""
    rows, pairs = [], list(pairs)
    for condition, cell in fits.groupby("condition", sort=False):
        values = cell.pivot(index="replicate", columns="method", values=measure)
        for pair in pairs:
            if set(pair) <= set(values.dropna(axis=1, how="all")):
                own, other = values[list(pair)].dropna().to_numpy().T
                own = np.where(means.difference(own, other) == 0, other, own)
                difference = bootstrap_median(own - other, seed, "paired", condition, pair[0])
                ratio = bootstrap_median(own / other, seed, "paired", condition, pair[0])
                rows.append((condition, *pair, len(own), *difference, *ratio))
    estimates = [f"{name}{end}" for name in ("difference", "ratio") for end in _ENDS]
    return pd.DataFrame(rows, columns=["condition", "method", "reference", "pairs", *estimates])


def with_full_bayes(methods: pd.DataFrame, kind: str) -> list[Pair]:
    """Each method of this kind, with the first full-Bayes method that has the same prior."""
    full = methods[methods["kind"] == "full"].drop_duplicates("prior")
    both = methods[methods["kind"] == kind].merge(full, on="prior")
    return list(zip(both["method_x"], both["method_y"], strict=True))


def against_the_best(fits: pd.DataFrame, methods: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each full-Bayes prior against the one with the least mean log PMSE in its condition."""
    names = list(methods.loc[methods["kind"] == "full", "method"])
    parts = [compare_pairs(fits, [], seed)]
    for _, cell in fits[fits["method"].isin(names)].groupby("condition", sort=False):
        logs = np.log(cell.pivot(index="replicate", columns="method", values="pmse").astype(float))
        scores = logs.sub(logs.mean(axis=1), axis=0).mean().dropna()
        if scores.empty:
            continue
        # One that failed may have been spared the hardest data sets.
        best = scores.index[np.lexsort((scores, failures_by_method(cell)[scores.index]))[0]]
        parts.append(compare_pairs(cell, [(name, best) for name in names], seed))
    return pd.concat(parts[1:] or parts)

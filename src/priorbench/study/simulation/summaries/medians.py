"""The tables of medians, and of their paired ratios."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from priorbench.assess.pooled import best_of
from priorbench.assess.summaries import CELL, Median, compare, pairs_of, summarise


def medians_of(fits: pd.DataFrame, measure: str, seed: int) -> pd.DataFrame:
    """A view of the general summary, in the conditions that have the measure."""
    measured = fits[fits[measure].notna().groupby(fits["condition"]).transform("any")]
    table = summarise(measured, [measure], Median(seed, "coefficients"))
    return table[[*CELL, "replicates", "median", "se", "lower", "upper"]]


def median_pmse(fits: pd.DataFrame, convergence: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A view of the general summary, beside the counts of fits that went wrong."""
    table = summarise(fits, ["pmse"], Median(seed, "pmse"))
    table = table[[*CELL, "median", "se", "lower", "upper", "replicates", "usable"]]
    counts = convergence[[*CELL, "unconverged", "failed"]]
    return table.rename(columns={"median": "median_pmse"}).merge(counts)


def paired_medians(
    fits: pd.DataFrame, pairs: pd.DataFrame, seed: int, measure: str = "pmse"
) -> pd.DataFrame:
    """Differences and ratios side by side, wherever both of a pair have the measure."""
    keys = [*CELL, "reference"]
    parts: list[pd.DataFrame] = []
    for contrast in ("difference", "ratio"):
        found = compare(fits, pairs, [measure], Median(seed, "paired"), contrast).set_index(keys)
        ends = found[["se", "lower", "upper"]].add_prefix(f"{contrast}_")
        parts += [found[[contrast]], ends] if parts else [found[["pairs", contrast]], ends]
    return pd.concat(parts, axis=1).query("pairs > 0").reset_index()


def paired_among(
    fits: pd.DataFrame, pairs: Iterable[tuple[str, str]], seed: int, measure: str = "pmse"
) -> pd.DataFrame:
    """For the same pairs of methods in every condition."""
    return paired_medians(fits, pairs_of(fits, pairs), seed, measure)


def within_paper(methods: pd.DataFrame) -> pd.DataFrame:
    """Without those marked `beyond`."""
    return methods[~methods["beyond"].astype(bool)]


def with_full_bayes(methods: pd.DataFrame, kind: str) -> list[tuple[str, str]]:
    """Each method of this kind, with the first full-Bayes method that has the same prior."""
    full = methods[methods["kind"] == "full"].drop_duplicates("prior")
    both = methods[methods["kind"] == kind].merge(full, on="prior")
    return list(zip(both["method_x"], both["method_y"], strict=True))


def priors_against_the_best(fits: pd.DataFrame, methods: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each full-Bayes prior against the one with the least mean log PMSE in its condition. A prior
    beyond the paper is compared with that one too, and never takes its place."""
    full, pairs = methods[methods["kind"] == "full"], []
    names, rivals = list(full["method"]), within_paper(full)["method"]
    for condition, cell in fits[fits["method"].isin(rivals)].groupby("condition", sort=False):
        logs = np.log(cell.pivot(index="replicate", columns="method", values="pmse").astype(float))
        losses = logs.sub(logs.mean(axis=1), axis=0).mean().dropna()
        if len(losses):
            best = best_of(losses, cell)
            pairs += [(condition, name, best) for name in names]
    return paired_medians(fits, pd.DataFrame(pairs, columns=[*CELL, "reference"], dtype=str), seed)


def empirical_against_full(fits: pd.DataFrame, methods: pd.DataFrame, seed: int) -> pd.DataFrame:
    """How often a bound was reached and, where full Bayes ran too, the comparison with it."""
    own = fits[fits["method"].isin(methods.loc[methods["kind"] == "empirical", "method"])]
    counts = own.groupby(CELL, sort=False)["at_bound"].agg(
        fits="size", at_bound=lambda reached: reached.eq(True).sum()
    )
    ratios = paired_among(fits, with_full_bayes(methods, "empirical"), seed)
    return counts.reset_index().merge(ratios, how="left", on=CELL)

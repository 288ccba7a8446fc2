"""Beyond prediction: the simulation's tables on intervals and selection."""

import numpy as np
import pandas as pd

from priorbench.assess.selection import RULES, selection_rates

_FIXED_LEVEL = 0.5
_CELL = ["condition", "method"]
_RATES = [f"{name}{end}" for name in ("correct", "false", "mcc") for end in ("", "_se")]


def intervals(fits: pd.DataFrame) -> pd.DataFrame:
    table = fits.dropna(subset="width").groupby(_CELL, sort=False)
    return table.agg(
        replicates=("width", "size"),
        coverage=("coverage", "mean"),
        coverage_se=("coverage", "sem"),
        width=("width", "mean"),
        width_se=("width", "sem"),
    ).reset_index()


def selection_levels(fits: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """Mean rates under every rule and level. Without true zeros or signals, some are NaN."""
    sizes, rows = conditions.set_index("condition"), []
    for (condition, method), cell in fits.dropna(subset="kept_zeros").groupby(_CELL, sort=False):
        signals, p = sizes.loc[condition, ["signals", "p"]]
        hits, false = (np.stack(cell[name]).T for name in ("kept_signals", "kept_zeros"))
        rules = RULES if len(hits) > 1 else [("nonzero", np.nan)]
        for rule, *counts in zip(rules, hits.astype(float), false.astype(float), strict=True):
            rates = selection_rates(counts[0], counts[1], signals, p - signals)
            summary = [part for rate in map(pd.Series, rates) for part in (rate.mean(), rate.sem())]
            rows.append((condition, method, *rule, *summary, len(cell)))
    return pd.DataFrame(rows, columns=[*_CELL, "rule", "level", *_RATES, "replicates"])


def selection(levels: pd.DataFrame) -> pd.DataFrame:
    """The fixed level, and the best: the one whose rates lie nearest to perfect selection."""
    distance = np.hypot(1 - levels["correct"], levels["false"]).where(levels["level"].notna())
    ranked = levels.assign(distance=distance).dropna(subset="distance")
    best = ranked.groupby([*_CELL, "rule"], sort=False)["distance"].idxmin()
    fixed = levels[levels["level"].fillna(_FIXED_LEVEL) == _FIXED_LEVEL]
    both = [levels.loc[best].assign(choice="best"), fixed.assign(choice="fixed")]
    return pd.concat(both).sort_index(kind="stable")

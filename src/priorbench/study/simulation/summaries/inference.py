"""Beyond prediction: the simulation's tables on intervals and selection."""

import numpy as np
import pandas as pd

from priorbench.assess.selection import RULES, selection_rates
from priorbench.assess.summaries import CELL, Mean, summarise

_FIXED_LEVEL = 0.5
_RATES = [f"{name}{end}" for name in ("correct", "false", "mcc") for end in ("", "_se")]


def intervals(fits: pd.DataFrame) -> pd.DataFrame:
    """Where the truth is known."""
    measured = fits.dropna(subset="coverage")
    coverage, width = (summarise(measured, [name], Mean()) for name in ("coverage", "width"))
    return coverage[[*CELL, "replicates"]].assign(
        coverage=coverage["mean"],
        coverage_se=coverage["se"],
        width=width["mean"],
        width_se=width["se"],
    )


def selection_levels(fits: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """Mean rates under every rule and level. Without true zeros or signals, some are NaN."""
    sizes, rows = dict(zip(conditions["condition"], conditions["p"], strict=True)), []
    for (condition, method), cell in fits.dropna(subset="kept_zeros").groupby(CELL, sort=False):
        hits, false = (
            np.stack(cell[name]).astype(float) for name in ("kept_signals", "kept_zeros")
        )
        signals = cell[["true_signals"]].to_numpy(float)
        # Rate x replicate x rule.
        rates = np.ma.masked_invalid(
            selection_rates(hits, false, signals, sizes[condition] - signals)
        )
        means = rates.mean(axis=1).filled(np.nan)
        errors = (rates.std(axis=1, ddof=1) / np.ma.sqrt(rates.count(axis=1))).filled(np.nan)
        for place, rule in enumerate(RULES if hits.shape[1] > 1 else [("nonzero", np.nan)]):
            summary = np.column_stack([means[:, place], errors[:, place]]).ravel()
            rows.append((condition, method, *rule, *summary, len(cell)))
    return pd.DataFrame(rows, columns=[*CELL, "rule", "level", *_RATES, "replicates"])


def selection(levels: pd.DataFrame) -> pd.DataFrame:
    """The fixed level, and the best: the first of those nearest to perfect selection."""
    distance = np.hypot(1 - levels["correct"], levels["false"]).where(levels["level"].notna())
    least = distance.groupby([levels[key] for key in (*CELL, "rule")]).transform("min")
    # Rates are ratios of small counts, so exact ties are common, and rounding must not break them.
    best = levels[distance <= least + 1e-8].drop_duplicates([*CELL, "rule"]).index
    fixed = levels[levels["level"].fillna(_FIXED_LEVEL) == _FIXED_LEVEL]
    both = [levels.loc[best].assign(choice="best"), fixed.assign(choice="fixed")]
    return pd.concat(both).sort_index(kind="stable")

"""The rules by which a posterior selects predictors. Draws are slope x pooled draw."""

from typing import Any

import numpy as np

from priorbench.core.arrays import Flags, Floats

LEVELS = np.arange(1, 10) / 10
RULES = [(rule, level) for rule in ("interval", "neighbourhood") for level in LEVELS.tolist()]


def chance_near_zero(draws: Floats, radii: Floats) -> Floats:
    """The scaled neighbourhood rule keeps a slope if this is small, for a radius of its own sd."""
    return np.asarray((np.abs(draws) <= radii[:, None]).mean(axis=1))


def kept_predictors(draws: Floats) -> Flags:
    """One row for each of RULES."""
    tail = np.minimum((draws <= 0).mean(axis=1), (draws >= 0).mean(axis=1))
    near_zero = chance_near_zero(draws, draws.std(axis=1, ddof=1))
    return np.vstack([tail < (1 - LEVELS[:, None]) / 2, near_zero <= LEVELS[:, None]])


def selection_rates(hits: Floats, false: Floats, signals: Any, zeros: Any) -> list[Floats]:
    """Correct inclusion, false inclusion and the Matthews correlation, from the counts of selected
    and of all true signals and zeros. A rate is NaN where the truth has nothing to count."""
    signals, zeros = (np.where(count > 0, count, np.nan) for count in (signals, zeros))
    kept = hits + false
    scale = np.sqrt(kept * (signals + zeros - kept) * signals * zeros)
    # Keeping all or nothing has no correlation with the truth.
    matthews = (hits * zeros - false * signals) / np.where(scale > 0, scale, np.inf)
    return [hits / signals, false / zeros, matthews]

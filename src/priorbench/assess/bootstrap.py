"""The uncertainty of a median over replicates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priorbench.core.arrays import Floats
from priorbench.core.seeds import named_rng

RESAMPLES = 2000
# With fewer, even the range of the values holds the true median less than 95% of the time.
FEWEST_FOR_INTERVAL = 6
_VALUES_AT_ONCE = 2_000_000


class Median(NamedTuple):
    median: float
    se: float
    lower: float  # the 95% percentile interval
    upper: float


def bootstrap_median(values: Floats, *names: object) -> Median:
    """`names` seed the resampling, so one row of a table does not depend on the others."""
    if len(values) < 2:
        return Median(values[0] if len(values) else np.nan, np.nan, np.nan, np.nan)
    rng, step = named_rng("bootstrap", *names), max(_VALUES_AT_ONCE // len(values), 1)
    sizes = [min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step)]
    medians = np.concatenate(
        [np.median(rng.choice(values, (size, len(values))), axis=1) for size in sizes]
    )
    enough = len(values) >= FEWEST_FOR_INTERVAL
    lower, upper = np.quantile(medians, [0.025, 0.975]) if enough else (np.nan, np.nan)
    return Median(float(np.median(values)), float(medians.std(ddof=1)), lower, upper)


def half_width(errors: pd.Series, replicates: pd.Series) -> pd.Series:
    """Of the 95% interval of a mean with this standard error, where there can be one."""
    quantiles = stdtrit(replicates.astype(float) - 1, 0.975)
    return (errors * quantiles).where(replicates >= FEWEST_FOR_INTERVAL)

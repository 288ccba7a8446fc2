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


class Median(NamedTuple):
    median: float
    se: float
    lower: float  # the 95% percentile interval
    upper: float


def bootstrap_median(values: Floats, *names: object) -> Median:
    """`names` seed the resampling, so one row of a table does not depend on the others."""
    if len(values) < 2:
        return Median(values[0] if len(values) else np.nan, np.nan, np.nan, np.nan)
    medians = _resampled_medians(np.sort(values), named_rng("bootstrap", *names))
    enough = len(values) >= FEWEST_FOR_INTERVAL
    lower, upper = np.quantile(medians, [0.025, 0.975]) if enough else (np.nan, np.nan)
    return Median(float(np.median(values)), float(medians.std(ddof=1)), lower, upper)


def _resampled_medians(ordered: Floats, rng: np.random.Generator) -> Floats:
    """A resample takes the values at n uniform positions, and its median needs only the middle one
    or two. The k-th least of n uniforms is Beta(k, n + 1 - k), so those are drawn directly."""
    n = len(ordered)
    k = (n + 1) // 2
    below = rng.beta(k, n + 1 - k, RESAMPLES)
    # The next is the least of the n - k uniforms above it.
    above = below if n % 2 else below + (1 - below) * rng.beta(1, n - k, RESAMPLES)
    places = np.minimum((n * np.array([below, above])).astype(int), n - 1)
    return np.asarray(ordered[places].mean(axis=0))


def half_width(errors: pd.Series, replicates: pd.Series) -> pd.Series:
    """Of the 95% interval of a mean with this standard error, where there can be one."""
    quantiles = stdtrit(replicates.astype(float) - 1, 0.975)
    return (errors * quantiles).where(replicates >= FEWEST_FOR_INTERVAL)

"""How long the fits took. A study has these tables only if it asks, as no rerun repeats them."""

from pathlib import Path

import pandas as pd

from priorbench.study.results import read_timings
from priorbench.study.simulation.summaries.medians import paired_among, with_full_bayes


def time_tables(
    fits: pd.DataFrame, methods: pd.DataFrame, resampled: int, seed: int
) -> dict[str, pd.DataFrame]:
    """The first `resampled` replicates of a penalised method also paid for a bootstrap, and count
    only towards its total."""
    timed = read_timings(Path(), fits)
    penalised = timed["method"].isin(methods.loc[methods["kind"] == "penalised", "method"])
    timed["bare"] = timed["seconds"].mask(penalised & (timed["replicate"] <= resampled))
    cells = timed.groupby(["condition", "method"], sort=False)
    timings = cells.agg(
        fits=("seconds", "size"),
        median_seconds=("bare", "median"),
        total_seconds=("seconds", "sum"),
    )
    return {
        "timings": timings.reset_index().round(5),
        "speed": paired_among(timed, with_full_bayes(methods, "penalised"), seed, "bare"),
    }

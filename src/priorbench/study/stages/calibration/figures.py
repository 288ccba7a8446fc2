"""Rank histograms of simulation-based calibration."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import bdtr

from priorbench.report.style import FAINT, colour_of, panels, plain
from priorbench.study.stage import Plot
from priorbench.study.stages.calibration.tables import CALIBRATED


def _central_counts(trials: int, chance: float) -> list[int]:
    """The central 99% interval of a binomial count."""
    cumulative = bdtr(np.arange(trials + 1), trials, chance)
    return [int(count) for count in np.searchsorted(cumulative, [0.005, 0.995])]


def calibration(calibration_ranks: pd.DataFrame) -> Figure:
    cells = calibration_ranks.groupby(["prior", "family", "shape", "quantity"], sort=False)
    across = len(calibration_ranks[["shape", "quantity"]].drop_duplicates())
    figure, grid = panels(len(cells), across, 0.72, sharex=True, sharey=True)
    outside = 0
    for index, (axes, (place, rows)) in enumerate(zip(grid, cells, strict=True)):
        prior, family, shape, quantity = place
        band = _central_counts(int(rows["frequency"].sum()), 1 / len(rows))
        outside += (~rows["frequency"].between(band[0], band[1])).sum()
        axes.axhspan(*band, color=FAINT, zorder=0)
        axes.bar(rows["bin"], rows["frequency"], color=colour_of(prior), width=0.75)
        axes.set(xticks=[], yticks=[])
        axes.spines["left"].set_visible(False)
        if index < across:
            axes.set_title(f"{CALIBRATED[quantity]}, {shape}", loc="center")
        if index % across == 0:
            label = plain(rows["label"].iloc[0])
            if family != "normal":
                label += f"\n{family.replace('_', ' ')}"
            axes.set_ylabel(label, rotation=0, ha="right", va="center")
    figure.supxlabel("Rank of the true value among the posterior draws", fontsize=9)
    figure.set_label(
        f"Of {len(calibration_ranks):,} bars, {outside:,} lie outside the band that holds 99% of "
        "a right sampler's."
    )
    return figure


FIGURES = {
    "calibration": Plot(
        "Rank histograms from simulation-based calibration. A right sampler gives flat ones: "
        "each bar lies in the grey band with probability 0.99.",
        calibration,
    ),
}

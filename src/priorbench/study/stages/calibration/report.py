"""What the report shows of the calibration."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import bdtr

from priorbench.report.numbers import MISSING, fixed
from priorbench.report.style import FAINT, colour_of, panels, plain
from priorbench.report.tables import FitCount, Tables
from priorbench.study.stage import Plot, Table

_ALWAYS = {"sigma": "Dispersion", "slope": "Slope", "fit": "Fit"}
CALIBRATED = _ALWAYS | {
    "cluster_sd": "Clusters' sd",
    "slope_sd": "Slopes' sd",
    "correlation": "Correlation",
}


def _calibration(tables: Tables) -> pd.DataFrame:
    rows, tested = [], set(tables["calibration"]["quantity"])
    headings = [word for name, word in CALIBRATED.items() if name in {*_ALWAYS, *tested}]
    for _, cell in tables["calibration"].groupby(["prior", "family", "shape"], sort=False):
        first = cell.iloc[0]
        rows.append(
            {"Prior": first["label"], "Family": first["family"].replace("_", " ")}
            | {"Shape": first["shape"]}
            | dict.fromkeys(headings, MISSING)
            | {CALIBRATED[row.quantity]: fixed(row.p_value, 3) for row in cell.itertuples()}
            | {"Unconverged": first["unconverged"], "Refused": first["failed"]}
            | {"Verdict": "pass" if cell["passed"].all() else "fail"}
        )
    return pd.DataFrame(rows)


TABLES = {
    "calibration": Table(
        "p-values of the tests of uniform ranks. A fit is refused when the prior has drawn data "
        "that are free of noise to rounding error, or when own code fails.",
        _calibration,
    ),
    "calibration_ranks": Table("The rank histograms of simulation-based calibration."),
}


def count_fits(tables: Tables) -> list[FitCount]:
    # Each quantity that is tested repeats the counts of its case.
    cases = tables["calibration"].drop_duplicates(["prior", "family", "shape"])
    cases = cases.rename(columns={"replicates": "fits"})
    return [FitCount.of("the calibration of the samplers", "calibration", cases)]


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

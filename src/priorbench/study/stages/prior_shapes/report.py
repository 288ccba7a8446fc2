"""What the report shows of the priors' shapes."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.style import colour_of, panels, plain
from priorbench.study.stage import Plot, Table

TABLES = {
    "prior_shapes": Table("Each prior's density and shrinkage profile, with Monte Carlo errors."),
}


_ACROSS = 3


def prior_shapes(prior_shapes: pd.DataFrame) -> Figure:
    figure, grid = panels(2 * _ACROSS, _ACROSS, 2.5, sharex="row", sharey="row")
    for column, priors in enumerate(np.array_split(list(prior_shapes["prior"].unique()), _ACROSS)):
        top, bottom = grid[column], grid[_ACROSS + column]
        for prior, rows in prior_shapes[prior_shapes["prior"].isin(priors)].groupby(
            "prior", sort=False
        ):
            density, shrinkage = (
                rows.loc[rows["curve"] == curve, ["x", "y", "se"]].to_numpy()
                for curve in ("density", "shrinkage")
            )
            mirrored = np.vstack([density[::-1] * [-1, 1, 1], density])
            for axes, (x, y, se) in ((top, mirrored.T), (bottom, shrinkage.T)):
                axes.plot(x, y, color=colour_of(prior), label=plain(rows["label"].iloc[0]))
                axes.fill_between(
                    x, y - 2 * se, y + 2 * se, color=colour_of(prior), alpha=0.25, lw=0
                )
        top.set(yscale="log", ylim=(1e-3, 5), xlabel="β")
        bottom.set(ylim=(0, 1), xlabel="Observation z")
        if len(priors):
            top.legend(loc="lower left", bbox_to_anchor=(0, 1), fontsize=8)
    grid[0].set_ylabel("Prior density")
    grid[_ACROSS].set_ylabel("Share of z shrunk away")
    return figure


FIGURES = {
    "prior_shapes": Plot(
        "The priors with σ and every global parameter at 1. Above: the density of one slope, "
        "averaged over bins of width 0.1, which flattens the spikes at zero. Below: the share "
        "of an observation z ~ N(β, 1) that the posterior mean removes. The group lasso's slope "
        "is one of a group of five; a prior of the study's own is drawn whole, for five slopes. "
        "Bands are two Monte Carlo errors.",
        prior_shapes,
    ),
}

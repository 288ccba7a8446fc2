"""The probability of the true model."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.assess.bootstrap import half_width
from priorbench.report.g_priors import G_PRIORS, TRUTHS, line_of
from priorbench.report.style import panels
from priorbench.study.stage import Plot


def consistency(consistency: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 2, 3.3, sharey=True)
    for axes, (truth, title) in zip(grid, TRUTHS.items(), strict=True):
        for prior, rows in consistency[consistency["truth"] == truth].groupby("prior", sort=False):
            style = {**line_of(prior), "zorder": 3 if prior == "robust" else 2, "linewidth": 1.2}
            half = half_width(rows["se"], rows["replicates"])
            axes.errorbar(rows["n"], rows["mean"], half, label=G_PRIORS[prior], **style)
        axes.set(xscale="log", xlabel="Sample size n", ylim=(0, 1.03), title=title)
        axes.grid(axis="y")
    grid[0].set_ylabel("Mean P(true model | y)")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=7)
    return figure


FIGURES = {
    "consistency": Plot(
        "Posterior probability of the true model against the sample size: means over "
        "replicates, with 95% Monte Carlo intervals.",
        consistency,
    ),
}

"""The probability of the true model."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from priorbench.assess.bootstrap import half_width
from priorbench.report.g_priors import G_PRIORS, REGRESSIONS, TRUTHS, line_of
from priorbench.report.style import panels
from priorbench.study.stage import Plot

_FAMILY_LINES = {"binomial": ("-", "o"), "poisson": ("--", "s")}


def consistency(consistency: pd.DataFrame) -> Figure:
    styles = {
        prior: line_of(prior) | {"zorder": 3 if prior == "robust" else 2, "label": G_PRIORS[prior]}
        for prior in consistency["prior"].unique()
    }
    return _against_size(consistency, "prior", styles)


def consistency_glm(consistency_glm: pd.DataFrame) -> Figure:
    styles = {
        family: line_of("robust")
        | {"linestyle": line, "marker": marker, "label": REGRESSIONS[family]}
        for family, (line, marker) in _FAMILY_LINES.items()
    }
    return _against_size(consistency_glm, "family", styles)


def _against_size(table: pd.DataFrame, column: str, styles: dict[str, dict[str, Any]]) -> Figure:
    figure, grid = panels(2, 2, 3.3, sharey=True)
    for axes, (truth, title) in zip(grid, TRUTHS.items(), strict=True):
        for name, style in styles.items():
            rows = table[(table["truth"] == truth) & (table[column] == name)]
            half = half_width(rows["se"], rows["replicates"])
            axes.errorbar(rows["n"], rows["mean"], half, linewidth=1.2, **style)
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
    "consistency_glm": Plot(
        "The robust prior in a logistic and a Poisson regression: the posterior probability of "
        "the true model, as means over replicates with 95% Monte Carlo intervals.",
        consistency_glm,
    ),
}

"""Cross-validated priors."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.plots.names import NARROW, axis_labels, height_of
from priorbench.report.style import GREY, INK, house_style, panels


def comparison_figure(table: pd.Series, margins: pd.Series, what: str) -> Figure:
    labels = axis_labels(table.index)
    with house_style():
        figure, (axes,) = panels(1, 1, 1.2 + height_of(labels), width=NARROW)
        for height, (name, gap) in enumerate(table.items()):
            axes.errorbar(gap, height, xerr=margins[name], fmt="o", color=INK, markersize=4)
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_yticks(range(len(table)), labels)
        axes.locator_params(axis="x", nbins=5)
        axes.set_ylim(len(table) - 0.4, -0.6)
        axes.set_xlabel(f"Cross-validated\n{what} the best")
        axes.set_title("A bar that reaches the line\ncannot be told from the best")
    return figure

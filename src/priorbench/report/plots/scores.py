"""Held-out scores: of the methods of a comparison, and of the sizes of a projection."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.plots.names import NARROW, axis_labels, height_of
from priorbench.report.style import FAINT, GREY, INK, house_style, panels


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
        axes.set_xlabel(f"Cross-validated\n{what}, less the best one's")
        axes.set_title("A bar that reaches the line\ncannot be told from the best")
    return figure


def projection_figure(table: pd.DataFrame, suggested: int) -> Figure:
    names = axis_labels(table["term"])
    labels = [f"{size}. {name}" for size, name in zip(table.index, names, strict=True)]
    with house_style():
        figure, (axes,) = panels(1, 1, 1.2 + height_of(labels), width=NARROW)
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--", label="The full fit")
        axes.errorbar(
            table["difference"],
            table.index,
            xerr=table["difference_se"],
            fmt="o-",
            color=INK,
            markersize=4,
            linewidth=1,
        )
        axes.axhspan(
            suggested - 0.4, suggested + 0.4, color=FAINT, label="Suggested size", zorder=0
        )
        axes.set_yticks(table.index, labels)
        axes.set_ylim(table.index[-1] + 0.6, table.index[0] - 0.6)
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel("Held-out log score less\nthe full fit's, ± 1 SE")
        figure.legend(loc="outside upper center", ncols=2)
    return figure

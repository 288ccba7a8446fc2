"""Performance against a model's size."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.plots.names import NARROW, axis_labels, height_of
from priorbench.report.style import FAINT, GREY, INK, house_style, panels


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

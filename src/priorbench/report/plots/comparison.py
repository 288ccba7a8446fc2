"""Cross-validated priors."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.style import GREY, colour_of, house_style, panels, plain


def comparison_figure(table: pd.Series, margins: pd.Series, what: str) -> Figure:
    with house_style():
        figure, (axes,) = panels(1, 1, 1.0 + 0.28 * len(table), width=7)
        for height, (name, gap) in enumerate(table.items()):
            axes.errorbar(gap, height, xerr=margins[name], fmt="o", color=colour_of(name))
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_yticks(range(len(table)), [plain(name) for name in table.index])
        axes.set_ylim(len(table) - 0.4, -0.6)
        axes.set_xlabel(f"Cross-validated {what} the best")
        axes.set_title("A bar that reaches the line cannot be told from the best")
    return figure

"""Performance against a model's size."""

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.style import GREY, INK, PALETTE, house_style, panels, plain


def projection_figure(table: pd.DataFrame, suggested: int) -> Figure:
    with house_style():
        figure, (axes,) = panels(1, 1, 4.4, width=7.5)
        axes.axhline(0, color=GREY, linewidth=0.8, linestyle="--", label="The full fit")
        errors = table["difference_se"]
        axes.errorbar(
            table.index, table["difference"], errors, fmt="o-", color=INK, markersize=4, linewidth=1
        )
        axes.axvline(suggested, color=PALETTE[1], linewidth=1, label="Suggested size")
        labels = [f"{plain(term[:30])}   {size}" for size, term in table["term"].items()]
        axes.set_xticks(table.index, labels, rotation=60, ha="right", rotation_mode="anchor")
        axes.set_xlabel("The last term to enter, and the number of terms")
        axes.set_ylabel("Held-out log score less\nthe full fit's, ± 1 SE")
        axes.legend(loc="lower right")
    return figure

"""The curves of a fit, each with its band."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.labels import fitted
from priorbench.report.plots.names import NARROW, wrapped
from priorbench.report.style import GREY, INK, PALETTE, WIDTH, house_style, panels, plain


def curve_figure(shapes: Mapping[str, pd.DataFrame], scale: str) -> Figure:
    with house_style():
        width = min(WIDTH, NARROW + 2.4 * (len(shapes) - 1))
        figure, grid = panels(len(shapes), 3, 2.6, width, sharey=True)
        for axes, (column, shape) in zip(grid, shapes.items(), strict=True):
            axes.axhline(0, color=GREY, linewidth=0.8, linestyle="--")
            axes.fill_between(shape.index, shape["lower"], shape["upper"], color=PALETTE[3], lw=0)
            axes.plot(shape.index, shape["mean"], color=INK)
            axes.set_xlabel(wrapped(column))
            axes.locator_params(axis="x", nbins=5)
        figure.supylabel(plain(fitted(f"Change in {scale}", 36, lines=2)), fontsize=9)
    return figure

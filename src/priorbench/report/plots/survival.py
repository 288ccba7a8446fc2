"""Survival curves, each with its band."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.plots.names import NARROW, wrapped
from priorbench.report.style import PALETTE, house_style, panels

_STYLES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))


def survival_figure(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """A curve that has a column `observed` gets that as points."""
    with house_style():
        figure, (axes,) = panels(1, 1, 3.6, width=NARROW)
        lines = []
        for curve, colour, style in zip(curves.values(), PALETTE, _STYLES, strict=False):
            axes.fill_between(
                curve.index, curve["lower"], curve["upper"], color=colour, alpha=0.15, lw=0
            )
            lines += axes.plot(curve["mean"], color=colour, linestyle=style)
            if "observed" in curve:
                axes.plot(curve["observed"][2::2], "o", color=colour, markersize=3)
        axes.set(xlabel="Time", ylabel="Share without the event", ylim=(0, 1.02))
        axes.set_xlim(left=0)
        figure.legend(lines, map(wrapped, curves), loc="outside upper center", ncols=2)
    return figure

"""Predictions against what was observed. Rows are grouped, so that none is shown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from priorbench.core.arrays import Floats
from priorbench.report.plots.names import NARROW, wrapped
from priorbench.report.style import GREY, INK, PALETTE, house_style, panels

_MOST_BINS = 25


def calibration_figure(groups: Sequence[Sequence[float]], what: str) -> Figure:
    predicted, observed, lower, upper = np.array(groups, float).T
    with house_style():
        figure, (axes,) = panels(1, 1, 3.4, width=NARROW)
        axes.axline((predicted[0],) * 2, slope=1, color=GREY, linewidth=0.8, linestyle="--")
        axes.vlines(predicted, lower, upper, color=INK, linewidth=1)
        axes.plot(predicted, observed, "o", color=INK, markersize=4)
        axes.set(
            xlabel=f"Predicted {wrapped(what)}, out of sample", ylabel="Observed, with 95% interval"
        )
    return figure


def frequency_figure(
    y: Floats, replicas: Floats, weights: Floats, name: str, whole: bool
) -> Figure:
    """How often each range of the response occurs. The outer ranges are open."""
    step = max(-(-len(replicas[0]) // 20_000), 1)
    low, high = np.quantile(
        np.append(replicas[:10, ::step], np.tile(y[::step], 10)), [0.005, 0.995]
    )
    bins = int(np.clip(weights.sum() ** 0.5, 5, _MOST_BINS))
    edges = np.asarray(MaxNLocator(bins).tick_values(low, high))
    if whole:
        width = np.ceil((high + 1) / _MOST_BINS)
        edges = np.arange(0, high + 1 + width, width) - 0.5
    counts = np.array(
        [
            np.histogram(v.clip(edges[0], edges[-1]), edges, weights=weights)[0]
            for v in (y, *replicas)
        ]
    )
    return _against_replicas(edges, counts, wrapped(name), "Rows")


def event_figure(y: Floats, replicas: Floats, weights: Floats, chances: Floats) -> Figure:
    """The events in each range of the fitted chance."""
    edges = np.asarray(MaxNLocator(10).tick_values(chances.min(), chances.max() + 1e-9))
    counts = np.array(
        [np.histogram(chances, edges, weights=weights * v)[0] for v in (y, *replicas)]
    )
    return _against_replicas(edges, counts, "Fitted chance", "Events")


def _against_replicas(edges: Floats, counts: Floats, across: str, up: str) -> Figure:
    lower, upper = np.quantile(counts[1:], [0.05, 0.95], axis=0)
    middles, width = (edges[1:] + edges[:-1]) / 2, 0.85 * np.diff(edges)
    with house_style():
        figure, (axes,) = panels(1, 1, 3.4, width=NARROW)
        label = "90% of data sets drawn from the fit"
        axes.bar(middles, upper - lower, width, lower, color=PALETTE[3], label=label)
        axes.plot(middles, counts[0], "o", color=INK, markersize=4, label="Observed", clip_on=False)
        axes.set(xlabel=across, ylabel=up, ylim=(0, 1.05 * max(upper.max(), counts[0].max(), 1)))
        figure.legend(loc="outside upper center", ncols=2)
        # It fails if more points miss their bars than in 95% of the data sets drawn from the fit.
        outside, *drawn = np.sum((counts < lower) | (counts > upper), axis=1)
        if outside > np.quantile(drawn, 0.95):
            axes.set_title(f"The check fails: {outside} of {len(lower)} points miss")
            figure.set_label(f"Here {outside} of {len(lower)} do not, so the model fits badly.")
    return figure


def benefit_figure(curve: pd.DataFrame) -> Figure:
    """A decision curve, up to a little past the last threshold at which anyone is treated."""
    treated = curve.index[curve["model"] != 0]
    curve = curve[curve.index <= max(treated.max() + 0.05, 0.2)] if len(treated) else curve
    half, top = 1.96 * curve["model_se"], max(curve[["model", "treat_all"]].max().max(), 0.01)
    with house_style():
        figure, (axes,) = panels(1, 1, 3.4, width=NARROW)
        axes.fill_between(
            curve.index, curve["model"] - half, curve["model"] + half, color=PALETTE[3], lw=0
        )
        axes.plot(curve["model"], color=INK, label="By the model")
        axes.plot(curve["treat_all"], color=GREY, linestyle="--", label="Treat all")
        axes.axhline(0, color=GREY, linestyle=":", label="Treat none")
        axes.set(
            xlabel="Threshold of the chance", ylabel="Net benefit", ylim=(-0.25 * top, 1.25 * top)
        )
        figure.legend(loc="outside upper center", ncols=3)
    return figure

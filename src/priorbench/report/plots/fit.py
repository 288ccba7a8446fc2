"""Intervals, traces and residuals of a fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtri

from priorbench.core.arrays import Floats
from priorbench.report.plots.names import NARROW, axis_labels, height_of
from priorbench.report.style import GREY, INK, house_style, panels

_MOST_INTERVALS, _MOST_TRACES, _MOST_POINTS = 40, 8, 1000


def interval_figure(
    slopes: pd.DataFrame, spreads: Floats, switches: Floats, level: float, per_sd: bool
) -> Figure:
    """By default slopes are scaled by their column's sd, so that one axis serves all units. A
    column of two values has no step of one sd, and is scaled by its whole step, in `switches`."""
    scaled = slopes[["mean", "lower", "upper"]].mul(np.where(switches, switches, spreads), axis=0)
    largest = np.sort(np.argsort(-scaled["mean"].abs().to_numpy())[:_MOST_INTERVALS])
    shown = (scaled if per_sd else slopes).iloc[largest]
    labels = axis_labels(shown.index)
    with house_style():
        figure, (axes,) = panels(1, 1, 1.0 + height_of(labels), width=NARROW)
        rows = np.arange(len(shown))
        axes.hlines(rows, shown["lower"], shown["upper"], color=INK)
        axes.plot(shown["mean"], rows, "o", color=INK, markersize=4)
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_yticks(rows, labels)
        axes.locator_params(axis="x", nbins=5)
        axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
        label = f"Effect of one {'sd' if per_sd else 'unit'} of the predictor"
        if per_sd and switches[largest].any():
            label += ",\nor of the whole step if it has two values"
        if shown["lower"].notna().any():
            label += f":\nmean and {100 * level:g}% interval"
        axes.set_xlabel(label)
        if len(shown) < len(scaled):
            axes.set_title(f"The largest {len(shown)} of {len(scaled)}")
    return figure


def trace_figure(draws: Floats, names: Sequence[str], ess: Floats) -> Figure:
    """The last parameter, which is usually σ, and those that mix worst."""
    priority = np.append(np.nan_to_num(ess[:-1]), -1.0)
    shown = np.sort(np.argsort(priority, kind="stable")[:_MOST_TRACES])
    step = -(-draws.shape[2] // _MOST_POINTS)
    titles = axis_labels(names[index] for index in shown)
    with house_style():
        figure, grid = panels(len(shown), 2, 1.2 + height_of(titles) / len(titles))
        for axes, index, title in zip(grid, shown, titles, strict=True):
            for chain in draws[index]:
                axes.plot(range(0, len(chain), step), chain[::step], linewidth=0.5, alpha=0.75)
            axes.set_title(title)
        figure.supxlabel("Draw, with one colour for each chain", fontsize=9)
    return figure


def draw_residuals(grid: Sequence[Any], residuals: pd.DataFrame, kinds: Mapping[str, str]) -> None:
    """One panel for each kind against the fitted mean, then a normal plot of the last kind."""
    dots: dict[str, Any] = {
        "color": INK,
        "markersize": 3,
        "alpha": 0.7,
        "rasterized": len(residuals) > 5000,
    }
    for axes, (kind, label) in zip(grid, kinds.items(), strict=False):
        axes.axhline(0, color=GREY, linewidth=0.8, linestyle="--")
        axes.plot(residuals["fitted"], residuals[kind], "o", **dots)
        axes.set(xlabel="Fitted mean", ylabel=label)
    ordered = np.sort(residuals[kind])
    scores = ndtri((np.arange(len(ordered)) + 0.5) / len(ordered))
    grid[-1].plot(scores, ordered.mean() + ordered.std() * scores, color=GREY, linewidth=0.8)
    grid[-1].plot(scores, ordered, "o", **dots)
    grid[-1].set(xlabel="Normal quantile", ylabel=label)


def residual_figure(residuals: pd.DataFrame, is_normal: bool) -> Figure:
    kinds = {"pearson": "Pearson residual", "deviance": "Deviance residual"}
    kinds = {"response": "Residual"} if is_normal else kinds
    with house_style():
        figure, grid = panels(len(kinds) + 1, 3, 2.9)
        draw_residuals(grid, residuals, kinds)
    return figure

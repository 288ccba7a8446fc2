"""Inclusion probabilities and the best models."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from priorbench.report.plots.names import NARROW, axis_labels, height_of
from priorbench.report.style import GREY, INK, WIDTH, house_style, panels

_MOST_VARIABLES, _MOST_MODELS = 40, 10
_BAR = "#4477AA"


def height_for(variables: int) -> float:
    return 1.3 + 0.2 * min(variables, _MOST_VARIABLES)


def _draw_inclusion(axes: Axes, inclusion: pd.Series, errors: pd.Series) -> pd.Series:
    """Gives the probabilities that were drawn, from the top."""
    shown = inclusion.sort_values(ascending=False, kind="stable").head(_MOST_VARIABLES)
    rows, margins = np.arange(len(shown)), 1.96 * errors[shown.index]
    axes.barh(rows, shown, xerr=margins if margins.any() else None, color=_BAR, height=0.7)
    axes.axvline(0.5, color=GREY, linewidth=0.8, linestyle="--")
    axes.set_yticks(rows, axis_labels(shown.index))
    label = f",\nthe top {len(shown)} of {len(inclusion)}" if len(shown) < len(inclusion) else ""
    axes.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6), xlabel=f"Inclusion probability{label}")
    return shown


def draw_selection(
    area: Any, inclusion: pd.Series, errors: pd.Series, models: pd.DataFrame
) -> None:
    left, right = area.subplots(1, 2, sharey=True)
    shown = _draw_inclusion(left, inclusion, errors)
    best = models.head(_MOST_MODELS)
    for position, variables in enumerate(best["variables"]):
        inside = np.flatnonzero(shown.index.isin(variables))
        right.plot(np.full(len(inside), position), inside, "s", color=INK, markersize=7)
    labels = [f"{100 * p:.2g}" if p < 0.995 else "100" for p in best["probability"]]
    labels = ["<0.01" if float(label) < 0.01 else label for label in labels]
    right.set_xticks(range(len(best)), labels, fontsize=8)
    right.set(xlim=(-0.6, len(best) - 0.4), xlabel="The best models, and their probability in %")
    right.tick_params(axis="y", length=0)
    right.grid()


def selection_figure(inclusion: pd.Series, errors: pd.Series, models: pd.DataFrame) -> Figure:
    labels = axis_labels(inclusion.nlargest(_MOST_VARIABLES).index)
    with house_style():
        figure = Figure(figsize=(WIDTH, height_for(0) + height_of(labels)), layout="constrained")
        draw_selection(figure, inclusion, errors, models)
        # Beside long names, the models' probabilities would run into each other.
        figure.axes[1].tick_params(axis="x", labelrotation=45)
    return figure


def inclusion_figure(inclusion: pd.Series, errors: pd.Series) -> Figure:
    """The probabilities alone, which fit on a phone."""
    labels = axis_labels(inclusion.nlargest(_MOST_VARIABLES).index)
    with house_style():
        figure, (axes,) = panels(1, 1, 0.6 + height_of(labels), width=NARROW)
        _draw_inclusion(axes, inclusion, errors)
    return figure

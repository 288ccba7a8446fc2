"""Inclusion probabilities and the best models."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from priorbench.report.plots.names import axis_labels, height_of
from priorbench.report.style import GREY, INK, WIDTH, house_style

_MOST_VARIABLES, _MOST_MODELS = 40, 10
_BAR = "#4477AA"


def height_for(variables: int) -> float:
    return 1.3 + 0.2 * min(variables, _MOST_VARIABLES)


def draw_selection(
    area: Any, inclusion: pd.Series, errors: pd.Series, models: pd.DataFrame
) -> None:
    left, right = area.subplots(1, 2, sharey=True)
    shown = inclusion.sort_values(ascending=False, kind="stable").head(_MOST_VARIABLES)
    rows, margins = np.arange(len(shown)), 1.96 * errors[shown.index]
    left.barh(rows, shown, xerr=margins if margins.any() else None, color=_BAR, height=0.7)
    left.axvline(0.5, color=GREY, linewidth=0.8, linestyle="--")
    left.set_yticks(rows, axis_labels(shown.index))
    label = f", the top {len(shown)} of {len(inclusion)}" if len(shown) < len(inclusion) else ""
    left.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6), xlabel=f"Inclusion probability{label}")
    best = models.head(_MOST_MODELS)
    for position, variables in enumerate(best["variables"]):
        inside = rows[shown.index.isin(variables)]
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

"""Dot plots with one row for each method and one panel for each condition."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from priorbench.core.errors import NothingToDraw
from priorbench.report.alt_text import lowest_and_highest
from priorbench.report.labels import fitted, width_of
from priorbench.report.style import GREY, colour_of, panels, plain

_ROW_LETTERS, _LETTERS_ACROSS = 30, 112


def with_results(rows: pd.DataFrame, methods: pd.DataFrame, column: str) -> pd.DataFrame:
    rows = rows[rows["method"].isin(methods["method"])].dropna(subset=column)
    if rows.empty:
        raise NothingToDraw("No method gives what it shows.")
    return rows


def panel_height(methods: pd.DataFrame) -> float:
    wraps = any("\n" in label for label in _row_labels(methods))
    return 0.7 + (0.32 if wraps else 0.19) * len(methods)


def _row_labels(methods: pd.DataFrame) -> list[str]:
    return [plain(fitted(label, _ROW_LETTERS, lines=2)) for label in methods["label"]]


def label_rows(axes: Axes, methods: pd.DataFrame) -> None:
    axes.set_yticks(range(len(methods)), _row_labels(methods))
    axes.set_ylim(len(methods) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y")


def draw_dots(
    axes: Axes,
    rows: pd.DataFrame,
    methods: pd.DataFrame,
    columns: tuple[str, str, str],
    shift: float = 0.0,
    **style: Any,
) -> None:
    """`columns` name the estimate and the two ends of its interval."""
    positions = methods.reset_index(drop=True).reset_index()[["index", "method", "prior"]]
    for row in rows.merge(positions, on="method").to_dict("records"):
        estimate, lower, upper = (row[column] for column in columns)
        colour, height = colour_of(row["prior"]), row["index"] + shift
        axes.plot([lower, upper], [height, height], color=colour, linewidth=1.3)
        axes.plot(estimate, height, **{"marker": "o", "markersize": 5, **style}, color=colour)


def by_condition(
    rows: pd.DataFrame,
    conditions: pd.DataFrame,
    methods: pd.DataFrame,
    columns: tuple[str, str, str],
    label: str,
    mark: Callable[[Any], float] | None = None,
    dots: bool = True,
) -> Figure:
    rows = with_results(rows[rows["condition"].isin(conditions["condition"])], methods, columns[0])
    methods = methods[methods["method"].isin(rows["method"])]
    conditions = conditions[conditions["condition"].isin(rows["condition"])]
    margin = min(max(map(width_of, methods["label"])), _ROW_LETTERS)
    letters = (_LETTERS_ACROSS - margin) / min(len(conditions), 3)
    titles = [_title(condition, letters) for condition in conditions.itertuples()]
    height = panel_height(methods) + 0.15 * max(title.count("\n") for title in titles)
    figure, grid = panels(len(conditions), 3, height, sharey=True)
    for axes, condition, title in zip(grid, conditions.itertuples(), titles, strict=True):
        if dots:
            draw_dots(axes, rows[rows["condition"] == condition.condition], methods, columns)
        label_rows(axes, methods)
        axes.set_title(title)
        # A narrow range has long tick labels.
        axes.locator_params(axis="x", nbins=5 if np.ptp(axes.get_xlim()) > 0.1 else 3)
        if mark:
            axes.axvline(mark(condition), color=GREY, linewidth=0.8, linestyle="--")
    figure.supxlabel(plain(fitted(label, _LETTERS_ACROSS, lines=2)), fontsize=9)
    figure.set_label(extremes(rows, conditions, methods, columns[0]))
    return figure


def _title(condition: Any, letters: float) -> str:
    size = f"n = {condition.n_train}, p = {condition.p}"
    if width_of(whole := f"{condition.label}: {size}") <= letters + 2:
        return plain(whole)
    return plain(f"{fitted(condition.label, letters, lines=3)}\n{size}")


def extremes(
    rows: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, column: str
) -> str:
    values = rows.merge(methods[["method", "label"]]).set_index("label")
    return " ".join(
        lowest_and_highest(
            row.label, values.loc[values["condition"] == row.condition, column].to_dict()
        )
        for row in conditions.itertuples()
    )

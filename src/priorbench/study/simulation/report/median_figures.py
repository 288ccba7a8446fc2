"""Median prediction error, condition by condition."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from priorbench.report.labels import fitted
from priorbench.report.style import GREY, INK, panels, plain
from priorbench.study.simulation.report import inference_figures
from priorbench.study.simulation.report.dots import (
    by_condition,
    draw_dots,
    extremes,
    label_rows,
    panel_height,
    with_results,
)
from priorbench.study.stage import Plot

_FEW_METHODS = 12


def _reference(paired: pd.DataFrame, methods: pd.DataFrame) -> str:
    """Where it has no usable fit, another method stands in."""
    return " or ".join(methods.loc[methods["method"].isin(paired["reference"]), "label"])


def _priors(methods: pd.DataFrame) -> pd.DataFrame:
    """Where there are many, only the full-Bayes methods and the user's own."""
    full = methods[methods["kind"].isin(["full", "own", "public"])]
    return full if len(full) and len(methods) > _FEW_METHODS else methods


def pmse(
    pmse: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    columns = ("median_pmse", "lower", "upper")
    return by_condition(pmse, conditions, _priors(methods), columns, "Median PMSE")


def paired(
    paired: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    columns = ("difference", "difference_lower", "difference_upper")
    label = f"Median paired difference in PMSE from {_reference(paired, methods)} (left is better)"
    return by_condition(paired, conditions, _priors(methods), columns, label, lambda _: 0.0)


def rivals(
    paired: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    columns = ("ratio", "ratio_lower", "ratio_upper")
    label = f"Median paired ratio of PMSE to {_reference(paired, methods)} (left is better)"
    shown = methods[~methods["kind"].isin(["full", "empirical"])]
    figure = by_condition(paired, conditions, shown, columns, label, lambda _: 1.0)
    for axes in figure.axes:
        # Least squares can be several times worse, which would squeeze the rest together.
        if axes.get_xlim()[1] > 2:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5)))
            axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    return figure


def regimes(
    paired: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    return _by_regime(paired, conditions, methods, "PMSE")


def risk(
    paired_risk: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    return _by_regime(paired_risk, conditions, methods, "excess risk")


def _with_size(condition: Any) -> str:
    text = f"{fitted(condition.label, 20)}: n = {condition.n_train}, p = {condition.p}"
    return text if pd.isna(condition.signals) else f"{text}, {condition.signals:.0f} not zero"


def _by_regime(
    paired: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, measure: str
) -> Figure:
    paired = paired[paired["condition"].isin(conditions["condition"])]
    conditions = conditions[conditions["condition"].isin(paired["condition"])]
    reference, paired = _reference(paired, methods), with_results(paired, methods, "ratio")
    methods = _priors(methods[methods["method"].isin(paired["method"])])
    sides = list(conditions.groupby(conditions["p"] >= conditions["n_train"]))
    most = max(len(side) for _, side in sides)
    height = max(1.2 + len(methods) * (0.15 + 0.04 * most), panel_height(methods)) + 0.17 * most
    figure, grid = panels(len(sides), 2, height, sharex=True, sharey=True)
    for axes, (_, side) in zip(grid, sides, strict=True):
        shifts = (np.arange(len(side)) - (len(side) - 1) / 2) * 0.7 / most
        keys = []
        for condition, shift, marker in zip(side.itertuples(), shifts, cycle("os^DvP*X")):
            rows = paired[paired["condition"] == condition.condition]
            columns = ("ratio", "ratio_lower", "ratio_upper")
            draw_dots(axes, rows, methods, columns, shift, marker=marker, markersize=4)
            keys.append(Line2D([], [], color=INK, marker=marker, markersize=4, linestyle=""))
        label_rows(axes, methods)
        axes.axvline(1.0, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_title(" and ".join(side["regime"].unique()), fontweight="bold")
        across = f"Median paired ratio of {measure} to {reference}"
        axes.set_xlabel(plain(fitted(across, 48, lines=2)))
        labels = [plain(_with_size(condition)) for condition in side.itertuples()]
        below: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0, -0.75 / height)}
        axes.legend(keys, labels, fontsize=8, handletextpad=0, labelspacing=0.2, **below)
    figure.set_label(extremes(paired, conditions, methods, "ratio"))
    return figure


FIGURES = {
    "pmse": Plot(
        "Median PMSE over replicates, with 95% bootstrap intervals. These include the variation "
        "between data sets, so their overlap does not show that two methods are alike.",
        pmse,
    ),
    "paired": Plot(
        "Median paired difference in PMSE from the reference method, with 95% bootstrap intervals.",
        paired,
    ),
    "regimes": Plot(
        "Median paired ratio of PMSE to the reference method, with 95% bootstrap intervals, for "
        "fewer and for more predictors than observations. Both panels have one scale; left of "
        "the dashed line is better.",
        regimes,
    ),
    "risk": Plot(
        "Median paired ratio of excess risk to the reference method, with 95% bootstrap "
        "intervals. Excess risk is the error without the noise, so differences show in full.",
        risk,
    ),
    "rivals": Plot(
        "The methods that are not shrinkage priors: median paired ratio of PMSE to the "
        "reference method, with 95% bootstrap intervals. Wide axes are logarithmic.",
        rivals,
    ),
    **inference_figures.FIGURES,
}

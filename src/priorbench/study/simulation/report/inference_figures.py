"""Intervals and selection in the simulation."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from priorbench.assess.bootstrap import half_width
from priorbench.report.style import INK
from priorbench.study.simulation.report.dots import by_condition, draw_dots, extremes
from priorbench.study.stage import Plot


def _with_interval(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    half = half_width(rows[f"{name}_se"], rows["replicates"])
    return rows.assign(lower=rows[name] - half, upper=rows[name] + half)


def coverage(
    intervals: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    shown = methods[methods["kind"] != "empirical"]
    label = "Share of 95% intervals that hold the true slope"
    rows, columns = _with_interval(intervals, "coverage"), ("coverage", "lower", "upper")
    return by_condition(rows, conditions, shown, columns, label, lambda _: 0.95)


def selection(
    selection: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, places: list[str]
) -> Figure:
    conditions = conditions[conditions["condition"].isin(places)]
    rows = _with_interval(selection.dropna(subset="mcc"), "mcc")
    shown = methods[(methods["kind"] != "empirical") & methods["method"].isin(rows["method"])]
    conditions = conditions[conditions["condition"].isin(rows["condition"])]
    columns, plain_rows = ("mcc", "lower", "upper"), rows[rows["rule"] == "nonzero"]
    figure = by_condition(
        rows, conditions, shown, columns, "Matthews correlation with the true model", dots=False
    )
    series = {
        "Interval, best level": ("interval", "best", -0.2, "o", {}),
        "Interval, 0.5": ("interval", "fixed", -0.2, "o", {"markerfacecolor": "white"}),
        "Neighbourhood, best level": ("neighbourhood", "best", 0.2, "^", {}),
        "Neighbourhood, 0.5": ("neighbourhood", "fixed", 0.2, "^", {"markerfacecolor": "white"}),
    }
    if len(plain_rows):
        series["Non-zero estimate"] = ("nonzero", "fixed", 0.0, "s", {})
    keys = []
    for rule, choice, shift, marker, style in series.values():
        some = rows[(rows["rule"] == rule) & (rows["choice"] == choice)]
        look = {"marker": marker, "markersize": 4, "zorder": 3 - len(style) / 2, **style}
        for axes, name in zip(figure.axes, conditions["condition"], strict=False):
            draw_dots(axes, some[some["condition"] == name], shown, columns, shift, **look)
        keys.append(Line2D([], [], color=INK, linestyle="", **look))  # type: ignore[arg-type]
    figure.legend(keys, series, loc="outside upper center", ncols=5, fontsize=8, handletextpad=0)
    fixed = rows[(rows["choice"] == "fixed") & (rows["rule"] != "neighbourhood")]
    scope = "At the fixed level, and leaving out the neighbourhood rule. "
    figure.set_label(scope + extremes(fixed, conditions, shown, "mcc"))
    return figure


FIGURES = {
    "coverage": Plot(
        "Coverage of the slopes' 95% intervals, averaged over slopes and replicates, with 95% "
        "Monte Carlo intervals. Methods marked CV use the bootstrap.",
        coverage,
    ),
    "selection": Plot(
        "Mean Matthews correlation between the selected and the true predictors, with 95% Monte "
        "Carlo intervals. The best level is chosen with knowledge of the truth, by the rates of "
        "inclusion, so its correlation can still be below that at 0.5.",
        selection,
    ),
}

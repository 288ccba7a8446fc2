"""A measure's means: against a factor of a grid, or condition by condition."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure
from pandas import DataFrame

from priorbench.assess.measures import MEASURES
from priorbench.core.errors import ContractError
from priorbench.files.own_code import call_own
from priorbench.report.lines import Lines, line_panels
from priorbench.study.config.own_files import OWN
from priorbench.study.results import StudyResults
from priorbench.study.stages.simulation.dots import by_condition


def _chosen(
    summary: DataFrame, differences: DataFrame, measures: DataFrame, measure: str, paired: bool
) -> tuple[DataFrame, str, float]:
    """The rows to draw, their axis label, and the value to mark."""
    rows = differences.rename(columns={"difference": "mean"}) if paired else summary
    rows = rows.loc[rows["measure"] == measure, ["condition", "method", "mean", "lower", "upper"]]
    label, better = measures.set_index("measure").loc[measure, ["label", "better"]]
    label += " less the reference’s" * paired + f" ({better} is better)" * bool(better)
    aim = MEASURES[measure].aim if measure in MEASURES else math.nan
    return rows.dropna(subset="mean"), label, 0.0 if paired else aim


def lines(
    summary: DataFrame,
    differences: DataFrame,
    measures: DataFrame,
    methods: DataFrame,
    measure: str,
    paired: bool,
    shown: list[str],
    cells: Mapping[str, Mapping[str, Any]],
    layout: Mapping[str, Any],
) -> Figure:
    rows, label, mark = _chosen(summary, differences, measures, measure, paired)
    points = [
        (row.method, cells[row.condition], row.mean, row.lower, row.upper)
        for row in rows.itertuples()
        if row.condition in cells and row.method in shown
    ]
    names = dict(zip(methods["method"], methods["label"], strict=True))
    return line_panels(Lines(points, names, label, mark), **layout)


def dots(
    summary: DataFrame,
    differences: DataFrame,
    measures: DataFrame,
    methods: DataFrame,
    conditions: DataFrame,
    measure: str,
    paired: bool,
    shown: list[str],
    places: list[str],
) -> Figure:
    rows, label, mark = _chosen(summary, differences, measures, measure, paired)
    rows = rows[rows["condition"].isin(places) & rows["method"].isin(shown)]
    marked = None if math.isnan(mark) else lambda _: mark
    return by_condition(rows, conditions, methods, ("mean", "lower", "upper"), label, marked)


def own(
    fits: DataFrame,
    summary: DataFrame,
    differences: DataFrame,
    measures: DataFrame,
    methods: DataFrame,
    conditions: DataFrame,
    function: str,
    digest: str | None,
) -> Figure:
    """The digest is here so that an edit draws it again."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    tables = {"fits": fits, "summary": summary, "differences": differences}
    tables |= {"measures": measures, "methods": methods, "conditions": conditions}
    drawn = call_own(function, OWN, {"study": StudyResults(tables)})
    figure = pyplot.gcf() if drawn is None else getattr(drawn, "figure", drawn)
    if not isinstance(figure, Figure) or not figure.axes:
        raise ContractError(f"{function} must draw a matplotlib figure, and return it or its axes.")
    return figure

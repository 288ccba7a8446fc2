"""A measure's means: against a factor of a grid, or condition by condition."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.figure import Figure
from pandas import DataFrame

from priorbench.assess.measures import MEASURES
from priorbench.assess.ranking import aim_of
from priorbench.core.errors import ContractError
from priorbench.report.lines import Lines, line_panels
from priorbench.study.config.locations import OWN
from priorbench.study.results import StudyResults
from priorbench.study.simulation.report.dots import by_condition, with_results
from priorbench.user_code.calling import call_own
from priorbench.user_code.workspace import fill_workspace


def _chosen(
    rows: DataFrame,
    measures: DataFrame,
    methods: DataFrame,
    measure: str,
    shown: list[str],
    places: Iterable[str],
) -> tuple[DataFrame, str, float]:
    """Of means or of differences: the rows to draw, their axis label, and the value to mark."""
    rows = rows[(rows["measure"] == measure) & rows["condition"].isin([*places])]
    rows = rows.rename(columns={"difference": "mean"})
    rows = with_results(rows, methods[methods["method"].isin(shown)], "mean")
    label, better = measures.set_index("measure").loc[measure, ["label", "better"]]
    mark = MEASURES[measure].aim if measure in MEASURES else aim_of(better)
    if "reference" in rows:
        # Differences from two references cannot share an axis.
        reference = rows["reference"].value_counts().idxmax()
        rows, mark = rows[rows["reference"] == reference], 0.0
        label += f" less that of {methods.set_index('method').loc[reference, 'label']}"
    if isinstance(better, str) and better:
        label += f" ({better} is better)"
    return rows[["condition", "method", "mean", "lower", "upper"]], label, mark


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
    table = differences if paired else summary
    rows, label, mark = _chosen(table, measures, methods, measure, shown, cells)
    points = [
        (row.method, cells[row.condition], row.mean, row.lower, row.upper)
        for row in rows.itertuples()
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
    table = differences if paired else summary
    rows, label, mark = _chosen(table, measures, methods, measure, shown, places)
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
    # This job is a process for this function alone, and a figure may not survive pickling.
    fill_workspace(OWN)
    drawn = call_own(function, OWN, {"study": StudyResults(tables)})
    figure = pyplot.gcf() if drawn is None else getattr(drawn, "figure", drawn)
    if not isinstance(figure, Figure) or not figure.axes:
        raise ContractError(f"{function} must draw a matplotlib figure, and return it or its axes.")
    return figure

"""The tables of every simulation."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from priorbench.report.numbers import MISSING, with_error, with_interval
from priorbench.report.tables import Tables, condition_and_method, labels, listing
from priorbench.study.stages.parts.stage import Table
from priorbench.study.stages.simulation import median_tables
from priorbench.study.stages.simulation.cells import is_plain

_MOST_ACROSS = 12


def _methods(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["methods"],
        {
            "Method": lambda row: row.label,
            "Definition": lambda row: row.statement,
            "Constants": lambda row: row.options or MISSING,
        },
    )


def _measures(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["measures"],
        {
            "Measure": lambda row: row.label,
            "Definition": lambda row: row.definition,
            "Better": lambda row: (
                row.better if isinstance(row.better, str) and row.better else MISSING
            ),
        },
    )


def _across_methods(tables: Tables, rows: pd.DataFrame, cells: list[str]) -> pd.DataFrame:
    """A row for each measure and condition, and a column for each method if there is room."""
    names = {kind: labels(tables, kind) for kind in ("measure", "condition", "method")}
    order = rows["measure"].map({name: place for place, name in enumerate(names["measure"])})
    rows = rows.assign(cell=cells, order=order).sort_values("order", kind="stable")
    methods = [name for name in names["method"] if name in set(rows["method"])]
    keys = ["measure", "condition", *["method"] * (len(methods) > _MOST_ACROSS)]
    body: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows[[*keys[:2], "method", "cell"]].itertuples(index=False):
        body.setdefault(row[: len(keys)], {})[row.method] = row.cell
    columns = [] if "method" in keys else methods
    lines = [
        [names[kind][name] for kind, name in zip(keys, key, strict=True)]
        + [found.get(method, MISSING) for method in columns or found]
        for key, found in body.items()
    ]
    headings = [names["method"][method] for method in columns] or ["Estimate"]
    return pd.DataFrame(lines, columns=[*map(str.capitalize, keys), *headings])


def _summary(tables: Tables) -> pd.DataFrame:
    rows = tables["summary"].query("usable > 0")
    most = rows.groupby("condition")["replicates"].transform("max")
    cells = [
        with_error(mean, se) + f", {usable} of {count}" * (usable < count)
        for mean, se, usable, count in zip(
            rows["mean"], rows["se"], rows["usable"], most, strict=True
        )
    ]
    return _across_methods(tables, rows, cells)


def _differences(tables: Tables) -> pd.DataFrame:
    rows = tables["differences"].query("pairs > 0")
    ends = rows[["difference", "lower", "upper"]].itertuples(index=False)
    return _across_methods(tables, rows, [with_interval(*row) for row in ends])


def _not_applicable(tables: Tables) -> pd.DataFrame:
    groups = tables["not_applicable"].groupby(["method", "reason"], sort=False)["condition"]
    places = labels(tables, "condition")
    return listing(
        groups.agg(first="first", cells="size").reset_index(),
        {
            "Method": lambda row: labels(tables, "method")[row.method],
            "Condition": lambda row: (
                places[row.first] + f" and {row.cells - 1:,} more" * (row.cells > 1)
            ),
            "Reason": lambda row: row.reason,
        },
    )


def _convergence(tables: Tables) -> pd.DataFrame:
    totals = tables["convergence"].groupby("method", sort=False)[["fits", "unconverged", "failed"]]
    return listing(
        totals.sum().reset_index(),
        {
            "Method": lambda row: labels(tables, "method")[row.method],
            "Fits": lambda row: f"{row.fits:,}",
            "Unconverged": lambda row: f"{row.unconverged:,}",
            "Failed": lambda row: f"{row.failed:,}",
        },
    )


def _failures(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["failures"],
        {
            **condition_and_method(tables),
            "Fits": lambda row: row.fits,
            "First replicate": lambda row: row.first_replicate,
            "Error": lambda row: row.error,
        },
    )


_OF_ALL = {
    "design": Table("Each condition of the config, in words."),
    "conditions": Table("Each cell's sizes and levels."),
    "methods": Table(
        "The methods. N takes a variance, IG a shape and a scale, and C⁺(s) is the half-Cauchy "
        "with scale s.",
        _methods,
    ),
    "measures": Table("The measures. Each is taken once for every fit.", _measures),
    "fits": Table("Every fit's measures, with its status and a fingerprint of its data."),
    "summary": Table(
        "Means over replicates, with Monte Carlo errors in brackets, and the count of usable "
        "replicates where that is not all. A dash marks a method that does not apply, has no "
        "usable fit, or does not give what the measure needs.",
        _summary,
    ),
    "differences": Table(
        "Mean difference from the reference method on the same data, with its 95% Monte Carlo "
        "interval. Where the reference has no usable fit, the first method that has takes its "
        "place.",
        _differences,
    ),
    "not_applicable": Table("Methods that do not apply.", _not_applicable),
    "convergence": Table(
        "Unconverged and failed fits. The CSV file has them by condition.", _convergence
    ),
    "failures": Table("Errors in a fit, or in a measure of it.", _failures),
}


def _tables(config: Mapping[str, Any]) -> dict[str, Table]:
    return _OF_ALL | (median_tables.TABLES if is_plain(config) else {})


TABLES = _tables

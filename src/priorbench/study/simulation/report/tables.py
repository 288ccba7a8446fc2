"""The tables of every simulation."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from priorbench.assess.ranking import FEWEST_RANKED
from priorbench.report.numbers import (
    BEST,
    MISSING,
    TIED,
    decimals_for,
    fixed,
    with_error,
    with_interval,
)
from priorbench.report.tables import (
    SIDE_BY_SIDE,
    Tables,
    condition_and_method,
    grids_of,
    if_printed,
    labels,
    listing,
    reference_in,
    why_absent,
)
from priorbench.study.simulation.design.choices import main_estimands
from priorbench.study.simulation.report import challenge, median_tables, overview
from priorbench.study.simulation.report.warning_words import warning_in_words
from priorbench.study.simulation.report.winners import winners
from priorbench.study.simulation.report.worst_cases import worst_cases
from priorbench.study.simulation.summaries.losses import MOST_GROUPS
from priorbench.study.stage import Table

_MOST_ACROSS = 16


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
    keys = ["measure", "condition"]
    if len(methods) > _MOST_ACROSS:
        keys.append("method")
    body: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows[[*keys[:2], "method", "cell"]].itertuples(index=False):
        body.setdefault(row[: len(keys)], {})[row.method] = row.cell
    columns, absent = [] if "method" in keys else methods, why_absent(tables)
    lines = [
        [names[kind][name] for kind, name in zip(keys, key, strict=True)]
        + [found.get(method) or absent(key[1], method, key[0]) for method in columns or found]
        for key, found in body.items()
    ]
    headings = [names["method"][method] for method in columns] or ["Estimate"]
    return pd.DataFrame(lines, columns=[*map(str.capitalize, keys), *headings])


def _summary(ranked: bool, tables: Tables) -> pd.DataFrame:
    rows = tables["summary"].query("usable > 0")
    most = rows.groupby("condition")["replicates"].transform("max")
    marks, cells = winners(tables) if ranked else {}, []
    for row, count in zip(rows.itertuples(), most, strict=True):
        text = with_error(row.mean, row.se)
        if row.usable < count:
            text = f"*{text}, {row.usable} of {count}"
        mark = marks.get((row.measure, row.condition, row.method))
        cells.append(f"{text}, {mark}" if mark else text)
    return _across_methods(tables, rows, cells)


def _differences(tables: Tables) -> pd.DataFrame:
    rows = tables["differences"].query("pairs > 0")
    most = rows["condition"].map(tables["summary"].groupby("condition")["replicates"].max())
    cells = [
        ("*" if row.pairs < count else "") + with_interval(row.difference, row.lower, row.upper)
        for row, count in zip(rows.itertuples(), most, strict=True)
    ]
    return _across_methods(tables, rows, cells)


def _published(name: str, tables: Tables) -> pd.DataFrame:
    table = listing(
        tables[name],
        {
            **condition_and_method(tables),
            "Measure": lambda row: labels(tables, "measure")[row.measure],
            **SIDE_BY_SIDE,
            "Ours": lambda row: with_error(row.ours, row.our_se),
            "Theirs": lambda row: with_error(row.theirs, row.their_se, decimals_for(row.our_se)),
            "From": lambda row: row.source,
            "Why it need not": lambda row: row.note,
        },
    )
    return table.loc[:, (table != "").any() | table.empty]


def _by_grid(tables: Tables, cells: Mapping[tuple[str, str, str], str]) -> pd.DataFrame:
    """From cells by grid, level and method."""
    grids = dict(zip(tables["design"]["grid"], tables["design"]["label"], strict=True))
    methods, absent = labels(tables, "method"), why_absent(tables)
    conditions = tables["conditions"]
    first = dict(
        zip(conditions.get("grid", conditions["condition"]), conditions["condition"], strict=True)
    )
    body = [
        [f"{grids[grid]}: {level}" if level else grids[grid]]
        + [cells.get((grid, level, name)) or absent(first[grid], name) for name in methods]
        for grid, level in dict.fromkeys(key[:2] for key in cells)
    ]
    return pd.DataFrame(body, columns=["Condition", *methods.values()])


def _losses(tables: Tables) -> pd.DataFrame:
    def cell(row: Any) -> str:
        text = with_error(100 * row.excess, 100 * row.se, 1)
        if row.failed:
            return f"{text}, failed {row.failed:,}"
        return BEST if row.best else f"{text}, {TIED}" if row.leading else text

    rows = overview.every_standing(tables).itertuples()
    table = _by_grid(tables, {(row.grid, row.levels, row.method): cell(row) for row in rows})
    return pd.DataFrame([*_over_settings(tables), *table.to_numpy()], columns=table.columns)


def _over_settings(tables: Tables) -> list[list[str]]:
    """Two rows that sum up each method's losses, if there are several settings."""
    if tables["losses"].empty:
        return []
    rows = overview.losses_by_setting(tables["losses"], tables["design"], tables["methods"])
    settings = rows["setting"].nunique()
    means, led = [overview.MEAN_ROW], [overview.LED_ROW]
    for method in tables["methods"]["method"]:
        if record := overview.record_of(rows, method):
            star = "*" if record.settings < settings else ""
            means.append(star + with_error(100 * record.mean, 100 * record.mean_se, 1))
        else:
            means.append(MISSING)
        led.append(f"{record.led} of {record.settings}" if record else MISSING)
    return [means, led] if settings > 1 else []


def _worst_cases(tables: Tables) -> pd.DataFrame:
    rows = [
        (own.label, own.place, with_error(100 * own.excess, 100 * own.se, 1), own.against)
        for own in worst_cases(tables).values()
    ]
    return pd.DataFrame(rows, columns=["Method", "Worst condition", "Loss", "The best there"])


def _timings(tables: Tables) -> pd.DataFrame:
    rows = tables["timings"]
    grids = grids_of(tables, rows)
    seconds = rows.groupby([grids, "method"], sort=False)["median_seconds"].median()
    cells = {(g, "", m): fixed(s, decimals_for(s)) for (g, m), s in seconds.items()}
    return _by_grid(tables, cells)


def _not_applicable(tables: Tables) -> pd.DataFrame:
    groups = tables["not_applicable"].groupby(["method", "reason"], sort=False)["condition"]
    places = labels(tables, "condition")
    return listing(
        groups.agg(first="first", cells="size").reset_index(),
        {
            "Method": lambda row: labels(tables, "method")[row.method],
            "Condition": lambda row: (
                places[row.first] + (f" and {row.cells - 1:,} more" if row.cells > 1 else "")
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


def _warnings(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["warnings"].fillna({"message": ""}),
        {
            **condition_and_method(tables),
            "Kind": lambda row: warning_in_words(row.kind),
            "Fits": lambda row: row.fits,
            "First replicate": lambda row: row.first_replicate,
            "Message": lambda row: row.message,
        },
    )


def _extras(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["extras"],
        {
            **condition_and_method(tables),
            "Extra": lambda row: row.extra,
            "Fits": lambda row: row.usable,
            "Mean": lambda row: with_error(row.mean, row.se),
        },
    )


def _replicates(tables: Tables) -> pd.DataFrame:
    places = labels(tables, "condition")
    return listing(
        tables["replicates"],
        {
            "Condition": lambda row: places[row.condition],
            "Replicates": lambda row: f"{row.replicates:,}",
            "Precise enough": lambda row: "yes" if row.precise else "no",
        },
    )


def _errors_of_losses(tables: Tables, _: pd.DataFrame) -> str:
    words = {"pmse": "the mean squared error of prediction (PMSE)"}
    words |= dict.fromkeys(("relative_risk", "excess_risk"), "that in predicting the true mean")
    names = labels(tables, "measure")
    used = dict.fromkeys(
        words.get(own) or f"the {names[own]}" for own in tables["losses"]["measure"]
    )
    return f"The error is {', or else '.join(used)}." if used else ""


def _pooled_rows(tables: Tables, _: pd.DataFrame) -> str:
    rows = tables["losses"]
    if not rows["conditions"].gt(1).any():
        return ""
    is_cut = len(rows.drop_duplicates(["grid", "levels"])) >= MOST_GROUPS
    return (
        "A row of several conditions is their geometric mean, and leaves out a method with results "
        "in half of them or fewer." + (f" Only {MOST_GROUPS} rows are made." if is_cut else "")
    )


_FEWER_USABLE = if_printed(
    r"^\*", "A star marks fewer usable replicates than the condition has, and their count follows."
)
_OF_ALL = {
    "design": Table("Each condition of the config, in words."),
    "methods": Table(
        "The methods.",
        _methods,
        notes=[
            if_printed(r"\bN\(", "N takes a variance."),
            if_printed(r"\bIG\(", "IG takes a shape and a scale."),
            if_printed("C⁺", "C⁺(s) is the half-Cauchy with scale s."),
        ],
    ),
    "measures": Table("The measures. Each is taken once for every fit.", _measures),
    "fits": Table("Every fit's measures, with its status and a fingerprint of its data."),
    "summary": Table(
        "Means over replicates, with Monte Carlo errors in brackets.",
        partial(_summary, False),
        notes=[_FEWER_USABLE],
    ),
    "differences": Table(
        "Mean difference from the reference method on the same data, with its 95% Monte Carlo "
        "interval.",
        _differences,
        notes=[
            reference_in("differences"),
            if_printed(r"^\*", "A star marks fewer pairs than the condition has replicates."),
        ],
    ),
    **{
        f"published_{kind}": Table(
            f"Our {kind} beside published ones, with standard errors. Where theirs is not given, "
            "it is taken to be what ours would be with their number of replicates. The gap is in "
            "combined standard errors, and up to three count as agreement.",
            partial(_published, f"published_{kind}"),
        )
        for kind in ("means", "medians")
    },
    "extras": Table(
        "Means of the extra numbers that methods returned, with Monte Carlo errors.", _extras
    ),
    "not_applicable": Table("Methods that do not apply.", _not_applicable),
    "convergence": Table(
        "Unconverged and failed fits. The CSV file has them by condition.", _convergence
    ),
    "failures": Table("Errors in a fit, or in a measure of it.", _failures),
    "warnings": Table("Warnings from fits, by kind, with the first message of each.", _warnings),
    "losses": Table(
        "By how many percent each method's mean error exceeds that of the row's best method, with "
        "Monte Carlo errors. A tie is within two standard errors, on the scale of the log ratio.",
        _losses,
        notes=[
            _errors_of_losses,
            _pooled_rows,
            if_printed(
                "failed", "A method that failed is compared on the rest, and is not ranked."
            ),
            if_printed(r"^\*", "A starred mean is over fewer settings than the others."),
        ],
    ),
    "cell_losses": Table(
        "Each method's greatest loss in any one condition in which it is ranked, in percent, with "
        "its Monte Carlo error. The greatest of many noisy losses tends to overstate the truth. "
        "The CSV file has every condition.",
        _worst_cases,
    ),
}
_RANKED = {
    "summary": _OF_ALL["summary"]._replace(
        layout=partial(_summary, True),
        notes=[
            _FEWER_USABLE,
            if_printed(
                f", {BEST}$",
                "Where a measure has a better direction, the best method is marked, and those that "
                "are within two standard errors of it on the same data. To be ranked, a method "
                f"needs {FEWEST_RANKED} replicates and no failure.",
            ),
        ],
    )
}
_TIMES = {
    "timings": Table(
        "CPU seconds for one fit: the median over a condition's replicates, and then over a grid's "
        "cells. No bootstrap is included. Times vary with the machine, so these are rough.",
        _timings,
    ),
    "speed": Table("Median paired ratio of a penalised fit's time to that of the matching prior."),
}
_NAMED = {"estimates": Table("Every fit's estimate of each main estimand, with its interval.")}
_GROWN = {
    "replicates": Table(
        "The replicates of each condition, and whether its means have the wanted precision.",
        _replicates,
    )
}


def _tables(config: Mapping[str, Any]) -> dict[str, Table]:
    section = config.get("simulation", {})
    timed = _TIMES if section.get("timings") else {}
    grown = _GROWN if "max_replicates" in section else {}
    ranked = {} if config.get("report", {}).get("trial") else _RANKED
    named = _NAMED if "simulation" in config and main_estimands(config) else {}
    inherited = challenge.TABLES if "inherited" in section else {}
    return _OF_ALL | ranked | median_tables.TABLES | timed | grown | named | inherited


TABLES = _tables

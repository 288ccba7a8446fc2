"""`priorbench table`: one table of a finished study, for a paper."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from priorbench.assess.estimands import SHARES, applied
from priorbench.assess.summaries import CELL
from priorbench.core.errors import InputError, unknown
from priorbench.files.csv_text import to_csv
from priorbench.report.latex import to_latex
from priorbench.report.numbers import MISSING, decimals_for, with_error
from priorbench.report.panels import split_into_panels
from priorbench.report.tables import Tables, is_text, labels
from priorbench.report.text_table import markdown_text
from priorbench.study.results import StudyResults
from priorbench.study.simulation.design.cells import Cell, cells_of
from priorbench.study.simulation.design.choices import main_estimands, methods_of
from priorbench.study.simulation.report.inference_tables import ESTIMAND_LABELS
from priorbench.study.simulation.summaries.estimands import MEASURES as OF_ESTIMANDS
from priorbench.study.stage import Config

_VALUES = [*CELL, "mean", "se", "usable"]


def paper_table(
    study: StudyResults,
    config: Config,
    measures: Sequence[str],
    methods: Sequence[str],
    where: Sequence[str],
) -> tuple[pd.DataFrame, str]:
    """The cells, and a caption. `where` has words such as snr=1 or estimand=arm."""
    wanted, tables = _wanted_levels(where), study.tables
    estimands = wanted.pop("estimand", None) or main_estimands(config)
    cells, names = _cells_at(cells_of(config), wanted), _methods_named(config, methods)
    columns: dict[str, pd.DataFrame] = {}
    for measure in measures:
        columns |= _values_of(measure, tables, estimands)
    rows = pd.concat(columns, names=["heading"]).reset_index("heading")
    rows = rows[rows["condition"].isin([cell.name for cell in cells]) & rows["method"].isin(names)]
    rows = rows.dropna(subset="mean")
    if empty := [heading for heading in columns if heading not in set(rows["heading"])]:
        raise InputError(f"Those methods and conditions have no value of {empty[0]}.")

    decimals = rows.groupby("heading")["se"].median().map(decimals_for)
    is_short = rows["usable"] < rows.groupby("condition")["usable"].transform("max")
    texts = {
        (row.condition, row.method, row.heading): "*" * short
        + with_error(row.mean, row.se, decimals[row.heading])
        for row, short in zip(rows.itertuples(), is_short, strict=True)
    }
    cells = [cell for cell in cells if cell.name in set(rows["condition"])]
    shown = {name: labels(tables, "method")[name] for name in names if name in set(rows["method"])}
    table = _laid_out(texts, _keys_of(cells), shown, list(columns))
    counts = " to ".join(f"{n:,}" for n in sorted({rows["usable"].min(), rows["usable"].max()}))
    caption = (
        f"{'; '.join(columns)}. From {counts} replicates, with Monte Carlo errors in brackets."
    )
    caption += "".join(f" With {key} = {', '.join(levels)}." for key, levels in wanted.items())
    if is_short.any():
        caption += " A star marks fewer replicates than the condition has."
    return table, caption


def _wanted_levels(where: Sequence[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for words in where:
        # A comma parts values, or else starts the next key. One in brackets is part of a name.
        key = ""
        for part in split_list(words):
            found = re.fullmatch(r"([^=\[(]+)=(.*)", part)
            key, value = (found[1].strip(), found[2]) if found else (key, part)
            if not key:
                raise InputError(f"Write --where as KEY=VALUE, such as snr=1, and not {words!r}.")
            wanted.setdefault(key, []).append(value.strip())
    return wanted


def split_list(words: str) -> list[str]:
    """At the commas that are in no brackets."""
    return [part.strip() for part in re.split(r",(?![^\[(]*[\])])", words) if part.strip()]


def _cells_at(cells: list[Cell], wanted: dict[str, list[str]]) -> list[Cell]:
    keys = dict.fromkeys(["condition", "grid", *(key for cell in cells for key in cell.levels)])
    chosen = cells
    for key, values in wanted.items():
        if key not in keys:
            raise unknown("key", key, [*keys, "estimand"])
        known = {name for cell in cells for name in _names_under(key, cell)}
        if strays := [value for value in values if _as_level(value) not in known]:
            raise unknown(f"value of {key}", strays[0], sorted(known))
        chosen = [cell for cell in chosen if _names_under(key, cell) & set(map(_as_level, values))]
    return chosen


def _names_under(key: str, cell: Cell) -> set[str]:
    if key in cell.levels:
        return {_as_level(cell.levels[key])}
    return {_as_level(cell.name), _as_level(cell.grid)} if key in ("condition", "grid") else set()


def _as_level(value: Any) -> str:
    """So that 1, 1.0 and "1" are one level."""
    try:
        return f"{float(str(value)):.12g}"
    except ValueError:
        return str(value)


def _methods_named(config: Config, wanted: Sequence[str]) -> list[str]:
    entries = methods_of(config)
    known = dict.fromkeys(entry[key] for entry in entries for key in ("base", "name"))
    if strays := [name for name in wanted if name not in known]:
        raise unknown("method", strays[0], known)
    found = (
        e["name"] for name in wanted or known for e in entries if name in (e["base"], e["name"])
    )
    return list(dict.fromkeys(found))


def _values_of(measure: str, tables: Tables, estimands: list[str]) -> dict[str, pd.DataFrame]:
    """By heading. A measure of estimands that names none has a heading for each of these."""
    summary, extras = tables["summary"], tables.get("extras", pd.DataFrame(columns=["extra"]))
    performance = tables.get("estimands", pd.DataFrame(columns=["estimand"]))
    kind, target = applied(measure) or (measure, "")
    is_listed = measure in set(summary["measure"])
    if kind in OF_ESTIMANDS and kind in performance and (target or not is_listed):
        known = dict.fromkeys(performance["estimand"])
        found = {}
        for name in [target] if target else estimands or known:
            if name not in known:
                raise unknown("estimand", name, known)
            rows = performance[performance["estimand"] == name]
            count = "intervals" if kind in SHARES else "replicates"
            rows = rows.rename(columns={kind: "mean", f"{kind}_mcse": "se", count: "usable"})
            found[f"{ESTIMAND_LABELS[kind]} of {name}"] = rows[_VALUES]
        if found:
            return found
    if is_listed:
        label = labels(tables, "measure")[measure] if "measures" in tables else measure
        return {label: summary.loc[summary["measure"] == measure, _VALUES]}
    if (name := target if kind == "extra" else measure) in set(extras["extra"]):
        return {name: extras.loc[extras["extra"] == name, _VALUES]}
    of_estimands = [name for name in OF_ESTIMANDS if name in performance and len(performance)]
    raise unknown(
        "measure", measure, dict.fromkeys([*summary["measure"], *of_estimands, *extras["extra"]])
    )


def _keys_of(cells: list[Cell]) -> pd.DataFrame:
    """The columns that tell these cells apart, by their names."""
    grids = {cell.grid: cell.condition.get("label", cell.grid) for cell in cells}
    rows = [{"Condition": grids[cell.grid], **cell.levels} for cell in cells]
    keys = pd.DataFrame(rows, [cell.name for cell in cells], dtype=object).fillna("").astype(str)
    varying = keys.loc[:, keys.nunique() > 1]
    return varying if varying.shape[1] else keys[["Condition"]]


def _laid_out(
    texts: dict[Any, str], keys: pd.DataFrame, methods: dict[str, str], headings: list[str]
) -> pd.DataFrame:
    """Methods go across if there is one measure and they fit the page, and otherwise down."""
    places = [(name, list(words)) for name, *words in keys.itertuples(name=None)]
    if len(headings) == 1:
        body = [
            [*words, *(texts.get((name, method, headings[0]), MISSING) for method in methods)]
            for name, words in places
        ]
        across = pd.DataFrame(body, columns=[*keys.columns, *methods.values()])
        if len(split_into_panels(across)) == 1:
            return across
    body = [
        [*words, label, *(texts.get((name, method, heading), MISSING) for heading in headings)]
        for name, words in places
        for method, label in methods.items()
        if any((name, method, heading) in texts for heading in headings)
    ]
    return pd.DataFrame(body, columns=[*keys.columns, "Method", *headings])


def _markdown(table: pd.DataFrame, caption: str) -> str:
    def line(cells: Any) -> str:
        return "| " + " | ".join(map(markdown_text, cells)) + " |"

    rule = "|" + "".join("---|" if is_text(column) else "--:|" for _, column in table.items())
    return "\n".join(
        [line(table.columns), rule, *map(line, table.to_numpy()), "", markdown_text(caption), ""]
    )


WRITERS: dict[str, Callable[[pd.DataFrame, str], str]] = {
    "markdown": _markdown,
    "latex": lambda table, caption: to_latex(table, "results", caption),
    "csv": lambda table, _: to_csv(table),
}

"""The design as tables: what is known before any fit."""

import numpy as np
import pandas as pd

from priorbench.data.simulated.predictors import variance_along
from priorbench.study.config.methods import describe
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.cells import Cell, cells_of
from priorbench.study.simulation.design.in_words import describe_conditions
from priorbench.study.stage import Config


def design_tables(config: Config) -> dict[str, pd.DataFrame]:
    pairings, measures = choices.pairings(config), choices.measures_of(config)
    families = {p.method["name"]: p.cell.family for p in reversed(pairings) if not p.reason}
    methods = [describe(entry, families.get(entry["name"])) for entry in choices.methods_of(config)]
    unsuited = [(p.cell.name, p.method["name"], p.reason) for p in pairings if p.reason]
    words = pd.DataFrame(measures.values())[["label", "definition", "better"]]
    return {
        "design": describe_conditions(config),
        "conditions": _conditions(config),
        "methods": with_levels(pd.DataFrame(methods), config),
        "measures": words.assign(measure=list(measures)),
        "not_applicable": pd.DataFrame(unsuited, columns=["condition", "method", "reason"]),
    }


def with_levels(table: pd.DataFrame, config: Config) -> pd.DataFrame:
    """With a column for each key that its conditions or its methods vary."""
    cells, entries = cells_of(config), choices.methods_of(config)
    levels = {"method": {entry["name"]: entry["levels"] for entry in entries}}
    if any(cell.levels for cell in cells):
        of_cells = {cell.name: {"grid": cell.grid, **cell.levels} for cell in cells}
        levels = {"condition": of_cells} | levels
    for key, by_name in levels.items():
        if key in table:
            columns = pd.DataFrame(list(by_name.values()), list(by_name), dtype=object)
            table = table.drop(columns=columns.columns, errors="ignore").join(columns, on=key)
    return table


def _conditions(config: Config) -> pd.DataFrame:
    """A varied key may have the name of a fact, which the other conditions still need. The report
    computes with the numbers, so a level's name never takes the place of one."""
    facts = pd.DataFrame(map(_condition, cells_of(config)))
    numbers = facts[["n_train", "n_test", "p", "signals", "sigma", "p0"]]
    return with_levels(facts, config).fillna(facts).assign(**numbers)


def _condition(cell: Cell) -> dict[str, object]:
    (n, n_test, p), given, design = cell.shape, cell.condition, cell.design
    beyond, beta = given.get("beyond", False), design.get("beta")
    predictors = design.get("predictors", {})
    label = given.get("label", f"Condition {cell.grid}" if cell.grid.isdigit() else cell.grid)
    if cell.levels:
        label += ": " + ", ".join(f"{key} = {value}" for key, value in cell.levels.items())
    return {
        "condition": cell.name,
        "label": f"{label} †" if beyond else label,
        "family": cell.family.name,
        "n_train": n,
        "n_test": n_test,
        "p": p,
        "regime": "p < n" if p < n else "p ≥ n" if p == n else "p > n",
        "signals": beta and (beta["signals"] if isinstance(beta, dict) else np.count_nonzero(beta)),
        "sigma": design.get("sigma"),
        "predictors": ", ".join(
            f"{key} {predictors[key]}".removeprefix("kind ")
            for key in sorted(predictors, key=lambda key: key != "kind")
        ),
        "p0": given.get("p0"),
        "beyond": beyond,
        "source": given.get("source", ""),
        "signal_to_noise": _signal_to_noise(cell),
        "confirmed": given.get("confirmed", True),
    }


def _signal_to_noise(cell: Cell) -> float | None:
    design = cell.design
    if "signal_sd" in design and "sigma" in design:
        return float(design["signal_sd"] / design["sigma"]) ** 2
    if not isinstance(design.get("beta"), list) or "sigma" not in design or cell.seen:
        return design.get("snr")
    signal = variance_along(design["predictors"], np.array(design["beta"], float))
    return float(signal / design["sigma"] ** 2)

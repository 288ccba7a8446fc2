"""Configs of earlier releases, brought up to date. No other module knows of them."""

import copy
from collections.abc import Collection
from typing import Any

from priorbench.data.missing import EVERY_NUMBER
from priorbench.methods.registry import METHODS
from priorbench.study.config.locations import STUDY_DATA

Config = dict[str, Any]
VERSION = 2
_RESPONSES = {"diabetes": "y", "permeability_qsar": "permeability"}
_REAL_DATA_PRIORS = [
    "ridge",
    "student_t",
    "lasso",
    "elastic_net",
    "hyperlasso",
    "horseshoe",
    "regularized_horseshoe",
    "spike_slab",
    "horseshoe_plus",
    "r2d2",
    "dirichlet_laplace",
]


def migrated(config: Config) -> Config:
    """Of a config that matches the schema. One that states no version has the first."""
    if config.get("version", 1) == 1:
        for condition in _conditions(config):
            if "unconfirmed" in condition.get("source", "").casefold():
                condition.setdefault("confirmed", False)
    if "real_data" in config:
        _add_real_data(config, config.pop("real_data"))
    return config | {"version": VERSION}


def as_it_was_run(config: Config, format_version: int) -> Config:
    """For a config in a manifest: the one that gives, today, the data sets that it gave then."""
    config = copy.deepcopy(config)
    if format_version <= 2:
        # Formulas learnt their knots and centres from the whole table.
        for condition in _conditions(config):
            varies_formula = "data.formula" in condition.get("vary", {})
            if "formula" in condition.get("data", {}) or varies_formula:
                condition.setdefault("data", {}).setdefault("learn_from", "table")
    if format_version <= 3:
        # Its tables were accepted, though today's rule might take a value in one for a code.
        parts = (one.get(key, {}) for one in _conditions(config) for key in ("data", "predictors"))
        for table in (part for part in parts if "path" in part):
            codes = table.get("missing", [EVERY_NUMBER]) or ""
            codes = codes.split(",") if isinstance(codes, str) else codes
            table["missing"] = list(dict.fromkeys([*codes, EVERY_NUMBER]))
    return config


def _conditions(config: Config) -> list[Config]:
    return list(config.get("simulation", {}).get("conditions", {}).values())


def _add_real_data(config: Config, stage: Config) -> None:
    """Each of its tables becomes a condition with folds, in which its priors alone run."""
    folds = stage.get("folds", 5)
    empty = {"replicates": folds, "methods": [], "conditions": {}}
    simulation = config.setdefault("simulation", empty)
    methods, earlier = simulation["methods"], list(simulation["conditions"])
    if methods:
        names = [_name_of(method) for method in methods]
        simulation.setdefault("reference", "lasso" if "lasso" in names else names[0])
    if "pmse" not in simulation.get("measures", ["pmse"]):
        simulation["measures"].append("pmse")
    added = []
    for dataset in stage.get("datasets", ["diabetes"]):
        added.append(_unused(dataset, earlier))
        data = {"path": str(STUDY_DATA / f"{dataset}.csv"), "response": _RESPONSES[dataset]}
        simulation["conditions"][added[-1]] = {
            "data": data | {"folds": folds},
            "replicates": folds,
            "standardize": True,
            "beyond": bool(earlier),
        }
    for method in methods:
        method.setdefault("conditions", earlier)
    for prior in stage.get("priors", _REAL_DATA_PRIORS):
        entry = _entry_for(prior, methods)
        entry["conditions"] = [*entry.get("conditions", []), *added]


def _entry_for(prior: str | Config, methods: list[Config]) -> Config:
    """The simulation's own entry, if it is the same method, and else a new one."""
    entry = dict(prior) if isinstance(prior, dict) else {"name": prior}
    for method in methods:
        if _name_of(method) == _name_of(entry):
            refers_to_it = isinstance(prior, str) and prior not in METHODS
            if refers_to_it or _definition(method) == _definition(entry):
                return method
    name = _unused(_name_of(entry), [_name_of(method) for method in methods])
    if name != _name_of(entry):
        entry = {"prior": entry["name"]} | entry | {"name": name}
    methods.append(entry | {"conditions": []})
    return methods[-1]


def _name_of(entry: Config) -> str:
    """An own prior that is named by its file takes its function's name."""
    return str(entry["name"]).rpartition(".py:")[2]


def _definition(entry: Config) -> Config:
    whole = {"prior": entry["name"], "options": {}, "engine": "numba"} | entry
    return {key: whole[key] for key in whole.keys() - {"name", "conditions", "replicates", "label"}}


def _unused(name: str, taken: Collection[str]) -> str:
    return f"{name} (real data)" if name in taken else name

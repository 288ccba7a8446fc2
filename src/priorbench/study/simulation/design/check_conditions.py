"""The checks of conditions that a schema cannot express."""

from dataclasses import replace
from typing import Any

import numpy as np

from priorbench.core.errors import ContractError, InputError, OwnCodeError, errors_at, unknown
from priorbench.data.simulated import columns, errors
from priorbench.data.simulated.predictors import check_predictors
from priorbench.data.simulated.replicate import Replicate
from priorbench.data.simulated.scenarios import Scenario
from priorbench.study.config.file import check_against
from priorbench.study.config.grid import changed, size_of
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.methods import public_key
from priorbench.study.simulation.design import cells
from priorbench.study.simulation.design.cells import Cell
from priorbench.study.simulation.design.check_columns import check_columns
from priorbench.study.stage import Config

_MOST_VALUES, _MOST_CELLS = 50_000_000, 20_000
_TRIES = 5
_SIMULATED = (
    "beta",
    "signal_sd",
    "n_train",
    "n_val",
    "n_test",
    "predictors",
    "intercept",
    "dispersion",
    "censored",
    "clusters",
)
_TAKES = {
    "generator": ("generator", "options", "response"),
    "data": ("data",),
    "beta": (*_SIMULATED, *cells.OF_NORMAL_ERRORS, *columns.KEYS),
}


def resolve_conditions(config: Config, files: OwnFiles) -> None:
    name_responses(config["simulation"])
    conditions = config["simulation"]["conditions"]
    if (count := sum(size_of(c.get("vary", {})) for c in conditions.values())) > _MOST_CELLS:
        raise InputError(
            f"simulation.conditions: they make {count:,} cells, and the limit is {_MOST_CELLS:,}."
        )
    for name, condition in conditions.items():
        with errors_at(f"simulation.conditions.{name}"):
            _check_levels(condition)
            conditions[name] = condition = _with_own_files(condition, "", files)
        if "beta" in condition and "vary" not in condition:
            condition.setdefault("predictors", {"kind": "independent"})
    names = set()
    for cell in cells.cells_of(config):
        with errors_at(f"simulation.conditions.{cell.name}"):
            if cell.name in names:
                raise InputError("the name is used twice.")
            names.add(cell.name)
            _check_keys(cell, "family" in conditions[cell.grid].get("vary", {}))
            if "beta" not in cell.design or cell.design["predictors"]["kind"] == "table":
                files.shapes[cell.name] = _look_at_data(config, cell, files)
            cell = replace(cell, seen=files.shapes.get(cell.name, {}))
            _check_sizes(cell)
            check_columns(cell)


def name_responses(section: Config) -> None:
    """A generator's response is the column that all the calls of public functions take for it."""
    calls = [entry[key] for entry in section["methods"] if (key := public_key(entry))]
    given = (call.get("response") or call.get("formula", "") for call in calls)
    names = {str(text).partition("~")[0].strip() for text in given} - {""}
    # A challenge's conditions are its parent's.
    if len(names) != 1 or "inherited" in section:
        return
    if (name := names.pop()).isidentifier() and name != "y":
        for condition in section["conditions"].values():
            if "generator" in condition:
                condition.setdefault("response", name)


def _check_levels(condition: Config) -> None:
    """Each level is checked once, among the first levels of the other factors."""
    factors = cells.factors_in(condition)
    base = {key: value for key, value in condition.items() if key != "vary"}
    first = {key: levels[0] for key, levels in factors.items()}
    for key, levels in factors.items():
        for level in levels:
            merged = changed(base, *(first | {key: level}).values())
            check_against({"$ref": "#/$defs/condition"}, merged, ("vary",))


def _with_own_files(value: Any, key: str, files: OwnFiles) -> Any:
    if key.startswith("options"):
        return value
    role = key.rpartition(".")[2]
    if isinstance(value, dict):
        inherited = role if role in ("path", "generator") else None
        return {name: _with_own_files(v, inherited or name, files) for name, v in value.items()}
    if isinstance(value, list):
        return [_with_own_files(item, key, files) for item in value]
    if isinstance(value, str) and role in ("path", "generator"):
        return files.add(value) if role == "path" else files.add_code(value)
    return value


def _check_keys(cell: Cell, family_varies: bool) -> None:
    given, family = cell.condition, cell.family
    if not (source := next((key for key in _TAKES if key in given), None)):
        raise InputError("give beta, a generator or data.")
    if strays := given.keys() & {*cells.DATA_KEYS} - {*_TAKES[source], "family", "link"}:
        raise InputError(f"{min(strays)} has no meaning beside {source}.")
    if source == "data":
        keys = given["data"].keys()
        if "path" not in keys or len(keys & {"response", "formula"}) != 1:
            raise InputError("data needs a path, and either a response or a formula.")
        if keys >= {"folds", "train_share"}:
            raise InputError("give data either folds or a train_share, and not both.")
    if family.kind.is_timed and (source != "beta" or "n_val" in given):
        raise InputError(
            f"the {family.name} family is for conditions with beta, and without n_val. For a "
            "generator's table, leave the family out, and give fit a formula with Surv()."
        )
    if source != "beta":
        return
    for key in ("n_train",) if columns.makes_table(given) else ("n_train", "n_test"):
        if key not in given:
            raise InputError(f"{key!r} is required.")
    if family.is_linear and ("sigma" in given) == ("snr" in given):
        raise InputError("give either sigma or snr, and not both.")
    needs_dispersion = bool(family.dispersion) and not family.is_linear
    if needs_dispersion and "dispersion" not in given:
        raise InputError(f"the {family.name} family needs its {family.dispersion}, as dispersion.")
    unused = set() if needs_dispersion else {"dispersion"}
    if not family.kind.is_timed:
        unused.add("censored")
    if not family.is_linear:
        unused |= set(cells.OF_NORMAL_ERRORS)
    if not family_varies and (strays := given.keys() & unused):
        raise InputError(f"{min(strays)} has no meaning in the {family.name} family.")
    _check_parts(cell)


def _check_parts(cell: Cell) -> None:
    law, beta, predictors = (
        cell.condition.get(key, {}) for key in ("errors", "beta", "predictors")
    )
    if isinstance(law, dict) and law:
        known = errors.DEFAULTS[_part(law, "errors", "kind")]
        if strays := law.keys() - {"kind", *known}:
            raise unknown(f"key of {law['kind']} errors", min(strays), known)
    on_table = bool(predictors) and _part(predictors, "predictors", "kind") == "table"
    if on_table:
        _part(predictors, "predictors", "path")
    if isinstance(beta, dict):
        for key in ("pattern", "signals") if on_table else ("pattern", "signals", "p"):
            _part(beta, "beta", key)
        if "df" in beta and beta["pattern"] != "random":
            raise InputError("beta.df is for the random pattern.")
    if not (beta["signals"] if isinstance(beta, dict) else any(beta)):
        if "snr" in cell.design:
            raise InputError("snr needs a signal, and every slope is zero. Give sigma.")
        if "signal_sd" in cell.design:
            raise InputError("signal_sd needs a signal, and every slope is zero.")


def _part(whole: Config, name: str, key: str) -> Any:
    if key not in whole:
        raise InputError(f"{name}.{key} is required.")
    return whole[key]


def _look_at_data(config: Config, cell: Cell, files: OwnFiles) -> dict[str, Any]:
    from priorbench.study.simulation.fitting.replicate import scenario_of

    def scenario(cell: Cell) -> Any:
        spec = {"seed": config["seed"], "condition": cell.stream, "design": cell.design}
        return scenario_of(spec, files.home)

    if isinstance(cell.condition.get("beta"), dict):
        cell = replace(cell, seen={"p": scenario(cell).rows.shape[1]})
        _check_signals(cell.design["beta"])
    if columns.makes_table(cell.design):
        # What it adds to the predictors is checked later, and known without looking.
        matrix = {key: value for key, value in cell.condition.items() if key not in columns.KEYS}
        cell = replace(cell, condition=matrix)
    source = scenario(cell)
    samples = _first_replicates(source, 3 if "generator" in cell.design else 1)
    if "generator" in cell.design:
        _check_randomness(source, samples)
    data = next(iter(samples.values()))
    shape: dict[str, Any] = {
        "n_train": len(data.y),
        "n_test": len(data.y_test),
        "p": data.x.shape[1],
    }
    if not data.has_matrix:
        shape |= {"p": data.table.shape[1] - 1, "estimands": list(data.truth)}
        if not data.truth and data.test is None:
            raise ContractError("the generator gives a table, but no truth and no test table.")
    if data.y_val is not None:
        shape["n_val"] = len(data.y_val)
    return shape | {"truth": data.beta is not None, "notes": source.notes}


def _first_replicates(source: Scenario, count: int) -> dict[int, Replicate]:
    """A generator that fails now and then costs only those replicates."""
    samples, failure = {}, None
    for replicate in range(1, count + _TRIES):
        try:
            samples[replicate] = source.make(replicate)
        except OwnCodeError as error:
            failure = error
        if len(samples) == count:
            break
    if failure and not samples:
        raise failure
    return samples


def _check_randomness(source: Scenario, samples: dict[int, Replicate]) -> None:
    (number, first), *others = samples.items()
    if source.make(number).fingerprint != first.fingerprint:
        raise ContractError("the generator gives other data each time. Draw from its rng alone.")
    if others and all(_same_noise(first, other) for _, other in others):
        raise ContractError(
            "the generator gives every replicate the same responses, or the same noise, so the "
            "Monte Carlo errors would be false. Draw from its rng, and set no seed of your own."
        )


def _same_noise(one: Replicate, other: Replicate) -> bool:
    if not one.has_matrix:
        return one.table.equals(other.table)
    if np.array_equal(one.x, other.x) and np.array_equal(one.y, other.y):
        return True
    if one.beta is None or other.beta is None or one.y.shape != other.y.shape:
        return False
    noise, other_noise = one.y - one.x @ one.beta, other.y - other.x @ other.beta
    has_noise = np.ptp(noise) > 1e-9 * np.ptp(one.y)
    return bool(has_noise and np.allclose(noise, other_noise, rtol=0, atol=1e-9 * np.ptp(noise)))


def _check_signals(beta: Any) -> None:
    if isinstance(beta, dict) and beta["signals"] > beta["p"]:
        raise InputError(f"beta has {beta['signals']} signals, but only {beta['p']} slopes.")


def _check_sizes(cell: Cell) -> None:
    (n, n_test, p), condition = cell.shape, cell.condition
    if not cell.seen:
        check_predictors(cell.design["predictors"], p)
        _check_signals(condition["beta"])
    if clusters := condition.get("clusters"):
        if not {"count", "sd"} <= clusters.keys():
            raise InputError("clusters needs a count and an sd.")
        if clusters["count"] >= n:
            raise InputError(f"clusters.count must be below n_train, {n}.")
        if clusters.get("shared", 0) > p:
            raise InputError(f"clusters.shared is more than the {p} predictors.")
        if clusters.get("shared") and cell.design["predictors"]["kind"] != "independent":
            raise InputError("clusters.shared is for independent predictors.")
    if "groups" in condition and len(condition["groups"]) != p:
        raise InputError(f"groups has {len(condition['groups'])} labels, but beta has {p} entries.")
    if "p0" in condition and condition["p0"] >= p:
        raise InputError(f"p0 must be below the number of predictors, {p}.")
    if max(n, n_test, condition.get("n_val", 0)) * p > _MOST_VALUES:
        raise InputError(
            f"n_train, n_val or n_test times the predictors exceeds {_MOST_VALUES:,} cells."
        )

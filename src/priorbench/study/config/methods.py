"""A config's entries for methods: checking them, and spreading out their variants."""

from collections.abc import Iterable, Mapping
from typing import Any

from priorbench import families, priors
from priorbench.core.errors import InputError
from priorbench.families.parts.family import Family
from priorbench.methods.own import TRUTH, VALIDATION
from priorbench.methods.registry import METHODS, OWN_METHODS, check_name
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.study.config.grid import crossed, factors_of, size_of
from priorbench.study.config.own_files import OwnFiles, digest_of
from priorbench.study.methods import (
    PUBLIC_FUNCTIONS,
    Entry,
    family_in_study,
    method_of,
    own_key,
    public_key,
    takes_table,
)
from priorbench.user_code.calling import file_of

_MOST_VARIANTS = 500
_USUAL_SHAPE = 100, 10_000  # for checking options before the data are known


def resolve_entry(entry: dict[str, Any], files: OwnFiles) -> None:
    """Take in the user's files, and check what can be checked without data."""
    if len(keys := [key for key in (*OWN_METHODS, *PUBLIC_FUNCTIONS) if key in entry]) > 1:
        raise InputError(
            "give one of function, estimator and command, or of fit, select and project; "
            f"not {' and '.join(keys)}."
        )
    if size_of(entry.get("vary", {})) > _MOST_VARIANTS:
        raise InputError(f"vary may give at most {_MOST_VARIANTS} variants of a method.")
    if key := public_key(entry):
        _check_public(entry, key)
        return
    if "family" in entry and keys:
        raise InputError("family is for a built-in method or a prior. Did you mean families?")
    for name in [*entry.get("families", []), entry.get("family", "normal")]:
        family_in_study(name)
    if not keys:
        if "timeout" in entry:
            raise InputError("timeout is for a function, an estimator or a command.")
        _resolve_prior(entry, files)
    elif keys == ["command"]:
        entry["command"] = files.add_command(entry["command"])
    else:
        entry[keys[0]] = files.add_code(entry[keys[0]])
    if keys == ["estimator"]:
        _resolve_families(entry, files)
    if keys == ["function"]:
        _resolve_needs(entry, files)
    elif keys != ["command"] and (strays := entry.keys() & {"oracle", "validation"}):
        raise InputError(f"{min(strays)} is for a function or a command.")


def _check_public(entry: dict[str, Any], key: str) -> None:
    strays = entry.keys() & {
        "prior",
        "family",
        "timeout",
        "oracle",
        "validation",
        "random_intercepts",
    }
    strays |= {"options"} if entry["options"] else set()
    strays |= {"engine"} if entry["engine"] != "numba" else set()
    if strays:
        raise InputError(
            f"{min(strays)} has no meaning beside {key}. Its arguments go inside {key}."
        )
    for variant in variants_of(entry):
        method_of(variant).check(*_USUAL_SHAPE)


def _resolve_needs(entry: dict[str, Any], files: OwnFiles) -> None:
    """A function says what it needs by the names of its arguments."""
    method: Any = method_of(variants_of(entry)[0], home=files.home)
    asked = method.asks_for()
    if method.takes_table():
        entry["takes_table"] = True
    if asked.keys() & {*TRUTH, "truth"}:
        entry["oracle"] = True
    if any(asked.get(name) for name in VALIDATION):
        entry["validation"] = True


def _resolve_prior(entry: dict[str, Any], files: OwnFiles) -> None:
    """An own prior's text joins the config, and runs from there."""
    named = entry.setdefault("prior", entry["name"])
    if not is_own(named):
        check_name(named)
    elif "code" not in entry:
        if not file_of(named):
            raise InputError(f"Name your own prior as FILE.py:FUNCTION, not {named!r}.")
        file, _, function = named.rpartition(":")
        entry["prior"] = f"{files.add(file)}:{function}"
        entry["code"] = load_prior(entry["prior"], files.home).definition
        if entry["name"] == named:
            entry["name"] = named.rpartition(":")[2]


def _resolve_families(entry: dict[str, Any], files: OwnFiles) -> None:
    method: Any
    for variant in variants_of(entry):
        method = method_of(variant, home=files.home)
        of_classes = method.is_classifier()
    of_amounts = [name for name in families.NAMES if not Family.named(name).kind.takes_labels]
    entry.setdefault("families", ["binomial"] if of_classes else of_amounts)


def variants_of(entry: Entry) -> list[dict[str, Any]]:
    """One entry for each combination of the options that it varies."""
    factors = factors_of(entry.get("vary", {}), lambda key: key.startswith("options."))
    for levels in factors.values():
        for index, level in enumerate(levels):
            changes = {key.removeprefix("options."): v for key, v in level.changes.items()}
            levels[index] = level._replace(changes=changes)
    return [
        {**entry, "name": name, "options": options, "base": entry["name"], "levels": levels}
        for name, levels, options in crossed(entry["name"], entry["options"], factors)
    ]


def method_spec(config: Mapping[str, Any], entry: Entry) -> dict[str, Any]:
    """All of an entry that its fits depend on."""
    key = own_key(entry)
    keys = ["name", "options", *PUBLIC_FUNCTIONS]
    keys += (
        [key, "timeout", "oracle", "takes_table"] if key else ["prior", "engine", "code", "family"]
    )
    spec = {name: entry[name] for name in keys if name in entry}
    if key == "command":
        spec["files"] = config.get("files", [])
    return spec | {"digest": digest_of(config, entry[key]) if key else None}


def describe(entry: Entry, family: Family | None = None) -> dict[str, Any]:
    method = method_of(entry, family)
    label, statement, constants = method.describe()
    base, levels = entry.get("base", entry["name"]), entry.get("levels", {})
    label = entry.get("label", label if base == entry.get("prior") else base)
    if "family" in entry:
        statement += f"; in the {entry['family']} family"
    if entry.get("random_intercepts") is False:
        label, statement = (
            entry.get("label", f"{label}, ignoring clusters"),
            f"{statement}; it ignores clusters",
        )
    is_oracle, is_beyond = entry.get("oracle", False), entry.get("beyond", False)
    mark = " (oracle)" if is_oracle else " †" if is_beyond else ""
    varied = (f"{key.removeprefix('options.')} = {value}" for key, value in levels.items())
    return {
        "method": entry["name"],
        "kind": method.kind,
        "prior": method.prior,
        "label": ", ".join([label, *varied]) + mark,
        "statement": statement,
        "options": ", ".join(
            f"{key} = {value}".removesuffix(".0")
            for key, value in {**constants, **method.family.constants}.items()
            if value or method.kind == "own"
        ),
        "oracle": is_oracle,
        "beyond": is_beyond,
    }


def resolve_listed(config: Mapping[str, Any], listed: list[Any], files: OwnFiles) -> None:
    """A stage's `priors` are built-in names, own priors, entries, or the simulation's methods."""
    named = {entry["name"] for entry in _simulated(config)}
    for index, item in enumerate(listed):
        if isinstance(item, dict) or (item not in METHODS and item not in named):
            listed[index] = _as_entry(item)
            resolve_entry(listed[index], files)
    for entry in _listed_entries(config, listed):
        if takes_table(entry):
            raise InputError(f"{entry['name']} takes a table, which only a simulation gives it.")
        if not own_key(entry):
            method_of(entry).check(*_USUAL_SHAPE)
    names = [entry["name"] for entry in _listed_entries(config, listed)]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)!r} is listed twice.")


def listed_methods(config: Mapping[str, Any], listed: Iterable[Any]) -> list[dict[str, Any]]:
    """What a job needs of each. An own method's `prior` is the one that it claims to sample."""
    return [
        method_spec(config, entry)
        | {"prior": entry.get("prior"), "label": describe(entry)["label"]}
        for entry in _listed_entries(config, listed)
    ]


def _listed_entries(config: Mapping[str, Any], listed: Iterable[Any]) -> list[dict[str, Any]]:
    named = {e["name"]: e for e in _simulated(config) if e["name"] not in METHODS}
    entries = ((isinstance(item, str) and named.get(item)) or _as_entry(item) for item in listed)
    return [
        variant
        for entry in entries
        for variant in variants_of(entry if own_key(entry) else {"prior": entry["name"]} | entry)
    ]


def _as_entry(item: Any) -> dict[str, Any]:
    return {"options": {}, "engine": "numba"} | (item if isinstance(item, dict) else {"name": item})


def _simulated(config: Mapping[str, Any]) -> list[dict[str, Any]]:
    return list(config.get("simulation", {}).get("methods", []))


def check_has_prior(entry: Entry) -> None:
    if "code" in entry or entry["prior"] in priors.NAMES:
        return
    advice = (
        " If it samples the posterior of one, name that as its prior." if own_key(entry) else ""
    )
    raise InputError(f"{entry['name']} has no shrinkage prior to draw from.{advice}")

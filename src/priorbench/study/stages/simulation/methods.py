"""From a config's entry for a method to the `Method`."""

from collections.abc import Mapping
from typing import Any

from priorbench.methods.method import Method
from priorbench.methods.registry import make_method
from priorbench.priors.parts.own import OwnPrior

Entry = Mapping[str, Any]


def method_of(entry: Entry, **settings: Any) -> Method:
    name = OwnPrior(entry["prior"], entry["code"]) if "code" in entry else entry["prior"]
    # The config's default engine stands for whichever the method has.
    engine = None if entry["engine"] == "numba" else entry["engine"]
    return make_method(name, entry["options"], engine=engine, **settings)


def runs_in(entry: Entry, name: str, condition: Entry) -> bool:
    if name not in entry.get("conditions", [name]):
        return False
    if entry["name"] not in condition.get("methods", [entry["name"]]):
        return False
    method = method_of(entry)
    suited = method.suits(condition["n_train"], len(condition["beta"]))
    return suited and ("groups" in condition or not method.grouped)


def method_spec(entry: Entry, condition: Entry) -> dict[str, Any]:
    """All that a fit depends on, with what the condition tells this method and nothing more."""
    spec = {
        key: entry[key] for key in ("name", "prior", "options", "engine", "code") if key in entry
    }
    method = method_of(entry)
    if "p0" in method.known_options and "p0" in condition:
        spec["options"] = {"p0": condition["p0"]} | spec["options"]
    if method.grouped:
        spec["groups"] = condition["groups"]
    return spec


def describe(entry: Entry) -> dict[str, str]:
    method = method_of(entry)
    label, statement, constants = method.describe()
    return {
        "method": entry["name"],
        "kind": method.kind,
        "prior": method.prior,
        "label": label if entry["name"] == entry["prior"] else entry["name"],
        "statement": statement,
        "options": ", ".join(
            f"{key} = {value}".removesuffix(".0") for key, value in constants.items() if value
        ),
    }

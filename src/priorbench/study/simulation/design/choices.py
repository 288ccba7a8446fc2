"""What a config asks for: its methods, which of them run where, and its measures."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from priorbench.assess import estimands
from priorbench.assess.measures import MEASURES
from priorbench.assess.summaries import RELATIVE_PRECISION, Precision
from priorbench.core.errors import unknown
from priorbench.data.simulated import columns
from priorbench.families.parts.family import Family
from priorbench.methods.registry import can_fit
from priorbench.study.config.methods import method_spec, variants_of
from priorbench.study.methods import fits_random_intercepts, is_general, method_of, takes_table
from priorbench.study.simulation.design.cells import Cell, cells_of

Config = Mapping[str, Any]
Entry = dict[str, Any]
_MOST_USUAL_ESTIMANDS = 4
_USUAL_PERFORMANCE = ("bias", "coverage", "mse", "rejection")


class Pairing(NamedTuple):
    cell: Cell
    method: Entry
    reason: str  # why the method does not apply; empty if it does

    @property
    def limits(self) -> list[int]:
        """The replicates that the condition and the method ask for, if they name a number."""
        own = self.method.get("replicates")
        if isinstance(own, Mapping):
            own = own.get(self.cell.name, own.get(self.cell.grid))
        return [limit for limit in (self.cell.condition.get("replicates"), own) if limit]

    def replicates(self, most: int) -> int:
        """How many of `most` are fitted. Cross-validation takes whole rounds."""
        return math.ceil(min([most, *self.limits]) / self.cell.folds) * self.cell.folds


def methods_of(config: Config) -> list[Entry]:
    return [variant for entry in config["simulation"]["methods"] for variant in variants_of(entry)]


def pairings(config: Config) -> list[Pairing]:
    """Every cell with every method that the config does not keep from it."""
    methods, reasons, found = methods_of(config), {}, []
    for cell in cells_of(config):
        for method in methods:
            places = method.get("conditions", [cell.grid])
            allowed = cell.condition.get("methods", [method["base"]])
            if {cell.grid, cell.name} & {*places} and {method["base"], method["name"]} & {*allowed}:
                offers = "groups" in cell.condition, cell.has_validation_rows, bool(cell.true_names)
                case = method["name"], cell.shape, cell.family, cell.has_matrix, offers
                if case not in reasons:
                    reasons[case] = _why_not(method, cell)
                found.append(Pairing(cell, method, reasons[case]))
    return found


def growing_pairings(config: Config) -> dict[str, dict[str, Pairing]]:
    """Those that gain replicates until they are precise, by cell and method. One with a number of
    its own keeps it."""
    if "max_replicates" not in config["simulation"]:
        return {}
    growing: dict[str, dict[str, Pairing]] = {}
    for pairing in pairings(config):
        if not (pairing.reason or pairing.limits or pairing.method.get("inherited")):
            growing.setdefault(pairing.cell.name, {})[pairing.method["name"]] = pairing
    return growing


def _why_not(entry: Entry, cell: Cell) -> str:
    family, (n, _, p) = cell.family.name, cell.shape
    if not (cell.has_matrix or takes_table(entry) or "command" in entry):
        return (
            "It takes a matrix of predictors, and the condition makes a table. Enter ours as "
            "fit: {prior: …}, and your own as a function of (table, rng)."
        )
    families = entry.get("families", [family])
    able = can_fit(entry.get("prior", ""), cell.family)
    if "family" in entry or not (able or is_general(entry)):
        assumed = Family.named(entry.get("family", "normal"))
        alike = cell.family.link in assumed.links and cell.family.kind is assumed.kind
        families = families if alike else [assumed.name]
    if family not in families:
        return f"It is for the {' or '.join(families)} family, not the {family}."
    if entry.get("validation") and not cell.has_validation_rows:
        return "It needs validation rows: give the condition n_val."
    if entry.get("oracle") and not cell.true_names:
        return "It is an oracle, and the true slopes are not known."
    method = method_of(entry, cell.family)
    if method.grouped and "groups" not in cell.condition:
        return "It needs the condition to give groups."
    return "" if method.suits(n, p) else "It needs more training rows than coefficients."


def spec_in(config: Config, entry: Entry, cell: Cell) -> Entry:
    """With what the condition tells this method, and nothing more."""
    spec, condition = method_spec(config, entry), cell.condition
    if "clusters" in condition and fits_random_intercepts(entry):
        spec["clustered"] = True
    if ("p0" in condition or "groups" in condition) and not takes_table(entry):
        method = method_of(entry, cell.family)
        if "p0" in method.known_options and "p0" in condition:
            spec["options"] = {"p0": condition["p0"]} | spec["options"]
        if method.grouped:
            spec["groups"] = condition["groups"]
    return spec


def reference_of(config: Config) -> str:
    wanted = config["simulation"]["reference"]
    return str(next(m["name"] for m in methods_of(config) if wanted in (m["name"], m["base"])))


def oracles_of(config: Config) -> list[str]:
    return [method["name"] for method in methods_of(config) if method.get("oracle")]


def inherited_methods(config: Config) -> list[str]:
    return [method["name"] for method in methods_of(config) if method.get("inherited")]


def precision_of(config: Config) -> Precision:
    precision: Precision = config["simulation"].get("precision", RELATIVE_PRECISION)
    return precision


def varied_keys(config: Config) -> tuple[list[str], list[str]]:
    """Those of the conditions, and those of the methods."""
    section = config["simulation"]
    of_conditions, of_methods = (
        list(dict.fromkeys(key for part in parts for key in part.get("vary", {})))
        for parts in (section["conditions"].values(), section["methods"])
    )
    return of_conditions, of_methods


def measures_of(config: Config) -> dict[str, Entry]:
    """By column: its label, its direction and its definition, or else the user's `function`."""
    section, found = config["simulation"], {}
    for given in section.get("measures") or _usual_measures(config):
        entry = dict(given) if isinstance(given, dict) else {"measure": given}
        name = entry.pop("measure", None) or entry["function"]
        if name in MEASURES or estimands.applied(name):
            found[name] = _in_words(name) | entry
        else:
            column = name.rpartition(":")[2]
            own = {"label": column, "definition": f"The function {name}", "better": ""}
            found[column] = own | entry | {"function": name}
    for name in _mentioned(config):
        if estimands.applied(name) and name not in found:
            found[name] = _in_words(name)
    return found


def _mentioned(config: Config) -> list[str]:
    """A measure of an estimand or an extra need not be listed as well as used."""
    precision = config["simulation"].get("precision")
    names = list(precision) if isinstance(precision, Mapping) else []
    for cell in cells_of(config):
        for theirs in cell.condition.get("published", {}).values():
            names += [*theirs.get("means", {}), *theirs.get("medians", {})]
    return names


def _in_words(name: str) -> Entry:
    if not (applied := estimands.applied(name)):
        return {key: getattr(MEASURES[name], key) for key in ("label", "definition", "better")}
    kind, target = applied
    if kind == estimands.EXTRA:
        return {"label": target, "definition": "An extra that a method returns", "better": ""}
    if kind not in estimands.PERFORMANCE:
        raise unknown("measure of an estimand", kind, [*estimands.PERFORMANCE, estimands.EXTRA])
    _, label, definition, better = estimands.PERFORMANCE[kind]
    return {"label": f"{label} of {target}", "definition": definition, "better": better}


def main_estimands(config: Config) -> list[str]:
    """Those that the report is about: the config's, or else the first that its tables name."""
    section = config["simulation"]
    if "estimands" in section:
        return list(section["estimands"])
    if section.get("measures"):
        return _measured_estimands(config)[:_MOST_USUAL_ESTIMANDS] or _first_of_tables(config)
    return _first_of_tables(config)


def _first_of_tables(config: Config) -> list[str]:
    names: dict[str, None] = {}
    for cell in cells_of(config):
        if columns.TREATMENT in cell.design:
            names[columns.TREATMENT] = None
        elif not cell.has_matrix:
            names |= dict.fromkeys(cell.true_names)
    contrasts = sorted(config["simulation"].get("contrasts", {})) if names else []
    return [*list(names)[:_MOST_USUAL_ESTIMANDS], *contrasts[:_MOST_USUAL_ESTIMANDS]]


def _measured_estimands(config: Config) -> list[str]:
    found = filter(None, map(estimands.applied, measures_of(config)))
    return list(dict.fromkeys(one.target for one in found if one.kind != estimands.EXTRA))


def named_estimands(config: Config) -> list[str]:
    return list(dict.fromkeys([*main_estimands(config), *_measured_estimands(config)]))


def estimands_by_cell(config: Config) -> dict[str, list[str]]:
    """In the order in which a fit's details have them."""
    contrasts, named = config["simulation"].get("contrasts", {}), named_estimands(config)
    return {c.name: estimands.names_of(c.true_names, contrasts, named) for c in cells_of(config)}


def _usual_measures(config: Config) -> list[str]:
    wanted = [f"{kind}({name})" for name in main_estimands(config) for kind in _USUAL_PERFORMANCE]
    for cell in cells_of(config):
        if not cell.shape[1]:
            continue
        if cell.family.is_linear:
            wanted += ["pmse", "relative_risk" if cell.truth_is_known else "r2"]
        else:
            wanted += [
                "log_score",
                *(["brier", "auc"] if cell.family.of_predictions.kind.has_classes else ["pmse"]),
            ]
    return list(dict.fromkeys(wanted)) or ["pmse"]

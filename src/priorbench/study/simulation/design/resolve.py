"""The checks of a simulation's section that a schema cannot express."""

from collections.abc import Iterable

from priorbench.assess import estimands
from priorbench.assess.measures import MEASURES
from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.study.config.methods import resolve_entry
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.methods import method_of, own_key
from priorbench.study.simulation.design.cells import TAKEN, cells_of
from priorbench.study.simulation.design.check_conditions import resolve_conditions
from priorbench.study.simulation.design.choices import (
    measures_of,
    methods_of,
    named_estimands,
    pairings,
    spec_in,
    varied_keys,
)
from priorbench.study.simulation.report.figure_choices import resolve_figures
from priorbench.study.stage import Config

_MOST_BLOCKS = 200_000


def resolve(config: Config, files: OwnFiles) -> None:
    section = config["simulation"]
    resolve_conditions(config, files)
    _resolve_inheritance(section, files)
    for method in section["methods"]:
        with errors_at(f"simulation.methods.{method['name']}"):
            # An inherited method is not run, so its program need not be installed.
            if not (method.get("inherited") and own_key(method)):
                resolve_entry(method, files)
    with errors_at("simulation.measures"):
        _resolve_measures(section, files)
    known = config | {"own": files.facts}
    if not section.get("partial"):
        _check_contrasts(known)
        _check_estimands(known)
    _check_names(known)
    _check_pairings(known)
    _check_columns(known)
    resolve_figures(known, files)


def _resolve_inheritance(section: Config, files: OwnFiles) -> None:
    if ("inherited" in section) != any(method.get("inherited") for method in section["methods"]):
        raise InputError("simulation.inherited: it goes with methods that are marked inherited.")
    with errors_at("simulation.inherited"):
        for name in section.get("inherited", {}).get("files", []):
            files.add(name)


def _resolve_measures(section: Config, files: OwnFiles) -> None:
    listed = section.get("measures", [])
    for index, given in enumerate(listed):
        entry = given if isinstance(given, dict) else {"function": given}
        if ("measure" in entry) == ("function" in entry):
            raise InputError("give either a measure or a function.")
        if estimands.applied(name := entry.get("measure") or entry.get("function", "")):
            continue
        if "measure" in entry:
            raise InputError(f"measure takes one of an estimand or an extra, as in extra({name}).")
        if ":" in entry["function"]:
            entry["function"] = files.add_code(entry["function"])
        elif isinstance(given, dict) or given not in MEASURES:
            raise _unknown_measure(name, MEASURES)
        listed[index] = entry if isinstance(given, dict) else entry["function"]
    own = [m.get("function") or m["measure"] if isinstance(m, dict) else m for m in listed]
    names = [one if estimands.applied(one) else one.rpartition(":")[2] for one in own]
    for name, reference in zip(names, own, strict=True):
        if names.count(name) > 1 or (name != reference and name in {*TAKEN, *MEASURES}):
            raise InputError(f"the results have a column {name!r} already. Give it another name.")


def _unknown_measure(name: str, known: Iterable[str]) -> InputError:
    advice = f" For an extra that a method returns, write extra({name})."
    if name in estimands.PERFORMANCE:
        advice = f" For that of one estimand, write {name}(ESTIMAND)."
    return InputError(f"{unknown('measure', name, known)}{advice}")


def _check_names(config: Config) -> None:
    section, cells, methods = config["simulation"], cells_of(config), methods_of(config)
    bases = [method["name"] for method in section["methods"]]
    variants = [method["name"] for method in methods]
    names, measures = dict.fromkeys([*bases, *variants]), measures_of(config)
    conditions = dict.fromkeys(name for cell in cells for name in (cell.grid, cell.name))
    for cell in cells:
        published = cell.condition.get("published", {})
        tests = [theirs["tested_by"] for theirs in published.values() if "tested_by" in theirs]
        with errors_at(f"simulation.conditions.{cell.grid}"):
            for wanted in [*cell.condition.get("methods", []), *published, *tests]:
                if wanted not in names:
                    raise unknown("method", wanted, names)
        for method, theirs in published.items():
            with errors_at(f"simulation.conditions.{cell.grid}.published.{method}"):
                _check_published(theirs, measures)
    for method in methods:
        with errors_at(f"simulation.methods.{method['base']}"):
            if bases.count(method["base"]) > 1 or variants.count(method["name"]) > 1:
                raise InputError("the name is used twice.")
            places = list(method.get("conditions", []))
            if isinstance(method.get("replicates"), dict):
                places += method["replicates"]
            for name in places:
                if name not in conditions:
                    raise unknown("condition", name, conditions)
    rivals = [method["name"] for method in section["methods"] if not method.get("oracle")] or bases
    section.setdefault("reference", "lasso" if "lasso" in rivals else rivals[0])
    if section["reference"] not in names:
        raise InputError(f"simulation.reference: {unknown('method', section['reference'], names)}")


def _check_published(theirs: Config, measures: Config) -> None:
    if "median" in theirs and "se" not in theirs:
        raise InputError("give the median's se.")
    for measure, figure in [*theirs.get("means", {}).items(), *theirs.get("medians", {}).items()]:
        if measure not in measures:
            raise _unknown_measure(measure, measures)
        if "replicates" not in theirs and not (isinstance(figure, dict) and "se" in figure):
            raise InputError(
                f"give their number of replicates, or the error, as {measure}: {{value: …, se: …}}."
            )


def _check_pairings(config: Config) -> None:
    section = config["simulation"]
    most = section.get("max_replicates", section["replicates"])
    if most < section["replicates"]:
        raise InputError(
            f"simulation.max_replicates: {most:,} is less than the {section['replicates']:,} "
            "replicates that every cell starts with."
        )
    blocks = len(cells_of(config)) * len(methods_of(config)) * -(-most // section["block_size"])
    if blocks > _MOST_BLOCKS:
        raise InputError(
            f"simulation: cells times methods times blocks of replicates is {blocks:,}, and the "
            f"limit is {_MOST_BLOCKS:,}. Raise block_size, or split the study."
        )
    found, checked = pairings(config), set()
    for cell, method, reason in found:
        n, _, p = cell.shape
        case = method["name"], n, p, cell.family, cell.condition.get("p0")
        if not reason and case not in checked:
            checked.add(case)
            with errors_at(f"simulation.methods.{method['base']}"):
                method_of(spec_in(config, method, cell), cell.family).check(n, p)
    if not checked:
        why = "".join(f" {method['name']}: {reason}" for _, method, reason in found[:1])
        raise InputError(f"simulation.methods: none can run in any condition.{why}")


def _check_columns(config: Config) -> None:
    measures, precision = measures_of(config), config["simulation"].get("precision")
    if isinstance(precision, dict) and (strays := precision.keys() - measures.keys()):
        raise InputError(f"simulation.precision: {_unknown_measure(min(strays), measures)}")
    keys = [key for side in varied_keys(config) for key in side]
    for key in keys:
        if key in {*TAKEN, *measures, "pmse"} or keys.count(key) > 1:
            raise InputError(
                f"simulation: the results have a column {key!r} already. Vary it under another "
                f"name, as in vary: {{NAME: {{LEVEL: {{{key}: …}}}}}}."
            )


def _check_contrasts(config: Config) -> None:
    contrasts = config["simulation"].get("contrasts", {})
    truths = [cell.true_names for cell in cells_of(config)]
    for name, weights in contrasts.items():
        with errors_at(f"simulation.contrasts.{name}"):
            if not any(weights.keys() <= truth.keys() for truth in truths):
                raise InputError(
                    "no condition with a known truth has all of those slopes or estimands."
                )
            if any(name in truth for truth in truths):
                raise InputError("a slope has that name, or an estimand, and is reported already.")


def _check_estimands(config: Config) -> None:
    with errors_at("simulation"):
        named = named_estimands(config)
        known = dict(config["simulation"].get("contrasts", {}))
        for cell in cells_of(config) if named else ():
            known |= cell.true_names
        if strays := [name for name in named if name not in known]:
            raise unknown("estimand", strays[0], known)

"""The checks of a simulation's section that a schema cannot express."""

from pathlib import Path

from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.data.scenarios import check_predictors
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.study.stages.parts.stage import Config
from priorbench.study.stages.simulation.methods import method_of, method_spec, runs_in

_MOST_CELLS = 50_000_000


def resolve(config: Config, folder: Path) -> None:
    section = config["simulation"]
    conditions, methods = section["conditions"], section["methods"]
    for name, condition in conditions.items():
        with errors_at(f"simulation.conditions.{name}"):
            _check_condition(condition)
    for method in methods:
        with errors_at(f"simulation.methods.{method['name']}"):
            _embed_own_prior(method, folder)
    names = [method["name"] for method in methods]
    for name, condition in conditions.items():
        with errors_at(f"simulation.conditions.{name}"):
            for wanted in [*condition.get("methods", []), *condition.get("published", {})]:
                if wanted not in names:
                    raise unknown("method", wanted, names)
    for method in methods:
        with errors_at(f"simulation.methods.{method['name']}"):
            if names.count(method["name"]) > 1:
                raise InputError("the name is used twice.")
            for name in method.get("conditions", []):
                if name not in conditions:
                    raise unknown("condition", name, conditions)
            used = [c for name, c in conditions.items() if runs_in(method, name, c)]
            if not used:
                raise InputError("it can run in no condition. Does it need `groups`, or p < n - 1?")
            for condition in used:
                shape = condition["n_train"], len(condition["beta"])
                method_of(method_spec(method, condition)).check(*shape)
    section.setdefault("reference", "lasso" if "lasso" in names else names[0])
    if section["reference"] not in names:
        raise InputError(f"simulation.reference: {unknown('method', section['reference'], names)}")


def _embed_own_prior(method: Config, folder: Path) -> None:
    """The file's text joins the config, and so the digests, cluster jobs and the manifest."""
    named = method.setdefault("prior", method["name"])
    if is_own(named) and "code" not in method:
        prior = load_prior(named, folder)
        method.update(prior=prior.name, code=prior.definition)
        if method["name"] == named:
            method["name"] = prior.name.rpartition(":")[2]


def _check_condition(condition: Config) -> None:
    p = len(condition["beta"])
    check_predictors(condition["predictors"], p)
    if "groups" in condition and len(condition["groups"]) != p:
        raise InputError(f"groups has {len(condition['groups'])} labels, but beta has {p} entries.")
    if condition.get("p0", 0) >= p:
        raise InputError(f"p0 must be below the number of predictors, {p}.")
    if max(condition["n_train"], condition["n_test"]) * p > _MOST_CELLS:
        raise InputError(f"n_train or n_test times the predictors exceeds {_MOST_CELLS:,} cells.")

"""A study's resolved config: the checks that a schema cannot express."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, unknown
from priorbench.methods.kinds import check_method, runs_in
from priorbench.priors.parts.own import is_own, load_prior
from priorbench.priors.parts.prior import about, catalogue
from priorbench.study.config.file import read_yaml, validated
from priorbench.study.config.locations import BUILT_IN_STUDIES

Config = dict[str, Any]
_PREDICTOR_KEYS = {
    "independent": set(),
    "equicorrelated": {"rho"},
    "autoregressive": {"rho"},
    "grouped": {"blocks", "noise"},
}
_MOST_CELLS = 50_000_000


def load_config(study: str | Path) -> Config:
    """`study` is a config file or the name of a built-in study."""
    path = BUILT_IN_STUDIES.get(str(study), Path(study))
    if not path.exists() and not path.suffix:
        raise unknown("study", str(study), BUILT_IN_STUDIES)
    with _at(str(study)):
        return resolve_config(read_yaml(path), path.parent)


def resolve_config(raw: Any, folder: Path = Path()) -> Config:
    """Files are looked for in `folder`. Resolving a resolved config changes nothing."""
    config = validated(raw)
    if not config.keys() - {"version", "name", "seed"}:
        raise InputError("The study has no stage to run; add a section such as simulation.")
    if "simulation" in config:
        _resolve_simulation(config["simulation"], folder)
    if "calibration" in config:
        with _at("calibration.priors"):
            for prior in config["calibration"].setdefault("priors", list(catalogue())):
                about(prior)
    if "real_data" in config:
        ungrouped = [name for name, prior in catalogue().items() if not prior.grouped]
        with _at("real_data.priors"):
            for prior in config["real_data"].setdefault("priors", ungrouped):
                about(prior)
    if "claims" in config:
        if not config.keys() & {"simulation", "criteria", "aircraft"}:
            raise InputError("claims: they need a simulation, criteria or aircraft section.")
        if not config["claims"]["alike"][0] < 1 < config["claims"]["alike"][1]:
            raise InputError("claims.alike: give a ratio below 1, then one above.")
    if "consistency" in config:
        section = config["consistency"]
        with _at("consistency"):
            _check_predictors(section["predictors"], len(section["beta"]))
            if min(section["sample_sizes"]) < len(section["beta"]) + 2:
                raise InputError(
                    "sample_sizes must exceed the number of predictors by two or more."
                )
    return config


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _resolve_simulation(section: Config, folder: Path) -> None:
    conditions, methods = section["conditions"], section["methods"]
    for name, condition in conditions.items():
        with _at(f"simulation.conditions.{name}"):
            _check_condition(condition, section["block_size"], section["replicates"])
    for method in methods:
        with _at(f"simulation.methods.{method['name']}"):
            _embed_own_prior(method, folder)
    names = [method["name"] for method in methods]
    for name, condition in conditions.items():
        with _at(f"simulation.conditions.{name}"):
            for wanted in [*condition.get("methods", []), *condition.get("published", {})]:
                if wanted not in names:
                    raise unknown("method", wanted, names)
    for method in methods:
        with _at(f"simulation.methods.{method['name']}"):
            if names.count(method["name"]) > 1:
                raise InputError("the name is used twice.")
            for name in method.get("conditions", []):
                if name not in conditions:
                    raise unknown("condition", name, conditions)
            used = [c for name, c in conditions.items() if runs_in(method, name, c)]
            if not used:
                raise InputError("it can run in no condition. Does it need `groups`, or p < n - 1?")
            for condition in used:
                check_method(method, condition)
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


def _check_condition(condition: Config, block_size: int, replicates: int) -> None:
    p = len(condition["beta"])
    _check_predictors(condition["predictors"], p)
    if "groups" in condition and len(condition["groups"]) != p:
        raise InputError(f"groups has {len(condition['groups'])} labels, but beta has {p} entries.")
    if condition.get("p0", 0) >= p:
        raise InputError(f"p0 must be below the number of predictors, {p}.")
    if max(condition["n_train"], condition["n_test"]) * p > _MOST_CELLS:
        raise InputError(f"n_train or n_test times the predictors exceeds {_MOST_CELLS:,} cells.")
    stored = (condition["n_train"] + min(condition["n_test"], p)) * p
    if stored * min(block_size, replicates) > 2 * _MOST_CELLS:
        raise InputError(
            f"lower block_size to {2 * _MOST_CELLS // stored}, to fit a block in memory."
        )


def _check_predictors(spec: Config, p: int) -> None:
    wanted = _PREDICTOR_KEYS[spec["kind"]]
    if set(spec) - {"kind"} != wanted:
        keys = " and ".join(sorted(wanted)) or "no other key"
        raise InputError(f"predictors of kind {spec['kind']} take {keys}.")
    if spec["kind"] == "equicorrelated" and 1 + (p - 1) * spec["rho"] <= 0:
        raise InputError(f"predictors.rho must be above {-1 / (p - 1):.3g} for {p} predictors.")
    if sum(spec.get("blocks", [])) > p:
        raise InputError(f"predictors.blocks cover more than the {p} predictors.")

"""From a config's entry for a method to the `Method`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.core.modules import definition
from priorbench.core.posterior import Sampling
from priorbench.families.parts.family import Family
from priorbench.methods.method import Method
from priorbench.methods.registry import OWN_METHODS, engines_of, make_method
from priorbench.priors.parts.own import OwnPrior
from priorbench.priors.parts.prior import reference_to
from priorbench.study.config.locations import OWN

Entry = Mapping[str, Any]
PUBLIC_FUNCTIONS = ("fit", "select", "project")


def family_in_study(name: str, link: str | None = None) -> Family:
    family = Family.named(name, link)
    if family.kind.has_classes and family.dispersion:
        raise InputError(
            f"the {name} family needs several trials in a row, and a study's rows have one. "
            "Use binomial."
        )
    return family


def family_of(condition: Mapping[str, Any]) -> Family:
    return family_in_study(condition.get("family", "normal"), condition.get("link"))


def own_key(entry: Entry) -> str | None:
    """The key that names the user's own method, if the entry has one."""
    return next((key for key in ("function", "estimator", "command") if key in entry), None)


def public_key(entry: Entry) -> str | None:
    """The public function that the entry calls, if it calls one."""
    return next((key for key in PUBLIC_FUNCTIONS if key in entry), None)


def takes_table(entry: Entry) -> bool:
    """And never a matrix of predictors. A command takes whichever its condition has."""
    return bool(entry.get("takes_table") or public_key(entry))


def family_for(entry: Entry, of_data: Family) -> Family:
    """The one that the method assumes. A method of normal errors can be tried on any others."""
    if "family" in entry:
        return Family.named(entry["family"], of_data.link)
    return Family.named("normal") if of_data.is_linear and not is_general(entry) else of_data


def is_general(entry: Entry) -> bool:
    engines = engines_of(entry.get("prior", ""))
    is_not_ours = own_key(entry) or "code" in entry
    return bool(is_not_ours or public_key(entry) or any(own.is_general for own in engines))


def fits_random_intercepts(entry: Entry) -> bool:
    """Where the data have clusters."""
    engines = [] if own_key(entry) or public_key(entry) else engines_of(entry["prior"])
    is_able = any(engine.takes_clusters for engine in engines) and entry["engine"] == "numba"
    return bool(is_able and entry.get("random_intercepts", True))


def method_of(
    entry: Entry,
    family: Family | None = None,
    home: Path = OWN,
    standardize: bool = True,
    sampling: Sampling | None = None,
    resamples: int = 0,
) -> Method:
    family = family_for(entry, family or Family.named("normal"))
    sampling = sampling or Sampling(cores=1)
    if key := public_key(entry):
        # By name, so that no other method's fits depend on the code of the public functions.
        kind: type[Method] = definition("priorbench.study.public_method:PublicFunction")
        return kind(key, entry[key] | entry["options"], family, False, sampling)
    if key := own_key(entry):
        own = {"source": entry[key], "home": home, "timeout": entry.get("timeout")}
        if "files" in entry:
            own["files"] = entry["files"]
        method: Method = OWN_METHODS[key](
            entry["name"], entry["options"], family, False, sampling, **own
        )
        return method
    name = OwnPrior(entry["prior"], entry["code"], home) if "code" in entry else entry["prior"]
    # The config's default engine stands for whichever the method has.
    engine = None if entry["engine"] == "numba" else entry["engine"]
    settings: Any = {"standardize": standardize, "sampling": sampling, "resamples": resamples}
    settings["clustered"] = bool(entry.get("clustered"))
    return make_method(name, entry["options"], family=family, engine=engine, **settings)


def watched_as(entry: Entry) -> str:
    """The name under which the user's code is watched."""
    source = entry.get(own_key(entry) or "prior", "")
    return source if isinstance(source, str) else " ".join(source)


def code_of_prior(entry: Entry) -> list[str]:
    """The module that draws from its prior. An own prior's text is in the entry itself."""
    return [] if "code" in entry else [reference_to(entry["prior"], "draw")]

"""What is known about a config's method without running it."""

from collections.abc import Mapping
from typing import Any

from priorbench.core.errors import InputError, unknown
from priorbench.methods.rivals import RIVALS, Rival
from priorbench.priors.parts.own import OwnPrior
from priorbench.priors.parts.prior import (
    About,
    about,
    catalogue,
    check_options,
    make_setting,
    prior_module,
)

Method = Mapping[str, Any]
Condition = Mapping[str, Any]
_EMPIRICAL = "eb_"


def kind_of(method: Method) -> str:
    """One of full (Bayes), empirical (Bayes), and the kinds of rival."""
    name = method["prior"]
    if "code" in method or name in catalogue():
        return "full"
    if name in RIVALS:
        return RIVALS[name].kind
    empirical = [_EMPIRICAL + name for name, prior in catalogue().items() if prior.tuned]
    if name not in empirical:
        raise unknown("prior", name, [*catalogue(), *empirical, *RIVALS])
    return "empirical"


def base_prior(method: Method) -> str:
    """The prior that the method is a form of, if any."""
    name: str = method["prior"]
    if kind_of(method) == "empirical":
        return name.removeprefix(_EMPIRICAL)
    return RIVALS[name].counterpart if name in RIVALS else name


def facts_of(method: Method) -> About | Rival:
    if "code" in method:
        return About(method["name"], 0, f"Your own, from {method['prior']}; σ ~ C⁺(sd of y)", {})
    return RIVALS.get(method["prior"]) or about(base_prior(method))


def runs_in(method: Method, name: str, condition: Condition) -> bool:
    if name not in method.get("conditions", [name]):
        return False
    if method["name"] not in condition.get("methods", [method["name"]]):
        return False
    facts = facts_of(method)
    if isinstance(facts, Rival) and facts.needs_full_model:
        return bool(len(condition["beta"]) < condition["n_train"] - 1)
    return "groups" in condition or not facts.grouped


def method_spec(method: Method, condition: Condition) -> dict[str, Any]:
    """All that a fit depends on, with what the condition tells this method and nothing more."""
    spec = {key: method[key] for key in ("name", "prior", "options", "engine")}
    if "code" in method:
        return spec | {"code": method["code"], "engine": "pymc"}
    facts = facts_of(method)
    if "p0" in facts.defaults and "p0" in condition:
        spec["options"] = {"p0": condition["p0"]} | spec["options"]
    if facts.grouped:
        spec["groups"] = condition["groups"]
    return spec


def check_method(method: Method, condition: Condition) -> None:
    spec = method_spec(method, condition)
    name, options = spec["prior"], spec["options"]
    if spec["engine"] == "pymc" and kind_of(spec) != "full":
        raise InputError("only full Bayes has a choice of engine.")
    if "code" in spec:
        OwnPrior(name, spec["code"]).check(options)
    elif name in RIVALS:
        check_options(name, options, list(RIVALS[name].defaults))
        if options.get("mixing", 1) > 1:
            raise InputError("Option mixing is a share and may be at most 1.")
    else:
        make_setting(base_prior(spec), options, condition["n_train"], len(condition["beta"]))


def modules(spec: Method) -> list[str]:
    """The module whose `estimate` runs the method, then any that it loads by name."""
    kind = kind_of(spec)
    if "code" in spec:
        return ["priorbench.methods.own_prior"]
    if kind == "empirical":
        return ["priorbench.methods.empirical_prior", prior_module(base_prior(spec))]
    if kind != "full":
        return [f"priorbench.methods.{kind}"]
    if spec["engine"] == "pymc":
        return ["priorbench.methods.nuts_prior"]
    return ["priorbench.methods.compiled_prior", prior_module(spec["prior"])]

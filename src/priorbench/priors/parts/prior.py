"""The built-in priors and their options.

Each module in `priors` describes itself in a literal named ABOUT. It is read without importing the
module, so that checking a config or an option compiles nothing.
"""

import ast
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from pathlib import Path

from priorbench.core.errors import InputError, unknown

EMPIRICAL_BOUNDS = (1e-4, 1e4)
_OPTION_RANGE = (1e-12, 1e12)
_DEGREES_RANGE = (0.1, 1e4)


@dataclass(frozen=True)
class About:
    label: str
    position: int  # in tables and legends
    statement: str
    defaults: Mapping[str, float | None]
    needs_proper_sigma: bool = False  # under 1/σ² the posterior is improper once p ≥ n-1
    grouped: bool = False
    # What empirical Bayes fixes. At σ = 1, the sampler's scale (then cap) is factor · value^power.
    tuned: Mapping[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Setting:
    """A prior with all its constants, for data of one shape."""

    name: str
    options: Mapping[str, float]
    n: int
    p: int
    groups: tuple[int, ...]


@cache
def catalogue() -> dict[str, About]:
    found = {}
    for file in Path(__file__).with_name("priors").glob("[a-z]*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "ABOUT":
                found[file.stem] = About(**ast.literal_eval(node.value))
    return dict(sorted(found.items(), key=lambda item: (item[1].position, item[0])))


def about(name: str) -> About:
    if name not in catalogue():
        raise unknown("prior", name, catalogue())
    return catalogue()[name]


def prior_module(name: str) -> str:
    return f"priorbench.shrinkage.priors.{name}"


def check_options(name: str, options: Mapping[str, object], known: Sequence[str]) -> None:
    """Refuse options that the prior lacks, and values that are not positive numbers."""
    for option, value in options.items():
        if option not in known:
            raise unknown(f"{name} option", option, known)
        if (
            isinstance(value, bool)
            or not isinstance(value, Real)
            or not 0 < float(value) < math.inf
        ):
            raise InputError(f"Option {option} must be a positive number, not {value!r}.")


def make_setting(
    name: str, options: Mapping[str, float], n: int, p: int, groups: Sequence[object] | None = None
) -> Setting:
    prior = about(name)
    check_options(name, options, [*prior.defaults, "sigma_scale"])
    resolved = {key: value for key, value in prior.defaults.items() if value is not None}
    if "p0" in prior.defaults:
        resolved["p0"] = min(p / 2, n / 5)
    resolved |= {key: float(value) for key, value in options.items()}
    for option, value in resolved.items():
        low, high = _DEGREES_RANGE if option == "nu" else _OPTION_RANGE
        if option != "sigma_scale" and not low <= value <= high:
            raise InputError(f"Option {option} must lie between {low:g} and {high:g}: {value:g}.")
    if resolved.get("p0", 0) >= p:
        raise InputError(f"Option p0 must be below the number of predictors, {p}.")
    if resolved.get("inclusion", 0) >= 1:
        raise InputError("Option inclusion is a probability and must be below 1.")
    if groups is not None and len(groups) != p:
        raise InputError(f"There are {p} predictors but {len(groups)} group labels.")
    labels = groups if prior.grouped and groups is not None else range(p)
    codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    return Setting(name, resolved, n, p, tuple(codes[label] for label in labels))


def sigma_scale(setting: Setting, y_sd: float) -> float | None:
    """The scale of σ's half-Cauchy prior in the units of y, or None for p(σ²) ∝ 1/σ²."""
    return setting.options.get(
        "sigma_scale", y_sd if about(setting.name).needs_proper_sigma else None
    )

"""A built-in prior's description, and its constants for data of one shape."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, unknown
from priorbench.core.modules import definition
from priorbench.core.options import check_options
from priorbench.priors import NAMES

_DEGREES_RANGE = (0.1, 1e4)


class Words(NamedTuple):
    label: str
    statement: str
    position: int  # in tables and legends


@dataclass(frozen=True)
class Setting:
    """A prior with all its constants, for data of one shape."""

    name: str
    options: Mapping[str, float]
    n: int
    p: int
    groups: tuple[int, ...]
    information: float  # Fisher's, on the intercept alone; n in a linear model
    link: str = "identity"

    def part(self, name: str) -> Any:
        """Something that the prior's file defines."""
        return definition(reference_to(self.name, name))

    def sigma_scale(self, y_sd: float) -> float | None:
        """The scale of σ's half-Cauchy prior in the units of y, or None for p(σ²) ∝ 1/σ²."""
        proper = prior_named(self.name).needs_proper_sigma
        return self.options.get("sigma_scale", y_sd if proper else None)


@dataclass(frozen=True)
class Prior:
    words: Words
    defaults: Mapping[str, float]
    defaults_by_shape: Mapping[str, Callable[[int, int], float]] = field(default_factory=dict)
    defaults_without_sigma: Mapping[str, float] = field(default_factory=dict)  # by other links
    check: Callable[[Setting], None] | None = None
    needs_proper_sigma: bool = False  # under 1/σ² the posterior is improper once p ≥ n-1
    grouped: bool = False
    # Whether the slopes have a mean and a variance whatever the data, perhaps by its constants.
    light_tails: bool | Callable[[Mapping[str, float]], bool] = False
    sigma_by_link: Callable[[str], float] = lambda link: (
        1.0
    )  # what stands for σ where there is none
    # From its hyperparameters' draws and the number of slopes: what the data told it, in words.
    learnt: Callable[[Mapping[str, Floats], int], str] = lambda draws, p: ""
    # What empirical Bayes fixes. At σ = 1, the sampler's scale (then cap) is factor · value^power.
    tuned: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def options(self) -> list[str]:
        return [*self.defaults, *self.defaults_by_shape, "sigma_scale"]

    def has_light_tails(self, constants: Mapping[str, float]) -> bool:
        return self.light_tails(constants) if callable(self.light_tails) else self.light_tails


@dataclass(frozen=True)
class BuiltInPrior:
    """What a method needs of one. A user's `OwnPrior` has the same members."""

    name: str

    @property
    def facts(self) -> Prior:
        return prior_named(self.name)

    @property
    def statement(self) -> list[str]:
        return [self.facts.words.statement]

    def code(self, part: str) -> list[str]:
        return [reference_to(self.name, part)]

    def setting(self, options: Mapping[str, float], n: int, p: int, *more: Any) -> Setting:
        return make_setting(self.name, options, n, p, *more)


def reference_to(prior: str, part: str) -> str:
    return f"priorbench.priors.{prior}:{part}"


def prior_named(name: str) -> Prior:
    if name not in NAMES:
        raise unknown("prior", name, NAMES)
    prior: Prior = definition(reference_to(name, "PRIOR"))
    return prior


def all_priors() -> dict[str, Prior]:
    priors = {name: prior_named(name) for name in NAMES}
    return dict(sorted(priors.items(), key=lambda item: item[1].words.position))


def make_setting(
    name: str,
    options: Mapping[str, float],
    n: int,
    p: int,
    groups: Sequence[object] | None = None,
    information: float | None = None,
    link: str = "identity",
) -> Setting:
    prior = prior_named(name)
    check_options(name, options, prior.options)
    resolved = {**prior.defaults, **{key: of(n, p) for key, of in prior.defaults_by_shape.items()}}
    if link != "identity":
        resolved |= prior.defaults_without_sigma
    resolved |= {key: float(value) for key, value in options.items()}
    low, high = _DEGREES_RANGE
    if not low <= resolved.get("nu", low) <= high:
        raise InputError(f"Option nu must lie between {low:g} and {high:g}: {resolved['nu']:g}.")
    if groups is not None and len(groups) != p:
        raise InputError(f"There are {p} predictors but {len(groups)} group labels.")
    labels = groups if prior.grouped and groups is not None else range(p)
    codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    setting = Setting(
        name, resolved, n, p, tuple(codes[label] for label in labels), information or n, link
    )
    if prior.check:
        prior.check(setting)
    return setting

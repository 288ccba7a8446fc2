"""All that differs between families of a response."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError, listing
from priorbench.core.modules import definition
from priorbench.core.options import check_options
from priorbench.families.parts.links import LINKS
from priorbench.families.parts.names import check_family_name
from priorbench.families.parts.predictive import Predictive, by_simulation


@dataclass(frozen=True)
class Family(ABC):
    """`scale` below is each row's exposure or number of trials, so the mean is scale · rate."""

    name: str
    link: str
    options: tuple[tuple[str, float], ...] = ()

    links: ClassVar[tuple[str, ...]]  # the first is the default
    scale_role: ClassVar[str | None] = None  # "exposure" or "trials"
    dispersion: ClassVar[str | None] = None
    dispersion_prior: ClassVar[str] = ""
    dispersion_has_moments: ClassVar[bool] = True
    variance_has_free_factor: ClassVar[bool] = False
    dispersion_power: ClassVar[int] = 0  # the information is in proportion to this power of it
    needs_proper_sigma: ClassVar[bool] = False
    discounts_outliers: ClassVar[bool] = False  # and so its posterior may have several modes
    defaults: ClassVar[dict[str, float]] = {}  # of its options

    @staticmethod
    def named(name: str, link: str | None = None, options: Any = ()) -> "Family":
        check_family_name(name)
        kind: type[Family] = definition(reference_to(name))
        if link not in (None, *kind.links):
            raise InputError(
                f"The {name} family takes the link {listing(kind.links)}, not {link!r}."
            )
        check_options(name, dict(options), kind.defaults)
        given = tuple((key, float(value)) for key, value in sorted(dict(options).items()))
        return kind(name, link or kind.links[0], given)

    @property
    def constants(self) -> dict[str, float]:
        return self.defaults | dict(self.options)

    def information(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        """Each row's Fisher information on its linear predictor."""
        variance = np.maximum(self.variance(eta, scale, dispersion), 1e-300)
        return (scale * self.slope(eta)) ** 2 / variance * dispersion**self.dispersion_power

    def row_influence(self, y: Floats, eta: Floats, dispersion: Any) -> Any:
        """The factor by which a row's distance from the fit changes its pull on it."""
        return 1.0

    def null_information(self, eta: float, scale: Floats) -> Floats:
        """At a dispersion that adds nothing to the variance function; 1 in a linear family."""
        if self.is_linear:
            return np.ones(len(scale))
        dispersion = 1.0 if self.variance_has_free_factor else np.inf
        return np.asarray(self.information(np.full(len(scale), eta), scale, dispersion))

    @property
    def is_linear(self) -> bool:
        """Whether the coefficients have the units of the response."""
        return self.link == "identity"

    def rate(self, eta: Any) -> Floats:
        return np.asarray(LINKS[self.link].rate(eta))

    def linear_predictor(self, rate: Any) -> Floats:
        return np.asarray(LINKS[self.link].linear_predictor(rate))

    def slope(self, eta: Floats) -> Floats:
        return np.asarray(LINKS[self.link].slope(eta))

    def unit_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Floats:
        """Without the variance's free factor, as is customary."""
        return np.asarray(2 * np.maximum(self.half_deviance(y, eta, scale, dispersion), 0.0))

    def possible(self, y: Floats, scale: Floats) -> tuple[Flags, str]:
        """Which responses are possible, and what a response must be."""
        return np.ones(len(y), bool), ""

    def extremes(self, y: Floats, scale: Floats) -> Floats:
        """-1 or 1 for a response whose likelihood grows as the linear predictor falls or rises
        without end, and else 0."""
        return np.zeros(len(y))

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        """A family whose noise is added or multiplied need not simulate each row."""
        return by_simulation(self.simulate, dispersions, chances)

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        """From its prior. That of σ is taken to be C⁺(1)."""
        return 1.0

    @abstractmethod
    def variance(self, eta: Floats, scale: Floats, dispersion: Any) -> Any:
        """The variance function V."""

    @abstractmethod
    def half_deviance(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any: ...

    @abstractmethod
    def log_likelihood(self, y: Floats, eta: Floats, scale: Floats, dispersion: Any) -> Any: ...

    @abstractmethod
    def simulate(self, rng: np.random.Generator, eta: Any, scale: Any, dispersion: Any) -> Any: ...

    @abstractmethod
    def in_pymc(self, y: Any, eta: Any, scale: Any) -> tuple[Any, Any]:
        """Each row's log likelihood, up to terms in y alone, and the dispersion or None.

        A linear family has no exposure, and gets σ as the scale.
        """


def reference_to(family: str, part: str = "FAMILY") -> str:
    return f"priorbench.families.{family}:{part}"

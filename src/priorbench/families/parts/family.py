"""All that differs between families of a response."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, listing
from priorbench.core.modules import definition
from priorbench.core.options import check_options
from priorbench.core.response import Response
from priorbench.families.parts.kinds import AMOUNTS, Kind
from priorbench.families.parts.links import LINKS, Link
from priorbench.families.parts.names import check_family_name
from priorbench.families.parts.predictive import Predictive, by_simulation

# Overdispersion is reported if its score statistic and Pearson's estimate both exceed these.
CLEAR_SCORE, NOTABLE_DISPERSION = 3.5, 1.25


@dataclass(frozen=True)
class Family(ABC):
    name: str
    link: str
    options: tuple[tuple[str, float], ...] = ()
    horizon: float | None = None  # for a time to event: risks are those by this time

    links: ClassVar[tuple[str, ...]]  # the first is the default
    kind: ClassVar[Kind] = AMOUNTS
    is_gaussian: ClassVar[bool] = False  # and so a regression reduces to its sums of squares
    dispersion: ClassVar[str | None] = None
    dispersion_prior: ClassVar[str] = ""
    dispersion_has_moments: ClassVar[bool] = True
    variance_has_free_factor: ClassVar[bool] = False
    dispersion_power: ClassVar[int] = 0  # the information is in proportion to this power of it
    needs_proper_sigma: ClassVar[bool] = False
    discounts_outliers: ClassVar[bool] = False  # and so its posterior may have several modes
    defaults: ClassVar[dict[str, float]] = {}  # of its options

    @staticmethod
    def named(
        name: str, link: str | None = None, options: Any = (), horizon: float | None = None
    ) -> "Family":
        check_family_name(name)
        kind: type[Family] = definition(reference_to(name))
        if link not in (None, *kind.links):
            raise InputError(
                f"The {name} family takes the link {listing(kind.links)}, not {link!r}."
            )
        check_options(name, dict(options), kind.defaults)
        given = tuple((key, float(value)) for key, value in sorted(dict(options).items()))
        return kind(name, link or kind.links[0], given, horizon)

    @property
    def constants(self) -> dict[str, float]:
        return self.defaults | dict(self.options)

    @property
    def has_intercept(self) -> bool:
        """Otherwise it has a baseline hazard."""
        return not self.kind.is_timed

    @property
    def of_predictions(self) -> "Family":
        """That of what it predicts: the response, or whether its event comes by the horizon."""
        return self

    @property
    def given_denominators(self) -> "Family":
        """That of the rows, if their `denominators` are taken as known."""
        return self

    def denominators(self, response: Response, eta: Floats, weights: Floats) -> Floats:
        """What each row's rate is multiplied by, to give its mean. `eta` has a row for each, and
        may have columns."""
        return response.denominator if eta.ndim == 1 else response.denominator[:, None]

    def given(self, response: Response, eta: Floats, weights: Floats) -> Response:
        """With the `denominators` at this linear predictor."""
        return Response(response.values, self.denominators(response, eta, weights))

    def information(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        """Each row's Fisher information on its linear predictor."""
        variance = np.maximum(self.variance(eta, denominator, dispersion), 1e-300)
        return (denominator * self.slope(eta)) ** 2 / variance * dispersion**self.dispersion_power

    def row_influence(self, y: Floats, eta: Floats, dispersion: Any) -> Any:
        """The factor by which a row's distance from the fit changes its pull on it."""
        return 1.0

    def null_information(self, eta: float, denominator: Floats) -> Floats:
        """At a dispersion that adds nothing to the variance function; 1 in a linear family."""
        if self.is_linear:
            return np.ones(len(denominator))
        dispersion = 1.0 if self.variance_has_free_factor else np.inf
        return np.asarray(self.information(np.full(len(denominator), eta), denominator, dispersion))

    @property
    def is_linear(self) -> bool:
        """Whether the coefficients have the units of the response."""
        return self.link == "identity"

    @property
    def link_function(self) -> Link:
        return LINKS[self.link]

    @property
    def ratio_name(self) -> str | None:
        """What exp(β) is, if it is a ratio."""
        return self.link_function.ratio

    def rate(self, eta: Any) -> Floats:
        return np.asarray(self.link_function.rate(eta))

    def linear_predictor(self, rate: Any) -> Floats:
        return np.asarray(self.link_function.linear_predictor(rate))

    def slope(self, eta: Floats) -> Floats:
        return np.asarray(self.link_function.slope(eta))

    def unit_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Floats:
        """Without the variance's free factor, as is customary."""
        return np.asarray(2 * np.maximum(self.half_deviance(response, eta, dispersion), 0.0))

    def divergence(self, rates: Floats, eta: Floats) -> Floats:
        """What a projection minimises: each row's deviance from these rates."""
        return self.unit_deviance(Response.of(rates), eta, 1.0)

    def widened(self, dispersions: Floats, rates: Floats, fitted: Floats, weights: Any) -> Floats:
        """The dispersions of a projection, whose rates are `fitted`. What it cannot explain joins
        its noise. This matches the variance, where 1/dispersion multiplies the squared mean."""
        lost = np.average((rates / fitted - 1) ** 2, 1, weights)
        return np.asarray(1 / (1 / dispersions + (1 + 1 / dispersions) * lost))

    def check(self, response: Response) -> None:
        """Refuse possible values from which this family cannot be fitted."""
        self.kind.check_varies(response)

    def doubts(self, response: Response, mean: Floats, weights: Floats, slopes: int) -> list[str]:
        """Signs that this family does not suit a response with these fitted means."""
        return []

    def predictive(self, dispersions: Floats, chances: Floats) -> Predictive:
        """A family whose noise is added or multiplied need not simulate each row."""
        return by_simulation(self.simulate, dispersions, chances)

    def draw_dispersion(self, rng: np.random.Generator) -> float:
        """From its prior. That of σ is taken to be C⁺(1)."""
        return 1.0

    @abstractmethod
    def variance(self, eta: Floats, denominator: Floats, dispersion: Any) -> Any:
        """The variance function V."""

    @abstractmethod
    def half_deviance(self, response: Response, eta: Floats, dispersion: Any) -> Any: ...

    @abstractmethod
    def log_likelihood(self, response: Response, eta: Floats, dispersion: Any) -> Any: ...

    @abstractmethod
    def simulate(
        self, rng: np.random.Generator, eta: Any, denominator: Any, dispersion: Any
    ) -> Any: ...

    @abstractmethod
    def in_pymc(self, y: Any, eta: Any, denominator: Any) -> tuple[Any, Any]:
        """Each row's log likelihood, up to terms in y alone, and the dispersion or None.

        A linear family has no exposure, and gets σ in its place.
        """


def reference_to(family: str, part: str = "FAMILY") -> str:
    return f"priorbench.families.{family}:{part}"

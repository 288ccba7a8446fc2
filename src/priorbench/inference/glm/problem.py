"""A generalised linear model in the units that its prior is stated in, as both engines take it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.layout import Draws, Layout
from priorbench.core.modules import definition
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.core.response import Response
from priorbench.families.parts.family import Family, reference_to
from priorbench.inference.clusters.terms import Term, in_user_units, make_terms
from priorbench.numerics.scaling import (
    centre_and_spread,
    check_representable,
    check_unscaled,
    half_gaps,
    standardised,
)

KEPT_SCALE, INTERCEPT_SCALE = 2.5, 10.0
_CLUSTER_SCALE = 2.5


class StudentPrior(NamedTuple):
    """On each shrunk slope by itself, with a scale that does not follow σ."""

    scale: float
    nu: float  # infinite for a normal


class Points(NamedTuple):
    """Draws or modes, at which the likelihood's curvature is averaged."""

    coefficients: Floats  # coefficient x point
    dispersions: Floats

    @classmethod
    def at(cls, beta: Floats, dispersion: float) -> "Points":
        return cls(beta[:, None], np.array([dispersion]))

    @classmethod
    def among(cls, chains: Iterable[Draws], skipped: int) -> "Points":
        """Of each chain, all but the first draws."""
        kept = [(own.coefficients[:, skipped:], own.dispersion[0, skipped:]) for own in chains]
        return cls(*map(np.hstack, zip(*kept, strict=True)))


class Guess(NamedTuple):
    """Typical values in a model with random effects."""

    beta: Floats
    dispersion: float
    roots: Sequence[Floats]  # of each term's covariance
    values: Floats  # of each effect, through all the terms
    targets: Floats = np.empty(0)  # the same for the `whitened` terms, once they are centred

    def whitened(self, terms: Sequence[Term]) -> list[Term]:
        """With multipliers whose effects would be independent standard normals."""
        pairs = zip(terms, self.roots, strict=True)
        return [term._replace(multipliers=root.T @ term.multipliers) for term, root in pairs]


@dataclass(frozen=True)
class Problem:
    """The first coefficients are `fixed`, the intercept and the kept ones, under normal priors."""

    family: Family
    columns: Floats  # coefficient x row
    response: Response
    weights: Floats
    location: float  # of the intercept's prior; the others' is 0
    precisions: Floats  # of the fixed coefficients' priors; 0 is flat
    sigma_scale: float  # of σ's half-Cauchy prior in a linear family; 0 for p(σ) ∝ 1/σ
    order: Integers  # the user's column for each slope
    x_centre: Floats
    x_unit: Floats
    origin: float  # the user's linear predictor is origin + unit · ours
    unit: float
    runs_off: bool = False  # separation leaves the posterior with the prior's heavy tails
    terms: Sequence[Term] = ()  # of random effects
    # If the columns are centred for them, and have more rows: see inference.clusters.centring.
    centring: Guess | None = None

    @property
    def y(self) -> Floats:
        return self.response.values

    @property
    def cluster_scales(self) -> Floats:
        """Of the prior of each term's sds."""
        usual = _CLUSTER_SCALE
        if self.family.is_linear:
            usual = self.unit * float(centre_and_spread(self.y, self.weights)[2])
        return np.array([term.clustering.prior_scale or usual for term in self.terms]) / self.unit

    @property
    def fixed(self) -> int:
        return len(self.precisions)

    def denominators(self, eta: Floats) -> Floats:
        return self.family.denominators(self.response, eta, self.weights)

    @cached_property
    def null_response(self) -> Response:
        """With the denominators that it has if all rows are alike."""
        return self.family.given(self.response, np.zeros(len(self.y)), self.weights)

    @property
    def null_intercept(self) -> float:
        return float(self.family.linear_predictor(self.null_response.mean_rate(self.weights)))

    @property
    def information(self) -> float:
        """On the intercept alone, at the centre of its prior."""
        return float(
            self.weights
            @ self.family.null_information(self.location, self.null_response.denominator)
        )

    def working_residuals(self, eta: Floats) -> Floats:
        """The step in each row's linear predictor that Fisher scoring aims at."""
        with np.errstate(all="ignore"):
            steps = (self.y / self.denominators(eta) - self.family.rate(eta)) / self.family.slope(
                eta
            )
        return np.nan_to_num(steps, posinf=0.0, neginf=0.0)

    @property
    def kernels(self) -> Any:
        return definition(reference_to(self.family.name, "KERNELS"))[self.family.link]

    @cached_property
    def for_kernels(self) -> tuple[Floats, Floats, Floats]:
        """The rows, the tally and the constants that the family's kernels take."""
        values, places = np.unique(self.y, return_inverse=True)
        return (
            self.kernels.table(self.response, self.weights),
            np.array([values, np.bincount(places, self.weights)], float),
            np.array([*self.family.constants.values()], float),
        )

    @property
    def layout(self) -> Layout:
        return Layout(
            coefficients=len(self.columns),
            has_dispersion=bool(self.family.dispersion),
            group_parameters=sum(len(term.free_entries[0]) for term in self.terms),
            group_effects=self.terms[-1].span.stop if self.terms else 0,
        )

    def to_user_units(self, draws: Draws) -> Posterior:
        coefficients = np.empty(draws.coefficients.shape)
        slopes, auxiliary = coefficients[1:], {}
        with np.errstate(over="ignore", invalid="ignore"):
            units = self.unit / self.x_unit
            slopes[self.order] = draws.coefficients[1:] * units[self.order, None, None]
            shift = np.tensordot(self.x_centre, slopes, 1)
            coefficients[0] = self.origin + self.unit * draws.coefficients[0] - shift
            if name := self.family.dispersion:
                auxiliary[name] = draws.dispersion[0] * (
                    self.unit if self.family.is_linear else 1.0
                )
        check_representable(coefficients[0], units)
        effects = in_user_units(self.terms, draws.group_roots, draws.random_effects, self.unit)
        return Posterior(coefficients, auxiliary, effects)


def make_problem(
    data: Observations,
    family: Family,
    standardize: bool,
    centre: bool = True,
    intercept_scale: float | None = None,
    sigma_scale: float | None = None,
    mean_rate: float | None = None,
) -> Problem:
    """`sigma_scale` and `mean_rate` are in the units of y, and by default come from the data.
    By default a linear family's intercept is flat."""
    weights = data.frequencies
    x, x_centre, x_unit = standardised(data.x, data.weights, data.units)
    if not standardize:
        check_unscaled(np.append(x_unit, 1.0))
        x, x_unit = x * x_unit if centre else data.x, np.ones(len(x_unit))
    elif not family.is_linear:
        # Divided by its sd, a rare level would get a huge prior.
        gaps = np.nan_to_num(half_gaps(x), nan=1.0)
        x, x_unit = x / gaps, x_unit * gaps
    y, origin, unit, y_sd = data.y, 0.0, 1.0, 1.0
    if family.is_linear:
        scaled, mean, spread = centre_and_spread(y, data.weights)
        y_sd = float(spread)
        origin, unit = float(mean) * centre, y_sd if standardize else 1.0
        y = scaled if standardize else y - origin
    elif family.link_function.needs_positive and standardize:
        unit = 1 / float(np.average(y, weights=weights))
        y = y * unit
    order, kept = np.argsort(data.shrunk, kind="stable"), int((~data.shrunk).sum())
    columns = np.empty((len(order) + 1, len(y)))
    columns[0], columns[1:] = 1.0, x.T[order]
    is_flat = family.is_linear or not family.has_intercept
    intercept_scale = intercept_scale or (np.inf if is_flat else INTERCEPT_SCALE)
    kept_scale = np.inf if family.is_gaussian else KEPT_SCALE
    scales = np.full(len(order), kept_scale)
    if data.guard_sds is not None:
        of_guards = data.guard_sds * x_unit * (y_sd / unit if family.is_linear else 1.0)
        scales = np.where(data.guards, of_guards, scales)
    precisions = np.append(intercept_scale, scales[order[:kept]]) ** -2.0
    response = replace(data.response, values=y)
    rate = mean_rate * unit if mean_rate else response.mean_rate(weights)
    location = float(family.linear_predictor(rate)) if centre and family.has_intercept else 0.0
    return Problem(
        family=family,
        columns=columns,
        response=response,
        weights=weights,
        location=location,
        precisions=precisions,
        sigma_scale=float((sigma_scale or y_sd * family.needs_proper_sigma) / unit),
        order=order,
        x_centre=x_centre * centre,
        x_unit=x_unit,
        origin=origin,
        unit=unit,
        terms=make_terms(data.clusters, weights, family.is_linear),
    )

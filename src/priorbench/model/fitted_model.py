"""The one place where coefficients meet rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.clusters import Clustering
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Rows
from priorbench.core.posterior import Posterior, pooled
from priorbench.families.parts.family import Family

COMPLETIONS = 200  # of a new row that has missing values
_NODES = 24  # of the quadrature over random effects
_VALUES_AT_ONCE, _CELLS_AT_ONCE = 200_000, 5_000_000


@dataclass(frozen=True)
class FittedModel:
    """A family, and draws of its parameters. An estimate without a posterior is a single draw.

    Results are laid out as row x pooled draw. A row in a new group has its random effects
    integrated over. A row with missing values has the draws shared out among its completions.
    """

    family: Family
    posterior: Posterior

    @classmethod
    def of(cls, family: Family, fitted: Fitted) -> "FittedModel":
        return cls(family, fitted.posterior or Posterior.at(fitted.coefficients))

    @classmethod
    def at_estimate(cls, family: Family, fitted: Fitted) -> "FittedModel":
        return cls.of(family, fitted).at_centre(fitted.coefficients)

    def at_centre(self, coefficients: Floats | None = None) -> "FittedModel":
        """One draw: these coefficients or else their mean, the mean of any random effects, and
        the median of any dispersion, which may have no mean."""
        given = self.posterior
        if coefficients is not None:
            given = replace(given, coefficients=coefficients[:, None, None])
        means = given.map(lambda draws: draws.mean(axis=(-2, -1), keepdims=True))
        medians = {name: np.median(own, keepdims=True) for name, own in given.auxiliary.items()}
        return replace(self, posterior=replace(means, auxiliary=medians))

    @cached_property
    def _slopes(self) -> Floats:
        return np.ascontiguousarray(pooled(self.posterior.slopes))

    def _slices(self, count: int) -> Iterator[slice]:
        step = max(_VALUES_AT_ONCE // self.posterior.size, 1)
        return (slice(start, start + step) for start in range(0, count, step))

    def _require_mean(self, eta: Floats) -> None:
        if self.family.link_function.needs_positive and eta.min() <= 0:
            raise InputError(
                f"A row is too far from the data: the {self.family.link} link gives it no mean."
            )

    def parts(self, rows: Rows) -> Iterator[Rows]:
        """So few rows at a time that their results stay small."""
        return (rows.part(some) for some in self._slices(len(rows.x)))

    def linear_predictor(self, rows: Rows) -> Floats:
        """Rows that name no groups get no random effects."""
        eta, size = _times_slopes(rows, self._slopes), self.posterior.size
        eta += pooled(self.posterior.intercept)
        terms = zip(self.posterior.random_effects, rows.clusters, strict=False)
        for term, (drawn, clustering) in enumerate(terms):
            intercepts, *slopes = drawn.of_rows(clustering.levels, term)
            eta += intercepts
            for slope, x in zip(slopes, _slope_columns(rows, clustering, size), strict=True):
                eta += slope * x
        return eta

    def rate(self, rows: Rows) -> Floats:
        return self.family.rate(self.linear_predictor(rows))

    def mean(self, rows: Rows) -> Floats:
        return rows.response.denominator[:, None] * self.rate(rows)

    @cached_property
    def of_predictions(self) -> "FittedModel":
        """The model of what is predicted. For a time to event, that is the event by the horizon."""
        posterior, family = self.posterior, self.family
        if posterior.baseline is None:
            return self
        coefficients = posterior.coefficients.copy()
        coefficients[0] += self._log_baseline.reshape(posterior.intercept.shape)
        shifted = replace(posterior, coefficients=coefficients, baseline=None)
        return FittedModel(family.of_predictions, shifted)

    @cached_property
    def _log_baseline(self) -> Floats:
        assert self.posterior.baseline
        return np.log(np.maximum(self.posterior.baseline.at(self.family.horizon), 1e-300))

    def predicted_rate(self, eta: Floats) -> Floats:
        """The rate under `of_predictions`, from this model's linear predictor."""
        shifted = eta if self.posterior.baseline is None else eta + self._log_baseline
        return self.family.of_predictions.rate(shifted)

    def expected_rate(self, rows: Rows) -> Floats:
        """Each row's, averaged over the draws."""
        return np.concatenate([self.rate(part).mean(axis=1) for part in self.parts(rows)])

    def average_rate(self, x: Floats, weights: Floats) -> Floats:
        """For each draw: over these rows, and over all the new groups that they might be in."""
        intercept, shares = pooled(self.posterior.intercept), weights / weights.sum()
        if self.family.is_linear:
            return np.asarray(intercept + shares @ x @ self._slopes)
        nodes, chances = np.zeros(1), np.ones(1)
        if terms := self.posterior.random_effects:
            nodes, chances = np.polynomial.hermite_e.hermegauss(_NODES)
        total = np.zeros(self.posterior.size)
        for some in self._slices(len(x)):
            eta = x[some] @ self._slopes + intercept
            self._require_mean(eta)
            sd = np.sqrt(
                sum(term.variance_at(x[some, list(term.slopes.columns)]) for term in terms)
            )
            for node, chance in zip(nodes, chances / chances.sum(), strict=True):
                total += chance * shares[some] @ self.family.rate(eta + node * sd)
        return total

    def log_likelihood(self, rows: Rows, eta: Floats | None = None) -> Floats:
        """`eta` spares working out the rows' linear predictor again."""
        eta = self.linear_predictor(rows) if eta is None else eta
        if baseline := self.posterior.baseline:
            return baseline.log_likelihood(rows.y, rows.response.denominator, eta)
        each = self.family.log_likelihood(rows.response[:, None], eta, self.posterior.dispersions)
        return np.asarray(each)

    def simulate(self, rows: Rows, count: int, rng: np.random.Generator) -> Floats:
        """New responses, as draw x row. Rows of one new group share its random effects."""
        used = np.arange(count) * self.posterior.size // count
        # Posterior draws repeat when more are asked for than there are. Copy them last.
        distinct, repeats = np.unique(used, return_inverse=True)
        eta = pooled(self.posterior.intercept)[distinct]
        eta = (eta + _times_slopes(rows, self._slopes[:, distinct])).T[repeats]
        for term, clustering in zip(self.posterior.random_effects, rows.clusters, strict=True):
            intercepts, *slopes = term.drawn_for(clustering.levels, used, rng)
            eta += intercepts.T
            columns = _slope_columns(rows, clustering, len(distinct))
            for slope, x in zip(slopes, columns, strict=True):
                eta += (slope * x[:, repeats]).T
        self._require_mean(eta)
        dispersions = self.posterior.dispersions[used, None]
        drawn = self.family.simulate(rng, eta, rows.response.denominator, dispersions)
        return np.asarray(drawn, float)

    def doubts(self, rows: Rows) -> list[str]:
        """Signs that the family does not suit the rows that were fitted."""
        mean = rows.response.denominator * self.expected_rate(rows)
        return self.family.doubts(rows.response, mean, rows.frequencies, rows.x.shape[1])


def _slope_columns(rows: Rows, clustering: Clustering, draws: int) -> Iterator[Floats]:
    """Each as row x draw, since a missing value is completed in several ways."""
    for column, values in zip(clustering.slopes.columns, clustering.slope_columns.T, strict=True):
        if np.isnan(values).any():
            alone = np.zeros((rows.x.shape[1], draws))
            alone[column] = 1.0
            yield _times_slopes(rows, alone)
        else:
            yield np.broadcast_to(values[:, None], (len(values), draws))


def _times_slopes(rows: Rows, slopes: Floats) -> Floats:
    products = rows.x @ slopes
    if rows.completions is None:
        return products
    incomplete = np.flatnonzero(np.isnan(rows.x).any(axis=1))
    step = max(_CELLS_AT_ONCE // (COMPLETIONS * rows.x.shape[1]), 1)
    for start in range(0, len(incomplete), step):
        some = incomplete[start : start + step]
        completions = rows.completions(some)
        ends = np.arange(len(completions) + 1) * slopes.shape[1] // len(completions)
        for x, (first, last) in zip(completions, pairwise(ends), strict=True):
            products[some, first:last] = x @ slopes[:, first:last]
    return products

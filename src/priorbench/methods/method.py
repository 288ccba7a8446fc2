"""What both doors, a user's table and a study, know of a method."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.modules import definition
from priorbench.core.observations import Observations
from priorbench.core.options import check_options
from priorbench.core.posterior import Posterior, Sampling
from priorbench.core.table_task import TableTask
from priorbench.families.parts import family as families
from priorbench.methods.engines import LEAST_SQUARES, Engine
from priorbench.methods.identification import check_clusters
from priorbench.methods.recoding import Recoded
from priorbench.model.baselines import with_baseline
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.threads import workers

# Of weighted rows written out. A path of penalties holds some 100 numbers for each held-out row.
_MOST_ROWS, _MOST_CELLS = 2_000_000, 20_000_000


class Description(NamedTuple):
    label: str
    statement: str
    constants: Mapping[str, Any]


@dataclass(frozen=True)
class Method(ABC):
    name: str
    options: Mapping[str, Any]
    family: families.Family
    standardize: bool
    sampling: Sampling
    resamples: int = 0  # for a method whose intervals come from the bootstrap
    engine: Engine = LEAST_SQUARES
    guard: bool = True  # whether a shrinkage prior keeps confounders out of the kept slopes

    kind: ClassVar[str] = "full"  # Bayes; reports group methods by this
    needs_predictors: ClassVar[bool] = True
    takes_constants: ClassVar[bool] = False  # as columns
    takes_kept: ClassVar[bool] = False
    shrinks: ClassVar[bool] = False  # by a prior that learns how much
    takes_weights: ClassVar[bool] = False  # otherwise it gets each row as often as it was seen

    @property
    def prior(self) -> str:
        """The prior that this is a form of, if any."""
        return self.name

    @property
    def known_options(self) -> Collection[str]:
        return ()

    @property
    def grouped(self) -> bool:
        return False

    @property
    def needs_full_rank(self) -> bool:
        return False

    @property
    def recodes(self) -> bool:
        """Whether the columns' coding would matter, so that it takes `Observations.coding`."""
        return False

    @property
    def code(self) -> list[str]:
        """The definitions that a fit runs, those that are loaded by name included."""
        own = f"{type(self).__module__}:{type(self).__name__}"
        return [own, families.reference_to(self.family.name), *filter(None, [self.engine.sampler])]

    def suits(self, n: int, p: int) -> bool:
        return True

    def check(self, n: int, p: int) -> None:
        """Refuse options that are wrong for data of this shape."""
        check_options(self.name, self.options, self.known_options)

    def fit(self, data: Observations, seed: int) -> Fitted:
        """A seed and not a generator, as each chain and fold derives its own stream by name."""
        if self.needs_predictors and not data.shrunk.any():
            raise InputError("There are no predictors to shrink. Use the normal or the flat prior.")
        if not (self.takes_kept or data.shrunk.all()):
            raise InputError(f"{self.name} cannot keep terms unshrunk. A shrinkage prior can.")
        if data.clusters:
            check_clusters(data, self.family)
        if not self.takes_weights and data.weights is not None:
            self._check_can_write_out(data)
            data = data.written_out()
        with workers(1):
            recoded = Recoded.of(data if self.recodes else replace(data, coding=None), self.family)
            self.check(data.count, int(recoded.data.shrunk.sum()))
            recoded = self.with_kept(recoded)
            reported = None if recoded.matrix is None else recoded.mapped
            method = replace(self, sampling=replace(self.sampling, reported=reported))
            fitted = recoded.to_user(method.estimate(recoded.data, seed))
            return with_baseline(self.family, fitted, data, seed)

    def analyse(self, task: TableTask, seed: int) -> Fitted:
        """For a method that a study hands a whole table."""
        raise InputError(f"{self.name} takes a matrix of predictors, and not a table.")

    def with_kept(self, recoded: Recoded) -> Recoded:
        """The columns, as this method's treatment of kept slopes needs them."""
        return recoded.with_independent_kept() if self.family.is_gaussian else recoded

    def _check_can_write_out(self, data: Observations) -> None:
        cause = f"{self.name} needs each row written out as often as its weight says"
        if (data.frequencies % 1).any():
            raise InputError(f"{cause}, so the weights must be whole numbers.")
        if data.count > _MOST_ROWS or data.count * (data.x.shape[1] + 1) > _MOST_CELLS:
            raise InputError(
                f"{cause}, and the limits are {_MOST_ROWS:,} rows and {_MOST_CELLS:,} cells. "
                "A shrinkage prior has no such limit."
            )

    def sample(self, problem: Any, prior: Any, seed: int, **more: Any) -> Posterior:
        posterior: Posterior = definition(self.engine.sampler)(
            problem, prior, self.sampling, seed, **more
        )
        return posterior

    @abstractmethod
    def estimate(self, data: Observations, seed: int) -> Fitted: ...

    @abstractmethod
    def describe(self) -> Description: ...

    def describe_fit(self) -> list[str]:
        label, statement, constants = self.describe()
        return [label, statement, *describe_constants(constants)]


def describe_constants(constants: Mapping[str, Any]) -> list[str]:
    words = (f"{key} = {value}".removesuffix(".0") for key, value in constants.items())
    return ["with " + ", ".join(words)] if constants else []


def _check_events(family: families.Family, train: Observations) -> None:
    """The table has both outcomes, so training rows with one have lost the other to a fold."""
    if outcome := family.kind.absent_outcome(train.response):
        raise InputError(
            f"Only one row has {outcome}, or so few that one fold holds them all. The other rows "
            "have nothing to learn from, so these data cannot be cross-validated."
        )


def fit_with_constants(method: Method, data: Observations, seed: int) -> Fitted:
    """For training rows that the user did not choose: a constant column gets coefficient 0."""
    _check_events(method.family, data)
    if method.takes_constants:
        return method.fit(data, seed)
    varying = data.x.min(axis=0) < data.x.max(axis=0)
    if (
        data.clusters
        or not method.family.is_linear
        or (varying.any() and data.y.min() < data.y.max())
    ):
        if data.coding and method.recodes:  # it leaves out those of its own columns
            return method.fit(data, seed)
        fitted = method.fit(data.with_columns(varying), seed)
    else:
        varying[:] = False
        _, mean, sd = centre_and_spread(data.y, data.weights)
        fitted = Fitted.posterior_mean(Posterior.at(mean, sigma=float(sd)), [])
    if varying.all():
        return fitted
    places = 1 + np.cumsum(varying)[~varying]
    return fitted.with_coefficients(lambda values: np.insert(values, places, 0.0, axis=0))

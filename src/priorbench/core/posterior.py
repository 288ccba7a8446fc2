"""What every sampler is asked for, and what it hands back."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.baseline import Baseline
from priorbench.core.clusters import RandomEffects
from priorbench.core.errors import InputError

Progress = Callable[[str, float], None]  # what is going on, and the share of it that is done


class Caution(NamedTuple):
    """A warning. Programs go by its kind, such as "separation", and people by its message."""

    kind: str
    message: str


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")


def check_cores(cores: object) -> None:
    if cores is not None:
        check_whole("cores", cores, 1, 10_000)


@dataclass(frozen=True)
class Sampling:
    ess: int = 400
    chains: int = 4
    max_iterations: int | None = None  # for each chain; by default set from the size of the data
    cores: int | None = None
    progress: Progress | None = None
    # If the user's slopes are not the sampler's: from its coefficients to those reported.
    reported: Callable[[Floats], Floats] | None = None

    def __post_init__(self) -> None:
        check_whole("ess", self.ess, 10, 1_000_000)
        check_whole("chains", self.chains, 2, 64)
        check_cores(self.cores)
        if self.max_iterations is not None:
            check_whole("max_iterations", self.max_iterations, 20, 10**9)


@dataclass(frozen=True)
class Convergence:
    """Draws that need no chain have these defaults."""

    converged: bool = True
    worst_rhat: float = math.nan
    least_ess: float = math.nan  # over the parameters, in the bulk and in the tails
    iterations: int = 0
    divergences: int = 0  # of NUTS; a single one means that it has not converged
    cautions: Sequence[Caution] = ()


@dataclass(frozen=True)
class Posterior:
    """Draws in the user's units. The last two axes of each array are chain and draw."""

    coefficients: Floats  # the intercept, and then the slopes
    auxiliary: Mapping[str, Floats] = field(default_factory=dict)  # the family's own, as "sigma"
    random_effects: Sequence[RandomEffects] = ()
    hyperparameters: Mapping[str, Floats] = field(default_factory=dict)  # any that are reported
    convergence: Convergence = Convergence()
    # Of a family that has one. The intercept then only centres the linear predictor.
    baseline: Baseline | None = None

    @classmethod
    def from_stacked(cls, values: Floats, dispersion: str | None) -> "Posterior":
        """The inverse of `stacked`, given the name of any dispersion."""
        return cls(values[:-1], {dispersion: values[-1]}) if dispersion else cls(values)

    @classmethod
    def at(cls, coefficients: Floats, **auxiliary: float) -> "Posterior":
        """A point, as the only draw."""
        others = {name: np.full((1, 1), value) for name, value in auxiliary.items()}
        return cls(np.reshape(coefficients, (-1, 1, 1)), others)

    @property
    def intercept(self) -> Floats:
        return np.asarray(self.coefficients[0])

    @property
    def slopes(self) -> Floats:
        return self.coefficients[1:]

    @property
    def dispersions(self) -> Floats:
        """Pooled; 1 in a family that has none."""
        return pooled(next(iter(self.auxiliary.values()), np.ones_like(self.intercept)))

    @property
    def size(self) -> int:
        """The number of draws in all."""
        return self.intercept.size

    @property
    def stacked(self) -> Floats:
        """The coefficients, and below them the auxiliary parameters."""
        return np.vstack([self.coefficients, *(draws[None] for draws in self.auxiliary.values())])

    @property
    def scalars(self) -> dict[str, Floats]:
        """What a summary lists below the coefficients."""
        of_terms = (pair for term in self.random_effects for pair in term.scalars.items())
        return {**self.auxiliary, **dict(of_terms)}

    @property
    def parameters(self) -> Floats:
        """The draws of each row of a summary."""
        return np.vstack([self.coefficients, *(draws[None] for draws in self.scalars.values())])

    def map(self, function: Callable[[Floats], Floats]) -> "Posterior":
        """With this function applied to the draws of every parameter."""
        return Posterior.combined([self], lambda each: function(each[0]), self.convergence)

    @staticmethod
    def combined(
        parts: Sequence["Posterior"],
        function: Callable[[list[Floats]], Floats],
        convergence: Convergence,
    ) -> "Posterior":
        """The function makes each parameter's draws from those that it has in all the parts."""

        def by_name(each: list[Mapping[str, Floats]]) -> dict[str, Floats]:
            return {name: function([own[name] for own in each]) for name in each[0]}

        random_effects = [
            terms[0]._replace(
                root=function([term.root for term in terms]),
                values=function([term.values for term in terms]),
            )
            for terms in zip(*(part.random_effects for part in parts), strict=True)
        ]
        if baseline := parts[0].baseline:
            each = [part.baseline.cumulative for part in parts if part.baseline]
            baseline = baseline._replace(cumulative=function(each))
        return Posterior(
            function([part.coefficients for part in parts]),
            by_name([part.auxiliary for part in parts]),
            random_effects,
            by_name([part.hyperparameters for part in parts]),
            convergence,
            baseline,
        )

    def chosen(self, places: Integers | slice) -> "Posterior":
        """These of the pooled draws, as one chain."""
        return self.map(lambda draws: pooled(draws)[..., None, places])

    def thinned(self, length: int) -> "Posterior":
        """With at most so many draws in each chain, evenly spaced."""
        available = self.intercept.shape[1]
        places = np.linspace(0, available - 1, min(length, available)).astype(int)
        return self.map(lambda draws: draws[..., places])

    def thinned_to(self, size: int) -> "Posterior":
        """With about so many draws in all, evenly spaced in each chain."""
        return self.thinned(math.ceil(size / len(self.intercept)))

    def with_cautions(self, cautions: Sequence[Caution], fatal: bool = False) -> "Posterior":
        """After those that it has. With any that is `fatal`, it does not count as converged."""
        convergence = replace(
            self.convergence,
            converged=self.convergence.converged and not (fatal and cautions),
            cautions=[*self.convergence.cautions, *cautions],
        )
        return replace(self, convergence=convergence)


def pooled(draws: Floats) -> Floats:
    """With the chains one after another."""
    return draws.reshape(*draws.shape[:-2], draws.shape[-2] * draws.shape[-1])

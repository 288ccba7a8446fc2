"""What every sampler is asked for, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.clusters import Intercepts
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
    # If the user's slopes are not the sampler's: from a posterior's values to those reported.
    reported: Callable[[Floats], Floats] | None = None

    def __post_init__(self) -> None:
        check_whole("ess", self.ess, 10, 1_000_000)
        check_whole("chains", self.chains, 2, 64)
        check_cores(self.cores)
        if self.max_iterations is not None:
            check_whole("max_iterations", self.max_iterations, 20, 10**9)


@dataclass(frozen=True)
class Posterior:
    """Draws in the user's units, by name: "intercept", "slopes", both as "coefficients", and the
    family's dispersion, such as "sigma". The last two axes are chain and draw."""

    values: Floats  # all of these, stacked in that order
    converged: bool = True
    worst_rhat: float = float("nan")
    least_ess: float = float("nan")  # over the parameters, in the bulk and in the tails
    iterations: int = 0
    cautions: list[Caution] = field(default_factory=list)
    divergences: int = 0  # of NUTS; a single one means that it has not converged
    dispersion: str | None = "sigma"
    intercepts: Sequence[Intercepts] = ()  # random ones, of the same draws

    def __getitem__(self, name: str) -> Floats:
        end = len(self.values) - bool(self.dispersion)
        rows: dict[str | None, int | slice] = {self.dispersion: end, "intercept": 0}
        rows |= {"slopes": slice(1, end), "coefficients": slice(end)}
        return np.asarray(self.values[rows[name]])

    @property
    def warnings(self) -> list[str]:
        return [caution.message for caution in self.cautions]

    def reduced(self, of_draws: Callable[[Floats], Floats]) -> "Posterior":
        """With this function applied to the chains and draws of every parameter."""
        intercepts = [
            Intercepts(name, of_draws(sd), of_draws(values)) for name, sd, values in self.intercepts
        ]
        return Posterior(of_draws(self.values), dispersion=self.dispersion, intercepts=intercepts)

    def pooled(self, name: str) -> Floats:
        draws = self[name]
        return draws.reshape(*draws.shape[:-2], self.values[0].size)

    @property
    def dispersions(self) -> Floats:
        """Pooled; 1 in a family that has none."""
        return self.pooled(self.dispersion) if self.dispersion else np.ones(self.values[0].size)

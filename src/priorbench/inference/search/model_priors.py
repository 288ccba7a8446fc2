"""Priors over models. Each depends only on how many terms a model has."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, unknown
from priorbench.inference.search.names import MODEL_PRIORS


@dataclass(frozen=True)
class ModelPrior:
    name: str = "scott_berger"
    inclusion: float | None = None

    def __post_init__(self) -> None:
        if self.name not in MODEL_PRIORS:
            raise unknown("model prior", self.name, MODEL_PRIORS)
        if self.inclusion is not None and self.name != "bernoulli":
            raise InputError(
                f"An inclusion probability conflicts with the {self.name} model prior."
            )
        if self.inclusion is not None and not (
            isinstance(self.inclusion, Real) and 0 < self.inclusion < 1
        ):
            raise InputError(
                f"The inclusion probability must be between 0 and 1: {self.inclusion}."
            )

    def statement(self, restricted: bool = False) -> str:
        chance = f"each variable with probability {self.inclusion or 0.5:g}"
        detail = "uniform on the size, then within it" if self.name == "scott_berger" else chance
        if restricted:
            detail += "; restricted by strong heredity and renormalised"
        return f"Prior on models: {self.name}, {detail}"

    def log_probabilities(self, terms: int) -> Floats:
        """The log prior probability of one model of each size."""
        sizes = np.arange(terms + 1)
        if self.name == "scott_berger":
            ways = [math.lgamma(size + 1) + math.lgamma(terms - size + 1) for size in sizes]
            return np.array(ways) - math.lgamma(terms + 2)
        chance = self.inclusion or 0.5
        return sizes * math.log(chance) + (terms - sizes) * math.log1p(-chance)

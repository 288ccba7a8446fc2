"""What a method is given, and what it returns."""

import importlib
from dataclasses import dataclass

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.posterior import Posterior, Sampling
from priorbench.methods.kinds import Method, modules


@dataclass(frozen=True)
class Task:
    x: Floats
    y: Floats
    standardize: bool
    sampling: Sampling
    seed: int
    resamples: int = 0  # for a method whose intervals come from the bootstrap


@dataclass(frozen=True)
class Estimate:
    coefficients: Floats  # the intercept, then the slopes
    posterior: Posterior | None = None
    resampled: Floats | None = None  # coefficient x bootstrap resample
    at_bound: bool = False  # empirical Bayes ran into the end of its range
    wobble: Floats | None = None  # a square root of the Monte Carlo covariance that tuning adds

    @classmethod
    def posterior_mean(cls, posterior: Posterior) -> "Estimate":
        return cls(np.mean(posterior.draws[:-1], axis=(1, 2)), posterior)


def run_method(spec: Method, task: Task) -> Estimate:
    # Loading by name keeps one method's code out of another's digest, and out of its start-up.
    estimate: Estimate = importlib.import_module(modules(spec)[0]).estimate(spec, task)
    return estimate

"""Simulated data sets. Each depends only on the study's seed, the condition and the replicate."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, qr_triangle
from priorbench.core.errors import InputError
from priorbench.core.seeds import named_rng

Condition = Mapping[str, Any]
_PREDICTOR_KEYS = {
    "independent": set(),
    "equicorrelated": {"rho"},
    "autoregressive": {"rho"},
    "grouped": {"blocks", "noise"},
}


class Sample(NamedTuple):
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Replicate:
    """A training set, a test set and the truth."""

    x: Floats
    y: Floats
    x_test: Floats
    y_test: Floats
    beta: Floats
    sigma: float

    @cached_property
    def test_factor(self) -> Floats:
        """The mean squared error of (intercept, slopes) is |this · (intercept, slopes, -1)|²."""
        n = len(self.y_test)
        return qr_triangle(np.column_stack([np.ones(n), self.x_test, self.y_test]) / math.sqrt(n))

    @cached_property
    def fingerprint(self) -> float:
        """A weighted mean, which unlike a hash survives another machine's rounding."""
        values = np.concatenate([self.x.ravel(), self.y, self.x_test.ravel(), self.y_test])
        return float(np.mean(np.abs(values) * (2 + np.cos(np.arange(len(values))))))


def check_predictors(spec: Mapping[str, Any], p: int) -> None:
    wanted = _PREDICTOR_KEYS[spec["kind"]]
    if set(spec) - {"kind"} != wanted:
        keys = " and ".join(sorted(wanted)) or "no other key"
        raise InputError(f"predictors of kind {spec['kind']} take {keys}.")
    if spec["kind"] == "equicorrelated" and 1 + (p - 1) * spec["rho"] <= 0:
        raise InputError(f"predictors.rho must be above {-1 / (p - 1):.3g} for {p} predictors.")
    if sum(spec.get("blocks", [])) > p:
        raise InputError(f"predictors.blocks cover more than the {p} predictors.")


def draw_predictors(rng: np.random.Generator, n: int, p: int, spec: Mapping[str, Any]) -> Floats:
    """Built from explicit factors: a matrix square root would differ between processors."""
    x = rng.standard_normal((n, p))
    if spec["kind"] == "equicorrelated":
        own, common = math.sqrt(1 - spec["rho"]), math.sqrt(1 + (p - 1) * spec["rho"])
        return own * x + (common - own) * x.mean(axis=1, keepdims=True)
    if spec["kind"] == "autoregressive":
        for j in range(1, p):
            x[:, j] = spec["rho"] * x[:, j - 1] + math.sqrt(1 - spec["rho"] ** 2) * x[:, j]
    if spec["kind"] == "grouped":
        blocks = spec["blocks"]
        shared = np.repeat(rng.standard_normal((n, len(blocks))), blocks, axis=1)
        x[:, : sum(blocks)] = shared + spec["noise"] * x[:, : sum(blocks)]
    return x


def draw_sample(rng: np.random.Generator, n: int, condition: Condition) -> Sample:
    beta = np.array(condition["beta"], float)
    x = draw_predictors(rng, n, len(beta), condition["predictors"])
    return Sample(x, (x * beta).sum(axis=1) + condition["sigma"] * rng.standard_normal(n))


@dataclass(frozen=True)
class Scenario:
    seed: int
    name: str
    design: Condition

    def make(self, replicate: int) -> Replicate:
        design = self.design
        train, test = (
            draw_sample(
                named_rng(self.seed, "data", self.name, replicate, part), design[part], design
            )
            for part in ("n_train", "n_test")
        )
        return Replicate(*train, *test, np.array(design["beta"], float), design["sigma"])

"""Simulated data sets. Each depends only on the study's seed, the condition and the replicate."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, qr_triangle
from priorbench.core.seeds import named_rng

Condition = Mapping[str, Any]


class Sample(NamedTuple):
    x: Floats
    y: Floats


class Replicate(NamedTuple):
    """A training set, and its test set reduced to what squared errors depend on.

    The mean squared error of (intercept, slopes) is |test_factor (intercept, slopes, -1)|².
    """

    x: Floats
    y: Floats
    test_factor: Floats
    fingerprint: float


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


def draw_data(seed: int, name: str, condition: Condition, replicate: int) -> tuple[Sample, Sample]:
    """The training set and the test set."""
    train, test = (
        draw_sample(named_rng(seed, "data", name, replicate, part), condition[part], condition)
        for part in ("n_train", "n_test")
    )
    return train, test


def reduce_replicate(train: Sample, test: Sample) -> Replicate:
    table = np.column_stack([np.ones(len(test.y)), test.x, test.y]) / math.sqrt(len(test.y))
    values = np.concatenate([train.x.ravel(), train.y, test.x.ravel(), test.y])
    # A weighted mean, unlike a hash, survives another machine's rounding.
    fingerprint = float(np.mean(np.abs(values) * (2 + np.cos(np.arange(len(values))))))
    return Replicate(train.x, train.y, qr_triangle(table), fingerprint)


def make_replicate(seed: int, name: str, condition: Condition, replicate: int) -> Replicate:
    return reduce_replicate(*draw_data(seed, name, condition, replicate))


def save_replicates(path: Path, replicates: Iterable[Replicate]) -> None:
    fields = zip(Replicate._fields, zip(*replicates, strict=True), strict=True)
    with path.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **{name: np.array(values) for name, values in fields})


def load_replicates(path: Path) -> list[Replicate]:
    with np.load(path) as stored:
        fields = [stored[name] for name in Replicate._fields]
    return [Replicate(*values) for values in zip(*fields, strict=True)]

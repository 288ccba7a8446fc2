"""Correlated normal predictors."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError

Spec = Mapping[str, Any]
_KEYS = {
    "independent": set(),
    "equicorrelated": {"rho"},
    "autoregressive": {"rho"},
    "grouped": {"blocks", "noise"},
}


def check_predictors(spec: Spec, p: int) -> None:
    wanted = _KEYS[spec["kind"]]
    if set(spec) - {"kind"} != wanted:
        keys = " and ".join(sorted(wanted)) or "no other key"
        raise InputError(f"predictors of kind {spec['kind']} take {keys}.")
    if spec["kind"] == "equicorrelated" and 1 + (p - 1) * spec["rho"] <= 0:
        raise InputError(f"predictors.rho must be above {-1 / (p - 1):.3g} for {p} predictors.")
    if sum(spec.get("blocks", [])) > p:
        raise InputError(f"predictors.blocks cover more than the {p} predictors.")


def draw_predictors(rng: np.random.Generator, n: int, p: int, spec: Spec) -> Floats:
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


def variance_along(spec: Spec, slopes: Floats) -> float:
    """βᵀΣβ, without forming Σ."""
    squares, p = (slopes**2).sum(), len(slopes)
    if spec["kind"] == "equicorrelated":
        return float((1 - spec["rho"]) * squares + spec["rho"] * slopes.sum() ** 2)
    if spec["kind"] == "autoregressive":
        earlier = np.convolve(slopes, float(spec["rho"]) ** np.arange(p))[:p]
        return float(2 * (slopes * earlier).sum() - squares)
    if spec["kind"] == "grouped":
        *blocks, rest = np.split(slopes, np.cumsum(spec["blocks"]))
        within = sum(block.sum() ** 2 + spec["noise"] ** 2 * (block**2).sum() for block in blocks)
        return float(within + (rest**2).sum())
    return float(squares)

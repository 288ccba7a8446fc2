"""A few large slopes on top of many small ones, with the amount of signal, its split and the number
of large slopes all learnt. It is a variant of the Bayesian sparse linear mixed model of Zhou,
Carbonetto and Stephens (2013), and has a sampler of its own, in inference/adaptive."""

import math
from collections.abc import Mapping

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.priors.parts.draws import Draws
from priorbench.priors.parts.prior import Prior, Setting, Words

CONSTANTS = ("a", "b", "large", "small")
# Beyond these a share can be too near 0 for floating point, or too sharp for the sampler's steps.
_LEAST_CONSTANT, _MOST_CONSTANT = 0.05, 1000.0

_MAX_INTERVAL_WIDTH = 0.8  # of the large slopes' share; beyond it, the median would mislead


def check(setting: Setting) -> None:
    for name in CONSTANTS:
        if not _LEAST_CONSTANT <= setting.options[name] <= _MOST_CONSTANT:
            raise InputError(
                f"Option {name} must lie between {_LEAST_CONSTANT:g} and {_MOST_CONSTANT:g}: "
                f"{setting.options[name]:g}."
            )


def latent_sd(link: str) -> float:
    """What stands for σ in a family that has none: the sd of the latent error, if there is one."""
    return {"logit": math.pi / math.sqrt(3), "log_hazard": math.pi / math.sqrt(6)}.get(link, 1.0)


def _what_was_learnt(draws: Mapping[str, Floats], p: int) -> str:
    if p == 1:
        return ""
    both = [draws["large_count"], draws["large_share"]]
    counts, shares = np.quantile(both, [0.5, 0.05, 0.95], axis=(1, 2), method="nearest").T
    if shares[2] - shares[1] > _MAX_INTERVAL_WIDTH:
        return "The data cannot tell a few large slopes from many small ones."
    verb = "is" if counts[0] == 1 else "are"
    return (
        f"About {counts[0]:,.0f} of the {p:,} shrunk slopes {verb} large (90% interval "
        f"{counts[1]:,.0f} to {counts[2]:,.0f}), with about {shares[0]:.0%} of their signal "
        f"({shares[1]:.0%} to {shares[2]:.0%})."
    )


PRIOR = Prior(
    Words(
        "Adaptive",
        "k large slopes have βⱼ ~ N(0, σ²W((1 − ρ)/p + ρ/k)), and the others N(0, σ²W(1 − ρ)/p); "
        "W = R²/(1 − R²), R² ~ Beta(a, b), ρ ~ Beta(large, small), P(k) ∝ 1/k",
        position=13,
    ),
    defaults={"a": 1.0, "b": 1.0, "large": 0.5, "small": 0.2},
    # Separated data put no bound on the slopes. With b = 2 they have a mean and a variance.
    defaults_without_sigma={"b": 2.0},
    check=check,
    light_tails=lambda constants: constants["b"] > 1,
    sigma_by_link=latent_sd,
    learnt=_what_was_learnt,
)


def draw(d: Draws) -> Floats:
    a, b, large, small = (d.setting.options[name] for name in CONSTANTS)
    p, shape = d.setting.p, d.sigma.shape
    odds = 1.0 if d.unit_global else d.rng.gamma(a, size=shape) / d.rng.gamma(b, size=shape)
    # Two gamma variates give both ρ and 1 − ρ with all their digits.
    of_large, of_small = d.rng.gamma(large, size=shape), d.rng.gamma(small, size=shape)
    counts = np.arange(1, p + 1)
    k = d.rng.choice(counts, shape, p=(1 / counts) / np.sum(1 / counts))
    is_large = d.rng.random(d.each).argsort(axis=1) < k
    shares = (of_small / p + of_large * is_large / k) / (of_small + of_large)
    return d.normal((latent_sd(d.setting.link) * d.sigma) ** 2 * odds * shares)

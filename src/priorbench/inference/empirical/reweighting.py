"""Draws made with the global parameters held at one value, reweighted to another."""

import copy
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.inference.gibbs.chains import Held, MarkovChain, start_chains
from priorbench.inference.gibbs.gaussian import Gaussian, draw_coefficients, factorise, prepare
from priorbench.inference.gibbs.transition import (
    CAP,
    SIGMA,
    Model,
    find_variances,
    log_evidence,
    log_prior,
)
from priorbench.numerics.jit import entry_point
from priorbench.numerics.regression import Regression
from priorbench.priors.parts.prior import Setting

_DRAWS, _THIN = 100, 2  # for each chain


class Reweighting:
    """Positions are the logs of the prior's tuned parameters, which `hold` translates."""

    def __init__(
        self,
        regression: Regression,
        setting: Setting,
        rngs: list[np.random.Generator],
        origin: Floats,
        hold: Callable[[Floats], Held],
    ) -> None:
        chains = cast(list[MarkovChain], start_chains(regression, setting, rngs, hold(origin)))
        scratch, states = regression.layout.empty(1), []
        for chain in chains:
            for _ in range(_DRAWS):
                chain.fill(scratch, 0, 1, _THIN)
                states.append(np.concatenate([chain.state.shared, chain.state.local]))
        self.chain, self.hold, self.states = chains[0], hold, np.array(states)
        self.misfits = np.zeros(len(states))
        self.at_origin = self._score(origin)[0]

    def of_chain(self, index: int) -> "Reweighting":
        part, rows = copy.copy(self), slice(index * _DRAWS, (index + 1) * _DRAWS)
        part.states, part.misfits = self.states[rows], self.misfits[rows]
        part.at_origin = self.at_origin[rows]
        return part

    def gain(self, position: Floats) -> tuple[float, float]:
        """The log marginal likelihood over the origin's, and the variance of unit-mean weights."""
        weights, log_mean = self._weights(self._score(position)[0])
        return log_mean, float(weights.var())

    def mean(self, position: Floats) -> Floats:
        """The posterior mean of the slopes."""
        scores, means = self._score(position, with_means=True)
        return np.asarray(self._weights(scores)[0] @ means / len(means))

    def _weights(self, scores: Floats) -> tuple[Floats, float]:
        usable = np.isfinite(scores) & np.isfinite(self.at_origin)
        if not usable.any():
            return np.ones(len(scores)), -1e6
        ratios = np.subtract(scores, self.at_origin, np.full(len(scores), -np.inf), where=usable)
        weights = np.exp(ratios - ratios.max())
        return weights / weights.mean(), float(ratios.max() + np.log(weights.mean()))

    def _score(self, position: Floats, with_means: bool = False) -> tuple[Floats, Floats]:
        chain, held, count = self.chain, self.hold(position), len(self.states)
        scores, means = np.empty(count), np.zeros((count * with_means, len(chain.state.beta)))
        given = (chain.rng, chain.gaussian, chain.model, chain.sampler.log_density(), self.states)
        cap, workspace = held.cap or math.inf, chain.state.variances
        _score_draws(*given, self.misfits, held.scale, cap, workspace, scores, means)
        # Take out the half-Cauchy priors, whose scales are the sampler's first constants.
        gaps = position - np.log(chain.model.constants[: len(position)])
        return scores + np.logaddexp(gaps, -gaps).sum(), means


@entry_point
def _score_draws(
    rng: np.random.Generator,
    gaussian: Gaussian,
    model: Model,
    log_density: Any,
    states: Floats,
    misfits: Floats,
    held_scale: float,
    held_cap: float,
    variances: Floats,
    scores: Floats,
    means: Floats,
) -> None:
    """The joint log density of each draw. Unless the scale is tied to σ, σ moves along so as to
    keep the misfit y'M⁻¹y/σ² of the first call, which evens out the weights."""
    tied = model.sigma_power != 0
    for i in range(len(states)):
        sigma, local = states[i, SIGMA], states[i, SIGMA + 1 :]
        scale = held_scale * (sigma * sigma) ** model.sigma_power
        cap = states[i, CAP] if model.free_cap else held_cap
        find_variances(variances, local, model.groups, scale, cap)
        prepare(gaussian, variances)
        evidence = factorise(gaussian, variances, 1.0, 0)
        if not misfits[i]:
            misfits[i] = evidence.quadratic / sigma**2
        if not tied:
            sigma = math.sqrt(evidence.quadratic / misfits[i])
        scores[i] = log_evidence(model, evidence, sigma, tied)
        scores[i] += log_prior(model, log_density, local, scale, cap, sigma)
        if len(means) and scores[i] > -math.inf:
            draw_coefficients(rng, gaussian, variances, 0.0, 0, means[i])

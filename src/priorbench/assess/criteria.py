"""Information criteria for a fitted model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.clusters import shifts_of
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, pooled
from priorbench.families.parts.family import Family
from priorbench.numerics.diagnostics import mean_error

_VALUES_AT_ONCE = 200_000


class Likelihood:
    """Each row's log likelihood under each draw, a few rows at a time."""

    def __init__(self, family: Family, data: Observations) -> None:
        self.family, self.y, self.scale = family, data.y, data.scale
        self.weights, self.clusters = data.frequencies, data.clusters
        self.design = np.column_stack([np.ones(len(data.y)), data.x])

    def blocks(self, posterior: Posterior) -> Iterator[Floats]:
        """Rows x pooled draws."""
        return (block for block, _ in self.with_predictors(posterior))

    def with_predictors(self, posterior: Posterior) -> Iterator[tuple[Floats, Floats]]:
        coefficients, dispersions = pooled(posterior.coefficients), posterior.dispersions
        step = max(_VALUES_AT_ONCE // len(dispersions), 1)
        for start in range(0, len(self.y), step):
            rows = slice(start, start + step)
            eta = self.design[rows] @ coefficients + shifts_of(
                posterior.random_intercepts, self.clusters, rows
            )
            y, scale = self.y[rows, None], self.scale[rows, None]
            yield self.family.log_likelihood(y, eta, scale, dispersions), eta

    def deviance(self, posterior: Posterior) -> Floats:
        total, start = np.zeros(len(posterior.dispersions)), 0
        for block in self.blocks(posterior):
            total -= 2 * self.weights[start : start + len(block)] @ block
            start += len(block)
        return total


def _plug_in(posterior: Posterior) -> Posterior:
    """The mean of the coefficients, and the median of any dispersion: a size has no mean."""
    centre = posterior.map(lambda draws: draws.mean(axis=(-2, -1), keepdims=True))
    medians = {name: np.median(own, keepdims=True) for name, own in posterior.auxiliary.items()}
    return replace(centre, auxiliary=medians)


def dic(likelihood: Likelihood, posterior: Posterior) -> dict[str, float]:
    deviance, at_centre = (
        likelihood.deviance(posterior),
        likelihood.deviance(_plug_in(posterior))[0],
    )
    # The plug-in point is near the deviance's minimum, so its own error is of second order.
    error = 2 * mean_error(deviance.reshape(1, *posterior.intercept.shape))[0]
    effective = deviance.mean() - at_centre
    return {
        "dic": float(at_centre + 2 * effective),
        "dic_mcse": float(error),
        "p_d": float(effective),
    }

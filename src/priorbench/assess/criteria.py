"""Information criteria for a fitted model."""

from collections.abc import Iterator

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.families.parts.family import Family
from priorbench.numerics.diagnostics import mean_error

_VALUES_AT_ONCE = 2_000_000


class Likelihood:
    """Each row's log likelihood under each draw, a few rows at a time."""

    def __init__(self, family: Family, design: Floats, y: Floats, scale: Floats) -> None:
        self.family, self.design, self.y, self.scale = family, design, y, scale

    def blocks(self, draws: Floats) -> Iterator[Floats]:
        """Rows x draws, for draws laid out as parameter x draw."""
        width, step = self.design.shape[1], max(_VALUES_AT_ONCE // draws.shape[1], 1)
        for start in range(0, len(self.y), step):
            rows = slice(start, start + step)
            eta = self.design[rows] @ draws[:width]
            yield self.family.log_likelihood(
                self.y[rows, None], eta, self.scale[rows, None], draws[-1]
            )

    def deviance(self, draws: Floats) -> Floats:
        return np.asarray(sum(-2 * block.sum(axis=0) for block in self.blocks(draws)))


def plug_in(family: Family, draws: Floats) -> Floats:
    """The mean of the coefficients, and the median of any dispersion: a size has no mean."""
    centre = draws.mean(axis=(1, 2))
    if family.dispersion:
        centre[-1] = np.median(draws[-1])
    return np.asarray(centre)


def dic(likelihood: Likelihood, draws: Floats) -> dict[str, float]:
    pooled, centre = draws.reshape(len(draws), -1), plug_in(likelihood.family, draws)
    deviance = likelihood.deviance(pooled)
    at_centre = likelihood.deviance(centre[:, None])[0]
    # The plug-in point is near the deviance's minimum, so its own error is of second order.
    error = 2 * mean_error(deviance.reshape(1, *draws.shape[1:]))[0]
    effective = deviance.mean() - at_centre
    return {
        "dic": float(at_centre + 2 * effective),
        "dic_mcse": float(error),
        "p_d": float(effective),
    }

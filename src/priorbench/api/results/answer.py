"""A posterior together with the prior that gave it."""

from typing import NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.posterior import Posterior
from priorbench.inference.conjugate.exact import ExactPosterior


class Answer(NamedTuple):
    posterior: Posterior
    prior_statement: list[str]
    exact: ExactPosterior | None = None

    @property
    def coefficients(self) -> Floats:
        """The posterior mean of the intercept and slopes of a normal model."""
        if self.exact:
            return self.exact.to_user @ self.exact.mean
        return np.asarray(self.posterior.draws[:-1].mean(axis=(1, 2)))

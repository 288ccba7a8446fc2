"""Enumeration the plain way: a fresh QR for every model. It is slow, and easy to trust."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from priorbench.core.arrays import Flags, Floats, qr_triangle
from priorbench.inference.search.g_priors import GPrior, integrate
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.numerics.scaling import centre_and_spread


class AllModels:
    """Every subset of the terms, which are lists of columns, beside the intercept and `kept`."""

    def __init__(
        self, x: Floats, y: Floats, terms: Sequence[Sequence[int]], kept: Sequence[int] = ()
    ) -> None:
        self.n, self.k0, self.p = len(y), 1 + len(kept), sum(map(len, terms))
        self.models: Flags = np.array(list(product([False, True], repeat=len(terms))))
        triangle = qr_triangle(centre_and_spread(np.column_stack([x, y]))[0])
        columns = [
            [j for t in np.flatnonzero(model).tolist() for j in terms[t]] for model in self.models
        ]
        self.sizes = np.array([len(chosen) for chosen in columns])
        self.allowed = self.k0 + self.sizes < self.n
        log_sse = np.zeros(len(columns))
        for index in np.flatnonzero(self.allowed):
            chosen = triangle[:, [*kept, *columns[index], -1]]
            log_sse[index] = 2 * np.log(abs(qr_triangle(chosen)[-1, -1]))
        self.log_q = np.minimum(log_sse - log_sse[0], 0.0)

    def log_bayes_factors(self, prior: GPrior) -> Floats:
        result = np.full(len(self.models), -np.inf)
        for k in np.unique(self.sizes[self.allowed]):
            mixing, chosen = prior.mixing(self.n, self.k0, k, self.p), self.sizes == k
            result[chosen] = integrate(mixing, self.n, self.k0, k, self.log_q[chosen])[0]
        return result

    def probabilities(self, prior: GPrior, model_prior: ModelPrior) -> Floats:
        log_prior = model_prior.log_probabilities(self.models.shape[1])[self.models.sum(axis=1)]
        weights = self.log_bayes_factors(prior) + log_prior
        return np.asarray(np.exp(weights - np.logaddexp.reduce(weights)))

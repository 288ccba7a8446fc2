"""The DIC of a small Poisson regression, without Monte Carlo error."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import gammaln, softmax

from priorbench.core.arrays import Floats

_ORDERS = (12, 20)


def exact_dic(design: Floats, y: Floats, variance: float, draws: Floats) -> dict[str, float]:
    """Under N(0, variance) priors. The error is the change from a coarser rule."""
    coarse, fine = (_dic(design, y, variance, draws, order) for order in _ORDERS)
    return {"exact_dic": fine, "exact_error": abs(fine - coarse)}


def _dic(design: Floats, y: Floats, variance: float, draws: Floats, order: int) -> float:
    """A product of Gauss–Hermite rules. The draws only say where to put its nodes."""

    def deviance(beta: Floats) -> Floats:
        eta = design @ beta
        return np.asarray(2 * (np.exp(eta).sum(axis=0) - y @ eta + gammaln(y + 1).sum()))

    nodes, weights = hermegauss(order)
    grid = np.indices([order] * len(draws)).reshape(len(draws), -1)
    root = np.linalg.cholesky(np.atleast_2d(np.cov(draws)))
    beta = draws.mean(axis=1, keepdims=True) + root @ nodes[grid]
    deviances, of_rule = deviance(beta), (np.log(weights) + nodes**2 / 2)[grid].sum(axis=0)
    mass = softmax(of_rule - deviances / 2 - (beta**2).sum(axis=0) / (2 * variance))
    return float(2 * deviances @ mass - deviance(beta @ mass))

"""Marginal likelihoods built from the model's matrices, with none of the g-prior's shortcuts.

They also cover priors that are not g-priors, which the criteria need for contrast.
"""

import numpy as np
from scipy.linalg import null_space
from scipy.special import gammaln, logsumexp

from priorbench.core.arrays import Floats
from priorbench.inference.search.g_priors import Mixing


def log_marginal(
    fixed: Floats,
    candidates: Floats,
    y: Floats,
    mixing: Mixing,
    identity_scale: bool = False,
    scaled_by_sigma: bool = True,
) -> float:
    """Under p(β₀, σ) ∝ 1/σ and slopes ~ N(0, gσ²(V'V)⁻¹); the options drop (V'V)⁻¹ or σ²."""
    basis = null_space(fixed.T)
    v, z, degrees = basis.T @ candidates, basis.T @ y, basis.shape[1]
    root = v if identity_scale else np.linalg.solve(np.linalg.cholesky(v.T @ v), v.T).T
    directions, singular, _ = np.linalg.svd(root)
    spectrum, squares = np.pad(singular**2, (0, degrees - len(singular))), (directions.T @ z) ** 2
    log_g, log_weights = mixing.nodes(degrees / 2, v.shape[1], -20.0)
    signal = np.outer(np.exp(log_g), spectrum)
    constant = -0.5 * (np.linalg.slogdet(fixed.T @ fixed)[1] + degrees * np.log(2 * np.pi))
    if scaled_by_sigma:
        quadratic = np.sum(squares / (1 + signal), axis=1)
        terms = gammaln(degrees / 2) - np.log(2) - degrees / 2 * np.log(quadratic / 2)
        return float(constant + logsumexp(terms - 0.5 * np.log1p(signal).sum(axis=1) + log_weights))
    step = 0.02
    variances = signal + z @ z * np.exp(2 * np.arange(-15, 15, step))[:, None, None]
    terms = -0.5 * np.sum(np.log(variances) + squares / variances, axis=2) + log_weights
    return float(constant + logsumexp(terms) + np.log(step))


def log_prior_density(mixing: Mixing, n: int, k: int, radii: Floats) -> Floats:
    """Of k slopes at these distances from zero, in units of σ, when V'V = nI."""
    log_g, log_weights = mixing.nodes(n / 2, k, -2 * np.log(max(radii.max(), 1.0)) - 5)
    log_variance = log_g - np.log(n)
    exponent = np.outer(radii**2, np.exp(-log_variance))
    return np.asarray(
        logsumexp(log_weights - 0.5 * (k * (log_variance + np.log(2 * np.pi)) + exponent), axis=1)
    )

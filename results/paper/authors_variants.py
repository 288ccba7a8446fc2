"""Two priors as van Erp, Oberski and Mulder's Stan code has them, which is not as they are stated.

In both, all slopes share a mixing variable that the stated prior gives to each slope.
"""

import pymc as pm


def shared_student_t(sigma, p):
    """One Gamma(1/2, 1/2) variable multiplies the variance σ²/λ. Over λ it has the rate λ/2."""
    relative_variance = pm.Gamma("relative_variance", 0.5, pm.HalfCauchy("penalty", 1.0) / 2)
    return pm.Normal("beta", 0.0, sigma * pm.math.sqrt(relative_variance), shape=p)


def shared_hyperlasso(p):
    """Given one τ ~ Gamma(1/2, rate 1/λ²), the slopes are Laplace with scale 1/√(2τ)."""
    tau = pm.Gamma("tau", 0.5, pm.HalfCauchy("penalty", 1.0) ** -2)
    return pm.Laplace("beta", 0.0, 1 / pm.math.sqrt(2 * tau), shape=p)

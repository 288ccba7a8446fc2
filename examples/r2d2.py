"""The R2D2 prior (Zhang, Naughton, Bondell and Reich 2022), as an example of a prior of your own.

priorbench fit data.csv --response y --prior examples/r2d2.py:r2d2 --option concentration=0.3
"""

import numpy as np
import pymc as pm


def r2d2(sigma, p, a=0.5, b=0.5, concentration=0.5):
    """A Beta(a, b) prior on R², whose explained variance a Dirichlet shares out among the slopes.

    This is the version with normal slopes, for standardised predictors.
    """
    r_squared = pm.Beta("r_squared", a, b)
    shares = pm.Dirichlet("shares", np.full(p, concentration))
    sd = sigma * pm.math.sqrt(shares * r_squared / (1 - r_squared))
    return sd * pm.Normal("standardised", shape=p)

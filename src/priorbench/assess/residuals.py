"""The residuals of a generalised linear model."""

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.families.parts.family import Family


def residual_table(
    family: Family, y: Floats, eta: Floats, scale: Floats, dispersion: float
) -> pd.DataFrame:
    """The squares of the deviance residuals add up to the deviance."""
    fitted = scale * family.rate(eta)
    gap = y - fitted
    with np.errstate(all="ignore"):
        columns = {
            "fitted": fitted,
            "response": gap,
            "pearson": gap / np.sqrt(family.variance(eta, scale, dispersion)),
            "working": gap / (scale * family.slope(eta)),
            "deviance": np.sign(gap) * np.sqrt(family.unit_deviance(y, eta, scale, dispersion)),
        }
    return pd.DataFrame(columns)

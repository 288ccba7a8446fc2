"""A fitted model's deviance, residuals and information criterion."""

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.observations import Rows
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.diagnostics import mean_error


def residual_table(model: FittedModel, rows: Rows) -> pd.DataFrame:
    """Of a model with one draw. The squares of the deviance residuals add up to the deviance."""
    family = model.family
    eta, dispersion = model.linear_predictor(rows)[:, 0], model.posterior.dispersions.item()
    response = family.given(rows.response, eta, rows.frequencies)
    fitted = response.denominator * family.rate(eta)
    residuals = response.values - fitted
    with np.errstate(all="ignore"):
        columns = {
            "fitted": fitted,
            "response": residuals,
            "pearson": residuals / np.sqrt(family.variance(eta, response.denominator, dispersion)),
            "working": residuals / (response.denominator * family.slope(eta)),
            "deviance": np.sign(residuals)
            * np.sqrt(family.unit_deviance(response, eta, dispersion)),
        }
    return pd.DataFrame(columns)


def _deviance(model: FittedModel, rows: Rows) -> Floats:
    """Minus twice the log likelihood, of each draw."""
    parts = (part.frequencies @ model.log_likelihood(part) for part in model.parts(rows))
    return -2 * sum(parts, np.zeros(model.posterior.size))


def dic(model: FittedModel, rows: Rows) -> dict[str, float]:
    deviance, at_centre = _deviance(model, rows), _deviance(model.at_centre(), rows)[0]
    # The plug-in point is near the deviance's minimum, so its own error is of second order.
    error = 2 * mean_error(deviance.reshape(1, *model.posterior.intercept.shape))[0]
    effective = deviance.mean() - at_centre
    return {
        "dic": float(at_centre + 2 * effective),
        "dic_mcse": float(error),
        "p_d": float(effective),
    }

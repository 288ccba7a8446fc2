"""Whether hazard ratios change over time."""

import numpy as np
from scipy.special import chdtrc

from priorbench.core.arrays import Floats
from priorbench.core.observations import Rows
from priorbench.numerics.risk_sets import RiskSets
from priorbench.numerics.scaling import centre_and_spread

_FALSE_ALARM = 0.01  # for all the columns together
# In the log hazard ratio of one sd, from the first events to the last. With very many events any
# drift is significant.
_LEAST_DRIFT = 0.2


def drifting_columns(rows: Rows, eta: Floats, columns: list[int]) -> dict[int, float]:
    """The clearest first, each with the sign of its drift. It is the score test for a trend of the
    Schoenfeld residuals along the share of events so far (Grambsch and Therneau 1994)."""
    sets, x = RiskSets(rows.response, rows.frequencies), centre_and_spread(rows.x[:, columns])[0]
    means, variances = sets.moments(x, np.exp(eta - eta.max())[:, None])
    counts = sets.counts[:, None]
    residuals, information = sets.of_events(x) - counts * means, counts * variances + 1e-300
    progress = (np.cumsum(counts, axis=0) - counts / 2) / counts.sum()
    # So that a slope which the prior has shrunk does not pass for one that drifts.
    progress = progress - np.sum(information * progress, axis=0) / information.sum(axis=0)
    scores = np.sum(progress * residuals, axis=0)
    precisions = np.maximum(np.sum(progress**2 * information, axis=0), 1e-12)
    chances, drifts = chdtrc(1, scores**2 / precisions), scores / precisions
    clear = (chances < _FALSE_ALARM / max(len(columns), 1)) & (np.abs(drifts) > _LEAST_DRIFT)
    return {columns[j]: float(np.sign(drifts[j])) for j in np.argsort(chances) if clear[j]}

"""How far one run of a random computation may lie from others, by chance alone."""

import math

import numpy as np
from scipy.special import stdtrit

from priorbench.core.arrays import Floats

FALSE_ALARM = 0.001  # for all the comparisons of one check together


def allowed_gap(runs: Floats, comparisons: int) -> Floats:
    """Between two runs, from the spread of several, which lie along the first axis."""
    quantile = -stdtrit(len(runs) - 1, FALSE_ALARM / (2 * comparisons))
    return np.asarray(quantile * math.sqrt(2) * runs.std(axis=0, ddof=1))

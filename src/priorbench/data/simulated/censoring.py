"""From the times of all the events, to what a study of them would see."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from priorbench.data.simulated.replicate import Replicate


def censored(data: Replicate, share: float, rng: np.random.Generator) -> Replicate:
    """Its `y` and `y_test` come as times, under a baseline hazard of exp(intercept).

    The times of censoring are exponential, at the rate that is expected to censor this share of the
    training rows. The horizon is the median time of the events that are seen.
    """
    times, ends = data.y, np.full(len(data.y), np.inf)
    if share:
        logs = np.log(times)

        def excess(log_rate: float) -> float:
            return float(-np.expm1(-np.exp((logs + log_rate).clip(max=50))).mean() - share)

        ends = rng.standard_exponential(len(times)) / math.exp(brentq(excess, -700, 700))
    seen = times <= ends
    horizon = float(np.median(times[seen] if seen.any() else ends))
    return replace(
        data,
        y=seen.astype(float),
        time=np.minimum(times, ends),
        horizon=horizon,
        y_test=(data.y_test <= horizon).astype(float),
        family=data.family.of_predictions,
        intercept=data.intercept + math.log(horizon),
    )

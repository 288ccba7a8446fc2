"""Links between a rate and the linear predictor."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special


class Link(NamedTuple):
    rate: Callable[[Any], Any]
    linear_predictor: Callable[[Any], Any]
    slope: Callable[[Any], Any]  # of the rate in the linear predictor


LINKS = {
    "identity": Link(lambda eta: eta, lambda rate: rate, np.ones_like),
    "log": Link(np.exp, np.log, np.exp),
    "inverse": Link(lambda eta: 1 / eta, lambda rate: 1 / rate, lambda eta: -1 / eta**2),
    "logit": Link(
        special.expit, special.logit, lambda eta: special.expit(eta) * special.expit(-eta)
    ),
    "probit": Link(
        special.ndtr, special.ndtri, lambda eta: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)
    ),
    "cloglog": Link(
        lambda eta: -np.expm1(-np.exp(eta)),
        lambda rate: np.log(-np.log1p(-rate)),
        lambda eta: np.exp(eta - np.exp(eta)),
    ),
}

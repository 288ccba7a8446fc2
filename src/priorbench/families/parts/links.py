"""Links between a rate and the linear predictor."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special


class Link(NamedTuple):
    rate: Callable[[Any], Any]
    linear_predictor: Callable[[Any], Any]
    slope: Callable[[Any], Any]  # of the rate in the linear predictor
    meaning: str  # of the linear predictor
    ratio: str | None = None  # what exp(β) is
    needs_positive: bool = False  # whether only a positive linear predictor gives a mean


LINKS = {
    "identity": Link(lambda eta: eta, lambda rate: rate, np.ones_like, "the mean response"),
    "log": Link(np.exp, np.log, np.exp, "the log of the mean response", ratio="rate ratio"),
    "log_hazard": Link(np.exp, np.log, np.exp, "the log of the hazard", ratio="hazard ratio"),
    "inverse": Link(
        rate=lambda eta: 1 / eta,
        linear_predictor=lambda rate: 1 / rate,
        slope=lambda eta: -1 / eta**2,
        meaning="one over the mean response",
        needs_positive=True,
    ),
    "logit": Link(
        rate=special.expit,
        linear_predictor=special.logit,
        slope=lambda eta: special.expit(eta) * special.expit(-eta),
        meaning="the log odds of the event",
        ratio="odds ratio",
    ),
    "probit": Link(
        rate=special.ndtr,
        linear_predictor=special.ndtri,
        slope=lambda eta: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi),
        meaning="the normal score of the event's chance",
    ),
    "cloglog": Link(
        rate=lambda eta: -np.expm1(-np.exp(eta)),
        linear_predictor=lambda rate: np.log(-np.log1p(-rate)),
        slope=lambda eta: np.exp(eta - np.exp(eta)),
        meaning="the log of the event's cumulative hazard",
        ratio="hazard ratio",
    ),
}

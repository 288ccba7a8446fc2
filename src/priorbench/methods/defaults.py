"""The family and the prior that are used when none is named."""

from priorbench.core.observations import Observations
from priorbench.data.design import Design

DEFAULT_PRIOR = "adaptive"


def default_family(design: Design) -> str:
    """A response with two values is an event, however they are coded."""
    if design.is_timed:
        return "cox"
    return "binomial" if design.classes else "normal"


def default_prior(observations: Observations, engine: str | None = None) -> str:
    if not observations.shrunk.any():
        return "normal"  # the one that needs no slope to shrink
    # NUTS cannot move between sets of large slopes, so it gets the nearest continuous prior.
    return "regularized_horseshoe" if engine == "pymc" else DEFAULT_PRIOR

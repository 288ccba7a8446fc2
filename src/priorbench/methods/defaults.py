"""The family and the prior that are used when none is named."""

from priorbench.core.observations import Observations
from priorbench.data.design import Design
from priorbench.families.parts.family import Family


def default_family(design: Design) -> str:
    """A response with two values is an event, however they are coded."""
    return "binomial" if design.classes else "normal"


def default_prior(family: Family, observations: Observations) -> str:
    """Wide data can be fitted exactly, and binary data separated. The data then put no bound on
    the large slopes, so the prior must: that is the regularized horseshoe's slab."""
    if not observations.shrunk.any():
        return "normal"  # the one that needs no slope to shrink
    is_wide = observations.x.shape[1] >= observations.count - 1
    if is_wide or family.name == "binomial":
        return "regularized_horseshoe"
    return "horseshoe" if family.is_linear else "normal"

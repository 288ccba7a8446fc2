"""The prior that is used when none is named."""

from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family


def default_prior(family: Family, observations: Observations) -> str:
    """Wide data can be fitted exactly, and binary data separated. The data then put no bound on
    the large slopes, so the prior must: that is the regularized horseshoe's slab."""
    is_wide = observations.x.shape[1] >= observations.count - 1
    if is_wide or family.name == "binomial":
        return "regularized_horseshoe"
    return "horseshoe" if family.is_linear else "normal"

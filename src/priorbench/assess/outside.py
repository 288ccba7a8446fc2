"""Our medians beside those that others have published."""

import math
from typing import Any

_ALLOWED_ERRORS = 3
COLUMNS = ["ours", "our_se", "theirs", "their_se", "gap", "agrees"]


def side_by_side(ours: float, our_se: float, theirs: float, their_se: float) -> list[Any]:
    """A row of COLUMNS. The gap is in combined standard errors."""
    error = math.hypot(our_se, their_se)
    if error:
        gap = (ours - theirs) / error
    else:
        gap = 0.0 if math.isclose(ours, theirs) else math.copysign(math.inf, ours - theirs)
    return [ours, our_se, theirs, their_se, gap, abs(gap) <= _ALLOWED_ERRORS]

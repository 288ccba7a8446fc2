"""Numbers for print, with as many digits as their errors support."""

import math

MISSING = "–"
# What stands in the place of a number.
NOT_RUN, NOT_APPLICABLE, NOT_IN_COPY = "not run", "not applicable", "missing"
FAILED, BEST = "failed", "best"
STAND_INS = (NOT_RUN, NOT_APPLICABLE, NOT_IN_COPY, FAILED, BEST)
TIED = "tied"


def fixed(value: float, decimals: int = 2) -> str:
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if abs(value) >= 1e9 or decimals > 7:
        return f"{value:.3g}".replace("-", "−")
    return f"{value:z,.{decimals}f}".replace("-", "−")


def decimals_for(error: float, digits: int = 2) -> int:
    """The decimals that show `digits` significant digits of the error."""
    if not 0 < error < math.inf:
        return 2
    return max(digits - 1 - math.floor(math.log10(float(f"{error:.{digits}g}"))), 0)


def with_error(value: float, error: float, decimals: int | None = None) -> str:
    if math.isnan(value):
        return MISSING
    decimals = decimals_for(error) if decimals is None else decimals
    if 0 < error < math.inf:
        # An error keeps at least one digit and at most three, whatever its column has.
        decimals = min(max(decimals, decimals_for(error, 1)), decimals_for(error, 3))
    return f"{fixed(value, decimals)} ({fixed(error, decimals)})"


def with_interval(value: float, lower: float, upper: float, decimals: int | None = None) -> str:
    if math.isnan(value):
        return MISSING
    decimals = decimals_for((upper - lower) / 2) if decimals is None else decimals
    if math.isnan(lower):
        return fixed(value, decimals)
    return f"{fixed(value, decimals)} [{fixed(lower, decimals)}, {fixed(upper, decimals)}]"

"""Round numbers, for what is saved and must not be any one person's value."""

import math
from collections.abc import Callable


def round_step(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on, at any power of ten, that is at most this."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= most)


def multiple(value: float, step: float, rounding: Callable[[float], int] = round) -> float:
    # A value that is a multiple already must stay, whatever the division's last digit.
    return float(f"{rounding(round(value / step, 9)) * step:.15g}")

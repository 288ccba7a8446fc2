"""Checks of a method's options."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

from priorbench.core.errors import InputError, listing

# Within these ranges, the squares and ratios that the samplers form stay in floating point.
_RANGE = (1e-12, 1e12)
_RANGE_IN_UNITS_OF_Y = (1e-100, 1e100)
_IN_UNITS_OF_Y = ("sigma", "sigma_scale", "mean_rate", "b")


def check_options(name: str, options: Mapping[str, Any], known: Collection[str]) -> None:
    """Refuse options that the prior lacks, and values that are not positive numbers in range."""
    for option, value in options.items():
        if option not in known:
            # No nearest name is offered: options that are spelt alike are different quantities.
            raise InputError(
                f"Unknown {name} option {option!r}. The choices are: {listing(known) or 'none'}. "
                "If it is an option of another prior, name that prior."
            )
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and 0 < value < math.inf):
            raise InputError(f"Option {option} must be a positive number, not {value!r}.")
        low, high = _RANGE_IN_UNITS_OF_Y if option in _IN_UNITS_OF_Y else _RANGE
        if not low <= value <= high:
            raise InputError(f"Option {option} must lie between {low:g} and {high:g}: {value}.")

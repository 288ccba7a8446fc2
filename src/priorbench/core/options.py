"""Checks of a method's options."""

import math
from collections.abc import Collection, Mapping
from numbers import Real

from priorbench.core.errors import InputError, unknown


def check_options(name: str, options: Mapping[str, object], known: Collection[str]) -> None:
    """Refuse options that the prior lacks, and values that are not positive numbers."""
    for option, value in options.items():
        if option not in known:
            raise unknown(f"{name} option", option, known)
        if (
            isinstance(value, bool)
            or not isinstance(value, Real)
            or not 0 < float(value) < math.inf
        ):
            raise InputError(f"Option {option} must be a positive number, not {value!r}.")

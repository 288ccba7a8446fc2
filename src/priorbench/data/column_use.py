"""How a term of a model uses a column."""

from typing import NamedTuple

from priorbench.numerics.curves import BENDS

# Of s(x), whose coefficients are s(x)[line] and so on.
CURVE_COLUMNS = ("line", *(f"bend {number + 1}" for number in range(BENDS)))


class ColumnUse(NamedTuple):
    column: str
    term: str
    function: str | None = ""  # applied to the column itself: "" for none, None for anything more
    as_factor: bool = False
    interacts: bool = False

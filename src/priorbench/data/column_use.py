"""How a term of a model uses a column."""

from typing import NamedTuple


class ColumnUse(NamedTuple):
    column: str
    term: str
    function: str | None = ""  # applied to the column itself: "" for none, None for anything more
    as_factor: bool = False
    interacts: bool = False

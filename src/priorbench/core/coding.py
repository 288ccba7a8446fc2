"""The columns that a prior is stated for, where they are not the user's own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from priorbench.core.arrays import Flags, Floats, Integers


class Coding(NamedTuple):
    """With T as the `matrix`, the sampler sees the columns XT, and the user sees the slopes Tθ.

    The other fields have an entry for each of the sampler's columns.
    """

    matrix: Any  # sparse: the user's columns x the sampler's
    names: Sequence[str]
    sources: Integers  # a user's column of the same term, which says if it is kept, and its group
    terms: Integers
    spreads: Floats  # the sd that standardises it; NaN if it is the user's column as it stands
    rarities: Floats  # the factor on that sd, if two-valued parts count by half their gap

    def without(self, columns: Flags) -> "Coding":
        """With the user's slopes of these columns held at 0."""
        return self._replace(matrix=self.matrix.multiply(~columns[:, None]).tocsr())

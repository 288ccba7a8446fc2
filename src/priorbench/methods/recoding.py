"""One mapping between the user's columns and the sampler's: it sees XT, and the user sees Tθ."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.core.fitted import Fitted, Predictability
from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family
from priorbench.methods.identification import check_kept
from priorbench.numerics.rank import independent_columns
from priorbench.numerics.scaling import centre_and_spread

_ROUNDING = 8 * np.finfo(float).eps


@dataclass(frozen=True)
class Recoded:
    given: Observations
    data: Observations  # the sampler's
    terms: Any  # of each of its columns
    matrix: Any = None  # T, unless it is the identity
    statement: list[str] = field(default_factory=list)
    predictability: Mapping[str, Predictability] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Observations, family: Family) -> "Recoded":
        coding = data.coding
        if coding is None:
            return cls(data, data, np.arange(data.x.shape[1]))
        units = coding.spreads * (1.0 if family.is_linear else coding.rarities)
        if data.units is not None:
            units = np.where(np.isnan(units), data.units[coding.sources], units)
        own = replace(
            data,
            x=np.ascontiguousarray(data.x @ coding.matrix),
            names=coding.names,
            groups=[data.groups[source] for source in coding.sources],
            kept=~data.shrunk[coding.sources],
            x_new=None,
            coding=None,
            units=units,
        )
        # A fold may lack a level, and a sum of columns may be constant but for its rounding.
        sums = (coding.matrix != 0).sum(axis=0) - 1
        rounding = _ROUNDING * sums * (np.abs(data.x).max(axis=0) @ abs(coding.matrix))
        line = "each level of a factor has a column, and columns are centred before any product"
        whole = cls(data, own, coding.terms, coding.matrix, [line])
        return whole.with_columns(np.ptp(own.x, axis=0) > rounding.clip(0))

    def with_columns(self, wanted: Flags) -> "Recoded":
        data, matrix = self.data.with_columns(wanted), self.matrix[:, wanted]
        return replace(self, data=data, terms=self.terms[wanted], matrix=matrix)

    def with_independent_kept(self) -> "Recoded":
        """For a flat prior on the kept slopes, to which it is all one which level is left out."""
        if self.given.coding is None or self.given.shrunk.all():
            return self
        check_kept(self.given.with_columns(np.ptp(self.given.x, axis=0) > 0))
        kept, wanted = ~self.data.shrunk & ~self.data.guards, np.ones(len(self.terms), bool)
        # Backwards, so that a level which a fold lacks is taken for the first one that it has.
        wanted[kept] = independent_columns(centre_and_spread(self.data.x[:, kept])[0][:, ::-1])[
            ::-1
        ]
        return self.with_columns(wanted)

    def to_user(self, fitted: Fitted) -> Fitted:
        if self.matrix is None:
            return fitted
        return replace(
            fitted.with_coefficients(self.mapped),
            statement=[*fitted.statement, *self.statement],
            predictability=self.predictability,
        )

    def mapped(self, coefficients: Floats) -> Floats:
        """Along the first axis."""
        intercept, slopes = np.split(coefficients, [1])
        slopes = self.matrix @ slopes.reshape(len(slopes), intercept.size)
        return np.concatenate([intercept, slopes.reshape(-1, *intercept.shape[1:])])

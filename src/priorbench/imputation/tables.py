"""The completed tables of a data set."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import listing
from priorbench.core.observations import Observations
from priorbench.core.seeds import named_rng
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.chained import ChainedEquations
from priorbench.imputation.imputer import DRAWS, Imputer
from priorbench.imputation.missingness import Missingness
from priorbench.imputation.variables import LINEAR, LOGARITHMS, filled, variables_of
from priorbench.numerics.threads import workers

_FEWEST_TABLES = 20
_NOTABLE_SHARE = 0.05


@dataclass(frozen=True)
class CompletedTables:
    """Data with no gaps have one table: their own."""

    design: Design
    fills: Mapping[str, Floats]  # table x gap, for each column that has any
    seed: int = 0
    count: int = 1

    def frame(self, table: int) -> pd.DataFrame:
        given = self.design.dataset.frame
        if not self.fills:
            return given
        frame = given.copy()
        for name, fills in self.fills.items():
            frame[name] = filled(given[name], fills[table])
        return frame

    def x(self, table: int) -> Floats:
        return self.design.encode(self.frame(table)) if self.fills else self.design.x

    def observations(self, observed: Observations) -> Iterator[Observations]:
        return (replace(observed, x=self.x(table)) for table in range(self.count))

    def of_design(self, design: Design) -> "CompletedTables":
        """For a design of the same rows, with some of the columns."""
        fills = {name: fills for name, fills in self.fills.items() if name in design.dataset.frame}
        return replace(self, design=design, fills=fills)

    @cached_property
    def imputer(self) -> Imputer:
        """For new rows, with gaps in any predictor."""
        return self.imputer_of(self.design.dataset.imputed_columns)

    def imputer_of(self, columns: Iterable[str]) -> Imputer:
        frame, weights = self.design.dataset.frame, self.design.dataset.roles.weights
        with workers(1):
            return Imputer.learn(
                variables_of(self.design),
                tables=(self.frame(draw * self.count // DRAWS) for draw in range(DRAWS)),
                weights=frame[weights].to_numpy(float) if weights else np.ones(len(frame)),
                wanted=columns,
                rng=named_rng(self.seed, "imputer"),
            )

    @property
    def doubts(self) -> list[str]:
        """The imputations are linear in each column, or in its log, and have no interactions."""
        rows, terms = len(self.design.dataset.frame), []
        for use in self.design.uses():
            if use.column in self.fills and self.fills[use.column].shape[1] > _NOTABLE_SHARE * rows:
                is_straight = use.as_factor or use.function in (*LINEAR, *LOGARITHMS)
                if use.interacts or not is_straight:
                    terms.append(use.term)
        if not terms:
            return []
        names = listing(dict.fromkeys(terms))
        return [
            f"Gaps were imputed without the curve or interaction in {names}, which draws "
            "its estimate towards none. Compare with --drop-missing in place of --impute"
        ]


def impute(
    design: Design,
    family: Family,
    observed: Observations,
    seed: int,
    count: int | None = None,
) -> CompletedTables:
    """By default there is a table for each 1% of rows that are incomplete (White, Royston and Wood
    2011), and at least 20."""
    missingness, frame = Missingness.of(design.dataset), design.dataset.frame
    if missingness is None:
        return CompletedTables(design, {}, seed)
    percent = math.ceil(100 * missingness.incomplete_rows / missingness.rows)
    count, variables = count or max(percent, _FEWEST_TABLES), variables_of(design)
    with workers(1):
        equations = ChainedEquations(variables, frame, family, observed)
        drawn = [equations.complete(named_rng(seed, "impute", table)) for table in range(count)]
    fills = {
        variable.name: variable.values(np.array([table[variable.name] for table in drawn]))
        for variable in variables
        if variable.name in missingness.missing
    }
    return CompletedTables(design, fills, seed, count)

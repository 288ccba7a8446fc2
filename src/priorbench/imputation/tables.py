"""The completed tables of a data set."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress
from priorbench.core.seeds import named_rng
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.chain import Chain, DrawParameters
from priorbench.imputation.imputer import DRAWS, Imputer
from priorbench.imputation.missingness import Missingness, check_imputable
from priorbench.imputation.variables import filled, variables_of
from priorbench.numerics.threads import workers

_FEWEST_TABLES = 20
_CORRELATION, _WIDEST_SPACING = 0.12, 12
_WARM_UP, _SPACINGS_IN_WARM_UP = 25, 5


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
        return (observed.with_x(self.x(table)) for table in range(self.count))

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
                [variable.with_round_bounds() for variable in variables_of(self.design)],
                tables=(self.frame(draw * self.count // DRAWS) for draw in range(DRAWS)),
                weights=frame[weights].to_numpy(float) if weights else np.ones(len(frame)),
                wanted=columns,
                rng=named_rng(self.seed, "imputer"),
            )


def impute(
    design: Design,
    family: Family,
    observed: Observations,
    draw_parameters: DrawParameters,
    seed: int,
    count: int | None = None,
    progress: Progress | None = None,
) -> CompletedTables:
    """By default there is a table for each 1% of rows that are incomplete (White, Royston and Wood
    2011), and at least 20. They come from one chain, far enough apart to be nearly independent."""
    missingness = Missingness.of(design.dataset)
    if missingness is None:
        return CompletedTables(design, {}, seed)
    check_imputable(design.dataset)
    percent = math.ceil(100 * missingness.incomplete_rows / missingness.rows)
    count, fills = count or max(percent, _FEWEST_TABLES), []
    # Successive tables are correlated by about the share of a column that is missing.
    share = max(missingness.missing.values()) / missingness.rows
    spacing = min(math.ceil(math.log(_CORRELATION) / math.log(share)), _WIDEST_SPACING)
    warm_up = max(_WARM_UP, _SPACINGS_IN_WARM_UP * spacing)
    sweeps = warm_up + count * spacing
    tell = partial(progress, "Imputing") if progress else lambda _: None
    tell(0.0)
    with workers(1):
        chain = Chain(design, family, observed, draw_parameters, named_rng(seed, "impute"))
        for sweep in range(1, sweeps + 1):
            chain.sweep(is_warm_up=sweep <= warm_up)
            if sweep > warm_up and (sweep - warm_up) % spacing == 0:
                fills.append(chain.fills())
            tell(sweep / sweeps)
    by_column = {name: np.array([table[name] for table in fills]) for name in fills[0]}
    return CompletedTables(design, by_column, seed, count)

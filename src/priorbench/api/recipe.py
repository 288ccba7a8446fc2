"""How a fit was made, so that it can be made again on some of its rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from priorbench.api.folds import Fold, assign_folds, each_fold
from priorbench.api.response import observations_of
from priorbench.core.errors import errors_at
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress, Sampling
from priorbench.core.seeds import named_seed
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.pooling import over_tables, pool
from priorbench.imputation.tables import CompletedTables
from priorbench.methods.method import Method
from priorbench.methods.registry import make_method


@dataclass(frozen=True)
class Recipe:
    prior: Any
    options: Mapping[str, Any]
    groups: Sequence[object] | None
    keep: Sequence[str]
    standardize: bool
    engine: str | None
    seed: int
    ess: int
    chains: int
    max_iterations: int | None
    cores: int | None
    guard: bool

    def method(self, design: Design, family: Family, progress: Progress | None = None) -> Method:
        sampling = Sampling(self.ess, self.chains, self.max_iterations, self.cores, progress)
        return make_method(
            self.prior,
            self.options,
            family=family,
            engine=self.engine,
            standardize=self.standardize,
            sampling=sampling,
            clustered=bool(design.clusters),
            guard=self.guard,
        )

    def fit(
        self,
        completed: CompletedTables,
        family: Family,
        observed: Observations,
        progress: Progress | None = None,
    ) -> Fitted:
        def fit_one(data: Observations, seed: int, progress: Progress | None) -> Fitted:
            return self.method(completed.design, family, progress).fit(data, seed)

        tables, status = completed.observations(observed), "Fitting the completed tables"
        fits = over_tables(fit_one, tables, completed.count, self.seed, progress, status)
        return pool(fits, completed.count, self.ess)

    def refit(
        self, design: Design, family: Family, folds: int, progress: Progress | None = None
    ) -> Iterator[tuple[Fold, list[Fitted]]]:
        whole = observations_of(design, family, self.groups, self.keep)
        counts, method = assign_folds(whole, family, folds, self.seed), self.method(design, family)
        for number, fold in enumerate(
            each_fold(design, method, whole, counts, self.seed, progress)
        ):
            with errors_at(f"In fold {number + 1}"):
                fits = fold.fit(method, named_seed(self.seed, "fold", number))
            yield fold, fits
            if progress:
                progress("Cross-validating", (number + 1) / len(counts))

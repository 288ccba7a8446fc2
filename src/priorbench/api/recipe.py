"""How a fit was made, so that it can be made again on some of its rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from priorbench.api.response import observations_of
from priorbench.assess.held_out import deal_clusters, deal_into_folds
from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.clusters import fold_units
from priorbench.core.errors import InputError, errors_at
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress, Sampling, check_whole
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.methods.method import Method, fit_with_constants
from priorbench.methods.registry import make_method
from priorbench.numerics.rank import first_dependent_column
from priorbench.numerics.scaling import centre_and_spread

Fold = tuple[Observations, Observations]  # to train on, and to test
_MOST_ASSIGNMENTS = 10_000_000  # folds times rows
_USUAL_FOLDS = 20  # allowed for any number of rows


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
    cores: int | None = None

    def method(self, design: Design, family: Family, progress: Progress | None = None) -> Method:
        sampling = Sampling(self.ess, self.chains, self.max_iterations, self.cores, progress)
        settings: Any = {"engine": self.engine, "standardize": self.standardize}
        settings["clustered"] = bool(design.clusters)
        return make_method(self.prior, self.options, family=family, sampling=sampling, **settings)

    def refit(
        self, design: Design, family: Family, folds: int, progress: Progress | None = None
    ) -> Iterator[tuple[Fitted, Observations, Observations]]:
        whole = observations_of(design, family, self.groups, self.keep)
        counts, method = assign_folds(whole, family, folds, self.seed), self.method(design, family)
        for fold, (train, test) in enumerate(each_fold(design, family, whole, counts)):
            with errors_at(f"In fold {fold + 1}"):
                fitted = fit_with_constants(method, train, named_seed(self.seed, "fold", fold))
            yield fitted, train, test
            if progress:
                progress("Cross-validating", (fold + 1) / len(counts))


def assign_folds(whole: Observations, family: Family, folds: int, seed: int) -> Integers:
    """Fold x row: the copies held out. Events are spread evenly. Groups are held out whole, so
    there are at most as many folds as groups."""
    check_whole("folds", folds, 2, whole.count)
    most = max(_MOST_ASSIGNMENTS // len(whole.y), _USUAL_FOLDS)
    if folds > most:
        raise InputError(
            f"Too many folds: each is a refit, and for {len(whole.y):,} rows the limit is "
            f"{most:,}. To leave out each row in turn, a fit's performance() uses PSIS-LOO."
        )
    if whole.count + whole.count // -folds < 3:
        raise InputError(f"Too few rows: {folds} folds of {whole.count} leave under 3 to fit.")
    weights, rng = whole.frequencies, named_rng(int(seed), "folds")
    if whole.clusters:
        units = fold_units(whole.clusters)
        return deal_clusters(units.levels, weights, min(folds, units.known), rng)
    strata = whole.y / whole.scale if family.scale_role == "trials" else None
    return deal_into_folds(weights, folds, rng, strata)


def each_fold(
    design: Design, family: Family, whole: Observations, counts: Integers
) -> Iterator[Fold]:
    """Knots, centres and scales all come from the training rows alone."""
    frame, weighted = design.dataset.frame, whole.weights is not None
    copies, units = counts.sum(axis=0), fold_units(whole.clusters) if whole.clusters else None
    unshrunk = ~whole.shrunk | design.dataset.roles.full_rank
    # Dependence in all the rows is the user's to resolve, and the method will say so.
    if _dependent_columns(design, whole.x, unshrunk):
        unshrunk[:] = False
    for fold, held in enumerate(counts):
        rest = copies - held
        seen, test = rest > 0, frame[held > 0]
        with errors_at(f"In fold {fold + 1}"):
            own = Design(replace(design.dataset, frame=frame[seen]), whole=design)
            # A class must mean the same in every fold, even where only one is left.
            y = (whole.y[seen], whole.y[held > 0])
            y = (own.response(), own.response(test)) if family.scale_role != "trials" else y
            x = own.encode(test)
        x_train = own.x
        if dependent := _dependent_columns(design, x_train, unshrunk):
            x_train = x_train.copy()
            x_train[:, dependent] = 0.0
        of_train, of_test = (c[c > 0].astype(float) if weighted else None for c in (rest, held))
        yield (
            replace(
                whole,
                x=x_train,
                y=y[0],
                scale=whole.scale[seen],
                weights=of_train,
                x_new=x,
                clusters=own.clusters_of(own.dataset.frame),
            ),
            replace(
                whole,
                x=x,
                y=y[1],
                scale=whole.scale[held > 0],
                weights=of_test,
                clusters=own.clusters_of(test),
                held_out_with=units.levels[held > 0] if units else None,
            ),
        )


def _dependent_columns(design: Design, x: Floats, among: Flags) -> list[int]:
    """Those to set aside, so that the rest of these columns are linearly independent.

    A fold may lack a factor's baseline, and the other levels' columns then sum to the intercept.
    Each term is searched backwards, so its first remaining level becomes the baseline.
    """
    varies = x.min(axis=0) < x.max(axis=0)
    order = [j for term in design.terms for j in term.columns[::-1] if among[j] and varies[j]]
    dependent = []
    # With more columns than rows the data are too few, which is not to be hidden.
    while 0 < len(order) < len(x):
        columns = np.column_stack([np.ones(len(x)), centre_and_spread(x[:, order])[0]])
        position = first_dependent_column(columns)
        if position is None:
            break
        dependent.append(order.pop(position - 1))
    return dependent

"""The folds of a cross-validation. All that is learnt in one comes from its training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.imputing import drawn_by
from priorbench.assess.held_out import HeldOut, deal_clusters, deal_into_folds, on_new_rows
from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.clusters import fold_units
from priorbench.core.errors import InputError, errors_at
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress, check_whole
from priorbench.core.response import Response
from priorbench.core.seeds import named_rng, named_seed
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.pooling import over_tables
from priorbench.imputation.tables import CompletedTables, impute
from priorbench.methods.method import Method, fit_with_constants
from priorbench.numerics.rank import first_dependent_column
from priorbench.numerics.scaling import centre_and_spread

_MOST_ASSIGNMENTS = 10_000_000  # folds times rows
_USUAL_FOLDS = 20  # allowed for any number of rows
# A prediction needs fewer completed tables than an interval does.
_TABLES, _COMPLETIONS, _DRAWS_A_CHAIN = 5, 100, 100


@dataclass(frozen=True)
class Fold:
    """Each list has an entry for every completed table, so only one if there are no gaps. A test
    row that has gaps is there several times, completed in different ways."""

    train: Sequence[Observations]
    test: Sequence[Observations]
    origin: Integers  # of each test row: its place among the rows that are held out
    seen: Flags  # the training rows, among them all
    frames: Sequence[tuple[pd.DataFrame, pd.DataFrame]]  # to train on, and to test

    def fit(self, method: Method, seed: int) -> list[Fitted]:
        def fit_one(train: Observations, seed: int, _: Progress | None) -> Fitted:
            fitted = fit_with_constants(method, train, seed)
            if fitted.posterior and len(self.train) > 1:
                return replace(fitted, posterior=fitted.posterior.thinned(_DRAWS_A_CHAIN))
            return fitted

        return list(over_tables(fit_one, self.train, len(self.train), seed))

    def score(self, family: Family, fits: Sequence[Fitted]) -> HeldOut:
        tables = zip(fits, self.train, self.test, strict=True)
        return HeldOut.mixed([on_new_rows(family, *table) for table in tables], self.origin)

    def columns(self, design: Design) -> list[tuple[Floats, Floats]]:
        """The training and test rows of each table, in another design of the same data."""
        own = Design(replace(design.dataset, frame=design.dataset.frame[self.seen]), whole=design)
        unshrunk = _unshrunk(design, np.zeros(len(design.names), bool))
        return [
            (_independent(design, own.encode(train), unshrunk), own.encode(test))
            for train, test in self.frames
        ]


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
    return deal_into_folds(weights, folds, rng, family.kind.strata(whole.response))


def each_fold(
    design: Design,
    method: Method,
    whole: Observations,
    counts: Integers,
    seed: int,
    progress: Progress | None = None,
) -> Iterator[Fold]:
    """Missing values are imputed to agree with the `method`."""
    unshrunk = _unshrunk(design, ~whole.shrunk)
    for number, held in enumerate(counts):
        if progress and not number:
            progress("Cross-validating", 0.0)
        with errors_at(f"In fold {number + 1}"):
            rest, own_seed = counts.sum(axis=0) - held, named_seed(seed, "imputation", number)
            fold = _fold(design, method, whole, rest, held, unshrunk, own_seed)
        yield fold


def _fold(
    design: Design,
    method: Method,
    whole: Observations,
    rest: Integers,
    held: Integers,
    unshrunk: Flags,
    seed: int,
) -> Fold:
    """`rest` and `held` count each row's copies. Knots, centres, scales and the imputation model
    all come from the rest alone."""
    frame, weights, seen = design.dataset.frame, design.dataset.roles.weights, rest > 0
    training = frame[seen].assign(**{weights: rest[seen].astype(float)}) if weights else frame[seen]
    own = Design(replace(design.dataset, frame=training), whole=design)

    def response_of(rows: Any, of_rows: pd.DataFrame) -> Response:
        # A class must mean the same in every fold, even where only one is left.
        if method.family.kind.takes_labels:
            return whole.response[rows]
        return replace(whole.response[rows], values=own.response(of_rows))

    train = replace(
        whole,
        x=own.x,
        response=response_of(seen, training),
        weights=rest[seen].astype(float) if weights else None,
        clusters=own.clusters_of(training, own.x),
        coding=own.coding,
    )
    draw = drawn_by(method, train)
    completed = impute(
        own,
        method.family,
        train,
        lambda data, seed: draw(_identified(design, data, unshrunk), seed),
        seed,
        _TABLES,
    )
    origin, test_frames = _completed_without_response(completed, frame[held > 0])
    rows = np.flatnonzero(held)[origin]
    of_tests = [own.encode(one) for one in test_frames]
    test = replace(
        whole,
        response=response_of(rows, test_frames[0]),
        weights=held[rows].astype(float) if weights else None,
        clusters=own.clusters_of(test_frames[0], of_tests[0]),
        held_out_with=fold_units(whole.clusters).levels[rows] if whole.clusters else None,
    )
    tests = [test.with_x(x) for x in of_tests]
    trains = [
        _identified(design, replace(train.with_x(completed.x(table)), x_new=one.x), unshrunk)
        for table, one in enumerate(tests)
    ]
    frames = [(completed.frame(table), one) for table, one in enumerate(test_frames)]
    return Fold(trains, tests, origin, seen, frames)


def _completed_without_response(
    completed: CompletedTables, test: pd.DataFrame
) -> tuple[Integers, list[pd.DataFrame]]:
    """Where each row comes from, and the test rows for each of the tables."""
    gaps = test[completed.design.dataset.imputed_columns].isna()
    incomplete = gaps.to_numpy().any(axis=1)
    if not incomplete.any():
        return np.arange(len(test)), [test] * completed.count
    imputer = completed.imputer_of(gaps.columns[gaps.any()])
    copies = imputer.complete(test[incomplete], _COMPLETIONS)
    shares = np.split(np.arange(len(copies)), completed.count)
    repeated = np.resize(np.flatnonzero(incomplete), len(shares[0]))
    frames = [pd.concat([test[~incomplete], copies.iloc[share]]) for share in shares]
    return np.concatenate([np.flatnonzero(~incomplete), repeated]), frames


def _unshrunk(design: Design, kept: Flags) -> Flags:
    """The columns that a fold must keep linearly independent."""
    unshrunk = kept | design.dataset.roles.full_rank
    # Dependence in all the rows is the user's to resolve, and the method will say so.
    if _dependent_columns(design, design.x, unshrunk):
        unshrunk[:] = False
    return unshrunk


def _identified(design: Design, train: Observations, unshrunk: Flags) -> Observations:
    x = _independent(design, train.x, unshrunk)
    coding = train.coding and train.coding.without((x != train.x).any(axis=0))
    return replace(train, x=x, coding=coding)


def _independent(design: Design, x: Floats, unshrunk: Flags) -> Floats:
    if dependent := _dependent_columns(design, x, unshrunk):
        x = x.copy()
        x[:, dependent] = 0.0
    return x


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

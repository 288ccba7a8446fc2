"""Scenarios on a real table, which is read as `fit` would read it."""

import json
import math
import warnings
from contextlib import chdir
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import DataWarning, InputError
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.data.reader import read_table
from priorbench.data.simulated.replicate import Replicate, Tables
from priorbench.data.simulated.scenarios import PARTS, Scenario, check_response

_READING = ("decimal", "encoding", "sheet", "separator", "header_row", "missing")
_ROLES = ("response", "formula", "drop", "factors", "drop_missing")


class _Numbers(NamedTuple):
    x: Floats
    y: Floats
    design: Design


@lru_cache(2)
def _read(home: Path, settings: str, as_predictors: bool, two_classes: bool) -> _Numbers:
    spec = json.loads(settings)
    roles = Roles(**{key: spec[key] for key in _ROLES if key in spec})
    try:
        # The study shows the notes on the data itself.
        with chdir(home), warnings.catch_warnings(action="ignore", category=DataWarning):
            table = read_table(spec["path"], **{key: spec[key] for key in _READING if key in spec})
            design = Design(make_dataset(table, None, roles, needs_response=not as_predictors))
        rows = np.arange(len(design.x), dtype=float)
        y = rows if as_predictors else design.response(two_classes=two_classes)
        design.check(y)
    except InputError as error:
        if "--" not in str(error):
            raise
        advice = "\nIn a config, a flag is a key beside path: drop: [id], or drop_missing: true."
        raise InputError(f"{error}{advice}") from error
    return _Numbers(design.x, y, design)


class _OnTable(Scenario):
    key = ""  # of the design, under which the table is named

    @cached_property
    def table(self) -> _Numbers:
        settings, two_classes = (
            json.dumps(self.design[self.key]),
            self.family.kind.has_classes,
        )
        return _read(self.home.absolute(), settings, self.key == "predictors", two_classes)

    @property
    def notes(self) -> list[str]:
        return self.table.design.dataset.notes


class OnRealPredictors(_OnTable):
    """Responses simulated on rows of a table, whose columns are centred and by default scaled."""

    key = "predictors"

    @cached_property
    def rows(self) -> Floats:
        spec, x = self.design[self.key], self.table.x
        return (x - x.mean(axis=0)) / (x.std(axis=0) if spec.get("standardize", True) else 1.0)

    def _predictors(self, streams: list[np.random.Generator], p: int) -> tuple[Any, ...]:
        n, n_test = (self.design[part] for part in PARTS)
        if n > len(self.rows):
            raise InputError(f"n_train is {n}, but the table has {len(self.rows)} rows.")
        if p != self.rows.shape[1]:
            raise InputError(f"beta has {p} slopes, but the table {self.rows.shape[1]} predictors.")
        x, new = self._training_and_new(streams[0])
        x_test = new[np.resize(streams[1].permutation(len(new)), n_test)]
        return x, x_test, lambda shift, slopes: np.mean((shift + new @ slopes) ** 2)

    def _training_and_new(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        shuffled, n = self.rows[rng.permutation(len(self.rows))], self.design["n_train"]
        # When training takes every row, the design is fixed and only the responses are new.
        return shuffled[:n], shuffled[n:] if n < len(shuffled) else shuffled

    def _validation_rows(self, replicate: int, rng: np.random.Generator, p: int) -> Floats:
        _, new = self._training_and_new(self.rng(replicate, "n_train"))
        return np.asarray(new[np.resize(rng.permutation(len(new)), self.design["n_val"])])

    def _variance_along(self, slopes: Floats) -> float:
        return float(np.mean((self.rows @ slopes) ** 2))


class RealSplits(_OnTable):
    """A table, split at random or into folds."""

    key = "data"

    def make(self, replicate: int) -> Replicate:
        spec, (_, y, whole) = self.design[self.key], self.table
        check_response(self.family, y, f"The response in {spec['path']}")
        train, test = self._fold(replicate) if "folds" in spec else self._split(replicate)
        frame = whole.dataset.frame
        tables = Tables(frame.iloc[train], frame.iloc[test], whole.response_name)
        return replace(self._encoded(train, test), tables=tables)

    def _encoded(self, train: Integers, test: Integers) -> Replicate:
        spec, (x, y, whole) = self.design[self.key], self.table
        if "formula" not in spec or spec.get("learn_from") == "table":
            return Replicate(x[train], y[train], x[test], y[test], self.family)
        # Knots, centres and scales must know nothing of the test rows.
        frame = whole.dataset.frame
        learnt = Design(replace(whole.dataset, frame=frame.iloc[train]), whole=whole)
        x_test = learnt.encode(frame.iloc[test])
        if self.family.kind.has_classes:
            # A class must mean the same in every split, even where only one is left.
            return Replicate(learnt.x, y[train], x_test, y[test], self.family)
        y_test = learnt.response(frame.iloc[test])
        return Replicate(learnt.x, learnt.response(), x_test, y_test, self.family)

    def _split(self, replicate: int) -> list[Integers]:
        count = len(self.table.y)
        n = round(self.design[self.key]["train_share"] * count)
        if not 3 <= n < count:
            raise InputError(f"train_share gives {n} of the {count} rows to training.")
        return np.split(self.rng(replicate, "split").permutation(count), [n])

    def _fold(self, replicate: int) -> list[Integers]:
        """Replicates go through the folds in turn, and then the rows are dealt again."""
        y, folds = self.table.y, self.design[self.key]["folds"]
        if folds > len(y) or len(y) - math.ceil(len(y) / folds) < 3:
            raise InputError(f"{len(y)} rows are too few for {folds} folds.")
        dealing, fold = divmod(replicate - 1, folds)
        order = self.rng(dealing + 1, "folds").permutation(len(y))
        if self.family.kind.has_classes:
            # Each fold gets its share of the events.
            order = order[np.argsort(y[order], kind="stable")]
        held_out = np.arange(len(y)) % folds == fold
        return [np.sort(order[~held_out]), np.sort(order[held_out])]

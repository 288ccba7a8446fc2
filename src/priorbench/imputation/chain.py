"""Imputation that agrees with the fitted model (Bartlett, Seaman, White and Carpenter 2015).

A missing value is drawn in proportion to p(x | the other predictors) · p(y | x, θ). The second
factor is the model's own likelihood, and θ is drawn from its posterior given the completed table.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats, Integers
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.features import complete_features, response_features
from priorbench.imputation.identities import choose_scales
from priorbench.imputation.joint import Column, JointModel, Rows
from priorbench.imputation.likelihood import ResponseLikelihood, typed_as
from priorbench.imputation.scales import Straight
from priorbench.imputation.units import Units, term_described_by
from priorbench.imputation.variables import Variable, variables_of
from priorbench.numerics.scaling import centre_and_spread

# From a completed table and a seed, to draws of the model's parameters. One draw is enough.
DrawParameters = Callable[[Observations, int], Posterior]


class Chain:
    def __init__(
        self,
        design: Design,
        family: Family,
        observed: Observations,
        draw_parameters: DrawParameters,
        rng: np.random.Generator,
    ) -> None:
        self._design, self._family, self._observed = design, family, observed
        self._draw_parameters, self._rng = draw_parameters, rng
        frame, variables = design.dataset.frame, variables_of(design)
        self._variables = {own.name: own for own in variables if frame[own.name].hasnans}
        self._known, logs = complete_features(design, variables, self._variables)
        self._parts = list(self._parts_of(frame))
        self.frame = frame.copy()
        for units, columns in self._parts:
            self._write(units, columns)
        self._models = []
        for units, columns in self._parts:
            rows, known = self._rows_of(units), self._known_of(units)
            scales = choose_scales(columns, known, units.members @ logs, rows, rng)
            if any(isinstance(scale, Straight) and scale.is_logged for scale in scales.values()):
                self._known, logs = np.hstack([self._known, logs]), logs[:, :0]
            self._models.append(JointModel(columns, scales, rows))
            self._write(units, columns)

    def _parts_of(self, frame: pd.DataFrame) -> Iterator[tuple[Units, list[Column]]]:
        """The columns that describe rows, and those that describe the groups of each term."""
        clusters, weights = self._observed.clusters, self._observed.frequencies
        by_term: dict[int | None, list[Column]] = {}
        for column in [
            *map(partial(_of_predictor, frame), self._variables.values()),
            *self._auxiliary(frame),
        ]:
            term = term_described_by(column.name, column.values, clusters)
            by_term.setdefault(term, []).append(column)
        for term, columns in by_term.items():
            if all(column.is_auxiliary for column in columns):
                continue
            units = (
                Units.rows(weights)
                if term is None
                else Units.groups(clusters[term].levels, weights, term)
            )
            for column in columns:
                column.values = units.values(column.values)
                column.gaps = np.isnan(column.values)
                column.values[column.gaps] = self._rng.choice(column.observed, column.gaps.sum())
            yield units, columns

    def _auxiliary(self, frame: pd.DataFrame) -> Iterator[Column]:
        """A factor among them counts as its indicators."""
        for name in self._design.dataset.roles.impute_with:
            given, gaps = frame[name], frame[name].isna().to_numpy()
            is_factor = isinstance(given.dtype, pd.CategoricalDtype)
            numbers = (
                pd.get_dummies(given, prefix=name, prefix_sep="\0", drop_first=True)
                if is_factor
                else given.to_frame()
            )
            for label, own in numbers.items():
                values = np.where(gaps, np.nan, own.to_numpy(float))
                if np.nanmin(values) < np.nanmax(values):
                    yield Column(str(label), gaps, values, is_auxiliary=True)

    def _rows_of(self, units: Units) -> Rows:
        response = units.members @ response_features(self._family, self._observed)
        if units.term is not None:
            return Rows(units.weights, response)
        groupings = [term.levels[units.first_rows] for term in self._observed.clusters]
        return Rows(units.weights, response, groupings)

    def _known_of(self, units: Units) -> Floats:
        """The features of all the predictors that these units do not impute. Rows also get their
        groups' means, as a column may relate to them in another way between groups than within."""
        blocks = [self._known]
        for others, columns in self._parts:
            for column in columns if others is not units else ():
                if not column.is_auxiliary:
                    values = column.values[others.of_rows]
                    blocks.append(column.indicators(values) if column.levels else values[:, None])
        known, weights = np.hstack(blocks), self._observed.frequencies
        if units.term is None:
            groups = (Units.groups(term.levels, weights) for term in self._observed.clusters)
            known = np.hstack([known, *((own.members @ known)[own.of_rows] for own in groups)])
        scaled, _, spreads = centre_and_spread(units.members @ known, units.weights)
        # The means of a balanced column differ only by rounding, which must not pass for a feature.
        return scaled * (spreads > 1e-9 * np.abs(known).max(axis=0))

    def _write(self, units: Units, columns: list[Column]) -> None:
        for column in (own for own in columns if not own.is_auxiliary):
            values = self._in_own_units(column.name, column.values[units.of_rows])
            self.frame[column.name] = typed_as(self.frame[column.name], values)

    def _in_own_units(self, name: str, values: Floats) -> Floats:
        variable = self._variables[name]
        return variable.values(values) if variable.levels else values

    def sweep(self, is_warm_up: bool) -> None:
        data = self._observed.with_x(self._design.encode(self.frame))
        posterior = self._draw_parameters(data, int(self._rng.integers(2**63)))
        likelihood = ResponseLikelihood(self._design, self._family, data, posterior)
        for (units, columns), model in zip(self._parts, self._models, strict=True):
            if len(model.incomplete):
                model.learn(self._known_of(units), self._rng, reselect=is_warm_up)
                model.redraw(partial(self._choose, likelihood, units, model.incomplete), self._rng)
                self._write(units, columns)

    def _choose(
        self,
        likelihood: ResponseLikelihood,
        units: Units,
        incomplete: Integers,
        proposals: Mapping[str, Floats],
        log_weights: Floats,
    ) -> Integers:
        rows = np.flatnonzero(np.isin(units.of_rows, incomplete))
        places = np.searchsorted(incomplete, units.of_rows[rows])
        of_rows = {
            name: self._in_own_units(name, values[:, places])
            for name, values in proposals.items()
            if name in self._variables
        }
        changes = likelihood.changes(rows, self.frame.iloc[rows], of_rows)
        if units.term is not None:
            # The group's intercept takes up the mean change, or its rows would pin the value.
            shifts = -changes @ units.members[incomplete][:, rows].T
            changes += shifts[:, places]
            log_weights = log_weights + likelihood.of_intercepts(units.term, incomplete, shifts)
        totals = log_weights + self._rng.gumbel(size=log_weights.shape)
        np.add.at(totals.T, places, likelihood.of_rows(rows, changes).T)
        chosen = totals.argmax(axis=0)
        likelihood.move(rows, changes[chosen[places], np.arange(len(rows))])
        if units.term is not None:
            taken = shifts[chosen, np.arange(len(incomplete))]
            likelihood.move_intercepts(units.term, incomplete, taken)
        return chosen

    def fills(self) -> dict[str, Floats]:
        """The values in each column's gaps; for a factor, the places of its levels."""
        given, found = self._design.dataset.frame, {}
        for name, variable in self._variables.items():
            values = self.frame[name].cat.codes if variable.is_factor else self.frame[name]
            found[name] = values.to_numpy(float)[given[name].isna().to_numpy()]
        return found


def _of_predictor(frame: pd.DataFrame, variable: Variable) -> Column:
    given = frame[variable.name]
    values = variable.scores(given) if variable.levels else given.to_numpy(float, copy=True)
    bounds = variable.bounds or (given.min() / 2 if variable.is_logged else -np.inf, np.inf)
    return Column(variable.name, np.isnan(values), values, len(variable.levels), bounds)

"""What a fit is made of, and what follows from that. `Fit` is the public face of these parts."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import event_of, observations_of
from priorbench.api.results import validation
from priorbench.api.results.record import Record, switches_of
from priorbench.assess.criteria import dic, residual_table
from priorbench.assess.loo import loo
from priorbench.assess.selection import chance_near_zero
from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import fold_units
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations, Rows
from priorbench.core.posterior import Posterior, Progress, pooled
from priorbench.data.cluster_levels import labels_in
from priorbench.data.design import INTERCEPT, Design
from priorbench.families.parts.family import Family
from priorbench.imputation.imputer import Imputer
from priorbench.imputation.missingness import Missingness
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.conjugate import cases
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.model.baselines import with_horizon
from priorbench.model.fitted_model import FittedModel
from priorbench.model.summary import as_ratios, slopes_in, summarise, summarise_pooled
from priorbench.numerics.scaling import centre_and_spread


@dataclass
class FitParts:
    design: Design
    family: Family
    fitted: Fitted
    record: Record
    completed: CompletedTables
    saved_imputer: Imputer | None = None
    sentences: dict[float, list[str]] = field(default_factory=dict, init=False)  # by level
    _summaries: dict[float, pd.DataFrame] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        record, exact = self.record, self.fitted.exact
        if not record.rows:
            record.event, record.rows = event_of(self.design, self.family), len(self.design.x)
            record.spreads = centre_and_spread(self.design.x, self.observations.weights)[2].tolist()
            record.switches = switches_of(self.design.x)
            record.dropped_for = dict(self.design.dataset.dropped_for)
            record.count = self.observations.count
            if self.family.kind.is_timed:
                record.events = round(float(self.observations.frequencies @ self.observations.y))
            record.missingness = Missingness.of(self.design.dataset)
        if record.recipe:
            record.kept = self.design.kept_terms(record.recipe.keep)
        if exact and np.isfinite(exact.log_marginal_likelihood):
            record.log_marginal_likelihood = float(exact.log_marginal_likelihood)

    @cached_property
    def names(self) -> list[str]:
        return [INTERCEPT, *self.design.names] if self.family.has_intercept else self.design.names

    @property
    def warnings(self) -> list[str]:
        return [*self.design.dataset.notes, *self.fitted.warnings, *self.record.doubts]

    @property
    def is_imputed(self) -> bool:
        return self.fitted.pooling.tables > 1

    @property
    def imputer(self) -> Imputer | None:
        if not self.design.dataset.roles.impute:
            return None
        return self.saved_imputer or self.completed.imputer

    def require_posterior(self) -> Posterior:
        if self.fitted.posterior is None:
            method = self.fitted.statement[0]
            raise InputError(f"This needs a posterior, and {method} gives only an estimate.")
        return self.fitted.posterior

    @property
    def model(self) -> FittedModel:
        return FittedModel(self.family, self.require_posterior())

    def at(self, time: float | None) -> "FitParts":
        """With its risks those by this time, if one is given."""
        if time is None:
            return self
        return replace(self, family=with_horizon(self.family, time, self.fitted.posterior))

    @cached_property
    def observations(self) -> Observations:
        """If the rows have missing values, these are the first of the completed tables."""
        self.design.require_rows()
        return next(self.completed.observations(observations_of(self.design, self.family)))

    def complete_rows(self, what: str) -> Observations:
        """For what cannot be had from imputed ones."""
        self.design.require_rows()
        if self.is_imputed:
            raise InputError(
                f"There is no {what} for a fit with imputed values, as they were filled in from "
                "each row's own response. Use performance(), or fit with --drop-missing alone."
            )
        return self.observations

    @property
    def scored_rows(self) -> Observations:
        return self.complete_rows("deviance, DIC, LOO or log likelihood")

    def training_rows(self) -> Rows:
        """Each completed table goes with the draws that were fitted to it."""
        data, frame, completed = self.observations, self.design.dataset.frame, self.completed

        def completions(rows: Integers) -> Floats:
            frames = (completed.frame(table).iloc[rows] for table in range(completed.count))
            return np.array([*map(self.design.encode, frames)])

        x = np.where(frame.isna().to_numpy().any(axis=1)[:, None], np.nan, data.x)
        return Rows(x, data.response, data.clusters, completions=completions).with_x(x)

    def summary(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        if level not in self._summaries:
            self._summaries[level] = summarise(self.family, self.fitted, self.names, level)
        table = self._summaries[level]
        return as_ratios(self.family, self.fitted, table) if exponentiate else table.copy()

    def slopes(self, level: float) -> pd.DataFrame:
        """Their rows of the summary."""
        return slopes_in(self.summary(level), self.family, self.fitted)

    def selected(
        self, rule: str = "interval", level: float = 0.95, threshold: float = 0.5
    ) -> list[str]:
        slopes, fitted = self.slopes(level), self.fitted
        if rule not in ("interval", "neighbourhood", "neighborhood"):
            raise unknown("selection rule", rule, ["interval", "neighbourhood"])
        if fitted.posterior is None:
            return list(slopes.index[slopes["mean"] != 0])
        if rule == "interval":
            return list(slopes.index[(slopes["lower"] > 0) | (slopes["upper"] < 0)])
        if not 0 < threshold < 1:
            raise InputError(f"The threshold is a probability between 0 and 1, not {threshold}.")
        radii = slopes["sd"].to_numpy()
        if fitted.exact:
            near_zero = fitted.exact.chance_near_zero(radii)
        else:
            near_zero = chance_near_zero(pooled(fitted.posterior.slopes), radii)
        return list(slopes.index[near_zero <= threshold])

    def random_intercepts(self, level: float) -> pd.DataFrame:
        design, tables = self.design, {}
        if not design.clusters:
            raise InputError("This fit has no random intercepts. Add (1 | g) to its formula.")
        design.require_rows()
        for term, drawn in zip(
            design.clusters, self.require_posterior().random_effects, strict=True
        ):
            groups = [*map(":".join, labels_in(term.columns, design.dataset.frame)[1])]
            for label, values in zip(drawn.labels, drawn.values, strict=True):
                tables[label] = summarise_pooled(values, self.fitted.pooling, level).set_axis(
                    groups
                )
        return pd.concat(tables, names=["term", "group"])

    def performance(
        self, folds: int | None = None, progress: Progress | None = None
    ) -> dict[str, Any]:
        """It is kept, and found again only if `folds` are named."""
        record = self.record
        if folds is not None and record.is_projection:
            raise InputError("A projection's folds are those that `project` was given.")
        if folds is None and record.performance:
            return record.performance
        data, found, why = self.observations, None, "that was asked for"
        if folds is None:
            found, why = validation.without_refitting(self.family, data, self.fitted)
            folds = min(validation.FOLDS, data.count)
        if found is None or (why and record.recipe):
            found = validation.by_folds(
                self.design, self.family, record.recipe, folds, why, progress
            )
        elif why:
            note = f"{why}, and this saved fit cannot be refitted. Fit the data again."
            warnings.warn(note, SamplingWarning, stacklevel=3)
        record.performance = found
        return found

    @property
    def held_out_labels(self) -> list[str]:
        """Of the groups that folds hold whole, if the fit has its rows."""
        if not (self.design.clusters and self.design.has_rows):
            return []
        name = fold_units(self.observations.clusters).name
        term = next(term for term in self.design.clusters if term.name == name)
        return [":".join(label) for label in labels_in(term.columns, self.design.dataset.frame)[1]]

    def residuals(self) -> pd.DataFrame:
        rows = self.complete_rows("table of residuals")
        table = residual_table(FittedModel.at_estimate(self.family, self.fitted), rows)
        return table.set_axis(self.design.dataset.frame.index)

    def deviance(self) -> float:
        return float(self.scored_rows.frequencies @ self.residuals()["deviance"] ** 2)

    def dic(self) -> dict[str, float]:
        rows = self.scored_rows
        return dic(self.model, rows)

    def loo(self) -> dict[str, float]:
        rows = self.scored_rows
        return loo(self.model, rows)

    def exact_parts(self) -> tuple[ExactPosterior, Floats, Floats]:
        """The closed form, the predictors and the response."""
        rows = self.complete_rows("measure of outliers or influence")
        if self.fitted.exact is None:
            raise InputError("This needs an exact linear model: the flat, nig or g prior.")
        return self.fitted.exact, rows.x, rows.y

    def cases(self, level: float = 0.95, k: float = 3.0) -> pd.DataFrame:
        table = cases.case_table(*self.exact_parts(), level, k)
        return table.set_axis(self.design.dataset.frame.index)

"""What a selection is made of, and what follows from that. `Selection` is its public face."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.api.imputing import ModelAverage
from priorbench.api.response import observations_of
from priorbench.api.results import storage
from priorbench.api.selection_pooling import Averages, log_gains
from priorbench.api.selection_problem import (
    Settings,
    candidates_of,
    family_of,
    heredity_of,
    problems_of,
)
from priorbench.api.selection_search import Searcher
from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted, Pooling
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.data.design import INTERCEPT, Design
from priorbench.imputation.imputer import Imputer
from priorbench.imputation.missingness import Missingness
from priorbench.imputation.tables import CompletedTables, impute
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.problem import Search
from priorbench.model.summary import as_ratios, summarise
from priorbench.numerics.threads import workers

_SEARCH_FACTS = ("description", "warnings", "converged")
_AVERAGES_FACTS = ("row_count", "statement")


class Gaps(NamedTuple):
    """What was missing, and what completes new rows if imputation was asked for."""

    missingness: Missingness | None = None
    imputer: Imputer | None = None

    @classmethod
    def of(cls, completed: CompletedTables) -> "Gaps":
        dataset = completed.design.dataset
        return cls(Missingness.of(dataset), completed.imputer if dataset.roles.impute else None)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Facts and arrays."""
        imputer, arrays = self.imputer.to_stored() if self.imputer else (None, {})
        return {
            "missing": self.missingness and asdict(self.missingness),
            "imputer": imputer,
        }, arrays

    @classmethod
    def from_stored(cls, facts: dict[str, Any], arrays: dict[str, Any]) -> "Gaps":
        missing, imputer = facts.get("missing"), facts.get("imputer")
        return cls(
            Missingness(**missing) if missing else None,
            Imputer.from_stored(imputer, arrays) if imputer else None,
        )


@dataclass
class SelectionParts:
    design: Design
    settings: Settings
    found: Search
    averages: Averages
    gaps: Gaps
    completed: CompletedTables | None = None  # they are not saved

    def __post_init__(self) -> None:
        found, candidates = self.found, candidates_of(self.design, self.settings)
        self.family, self.terms = family_of(self.settings), [term.name for term in candidates]
        self.heredity = heredity_of(candidates, self.settings["heredity"])
        self.tables = len(self.averages.log_evidences)
        self.has_errors = self.settings["search"] == "mcmc" or self.tables > 1
        self.fitted = Fitted(
            self.averages.mean,
            self.averages.statement,
            Posterior.from_stacked(self.averages.draws[:, None], self.family.dispersion),
            pooling=Pooling(self.tables, shares=self.averages.due_to_gaps.tolist()),
        )
        self.warnings = [*self.design.dataset.notes, *found.warnings]
        self.inclusion = pd.Series(np.diag(found.joint), self.terms, name="inclusion")
        self.inclusion_mcse = pd.Series(found.errors, self.terms, name="mcse")
        self.joint_inclusion = pd.DataFrame(found.joint, self.terms, self.terms)
        self.size = pd.Series(found.sizes, name="probability").rename_axis("size")
        self.models = pd.DataFrame(
            {
                "variables": [self._names(model) for model in found.best],
                "probability": found.probabilities,
                "log_bf": self.averages.log_bayes_factors,
            }
        )
        self.best_model = self._names(found.best[0])
        self.median_model = self._names(np.diag(found.joint) >= 0.5)

    @property
    def imputer(self) -> Imputer | None:
        return self.gaps.imputer

    def _names(self, model: Flags) -> list[str]:
        return [self.terms[term] for term in np.flatnonzero(model)]

    @cached_property
    def prior_inclusion(self) -> pd.Series:
        model_prior = ModelPrior(self.settings["model_prior"], self.settings["inclusion"])
        chances = self.heredity.prior_inclusion(model_prior.log_probabilities(len(self.terms)))
        return pd.Series(chances, self.terms, float, name="prior")

    def summary(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        names = [INTERCEPT, *self.design.names]
        table = summarise(self.family, self.fitted, names, level, diagnosed=False)[: len(names)]
        table = table.assign(mcse=np.nan, mean=self.averages.mean)  # which needs no draws
        if exponentiate:
            return as_ratios(self.family, self.fitted, table)[["median", "lower", "upper"]]
        return table.drop(columns=["mcse", "ess", "rhat"])

    @cached_property
    def _rows(self) -> tuple[CompletedTables, Observations, Floats]:
        """With each table's evidence. A reopened selection completes and searches them again."""
        design, settings = self.design, self.settings
        design.require_rows()
        observed, average = observations_of(design, self.family), ModelAverage(design, settings)
        completed = self.completed or impute(
            design, self.family, observed, average, settings["seed"], self.tables
        )
        if self.completed or self.tables == 1:
            return completed, observed, self.averages.log_evidences
        with workers(1):
            solved = Searcher(completed, settings, settings["search"]).solve(observed)
        return completed, observed, solved.averages.log_evidences

    def log_bayes_factor(self, model: Sequence[str], against: Sequence[str]) -> float:
        pair = [self._allowed_model(names) for names in (model, against)]
        completed, observed, log_evidences = self._rows
        problems = problems_of(completed, self.settings, observed)
        gains = log_gains(problems, log_evidences, np.array(pair))
        for names, gain in zip((model, against), gains, strict=True):
            if gain == -np.inf:
                chosen = self.design.find_terms(names)
                raise InputError(f"The model {chosen} is rank-deficient or has too many columns.")
        return float(gains[0] - gains[1])

    def _allowed_model(self, names: Sequence[str]) -> Flags:
        chosen = self.design.find_terms(names)
        flags = np.isin(self.terms, chosen)
        if missing := self._names(self.heredity.missing(flags)):
            raise InputError(
                f"Under strong heredity the model {chosen} also needs {missing}. Add what it "
                "lacks, or select with --heredity none."
            )
        return flags

    def to_stored(self, rows: bool) -> storage.Stored:
        arrays = self.found._asdict() | self.averages._asdict()
        facts = {key: arrays.pop(key) for key in (*_SEARCH_FACTS, *_AVERAGES_FACTS)}
        facts_of_gaps, arrays_of_gaps = self.gaps.to_stored()
        facts |= facts_of_gaps | {"settings": self.settings}
        return storage.Stored.of("selection", facts, arrays | arrays_of_gaps, self.design, rows)

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> "SelectionParts":
        saved = stored.arrays | stored.facts
        return cls(
            stored.design(),
            stored.facts["settings"],
            Search(**{key: saved[key] for key in Search._fields}),
            Averages(**{key: saved[key] for key in Averages._fields}),
            Gaps.from_stored(stored.facts, stored.arrays),
        )

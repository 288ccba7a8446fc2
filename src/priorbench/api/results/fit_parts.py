"""What a fit is made of. `Fit` is the public face of these parts."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from priorbench.core.posterior import pooled
from priorbench.api.recipe import Recipe
from priorbench.api.response import event_of, observations_of
from priorbench.api.results.prediction import NewRows, new_rows_of
from priorbench.api.results.row_facts import RowFacts
from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import drawn_shifts
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.core.seeds import named_rng
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.imputer import Imputer
from priorbench.imputation.missingness import Missingness
from priorbench.imputation.pooling import Pooling
from priorbench.imputation.tables import CompletedTables
from priorbench.numerics.scaling import centre_and_spread
from priorbench.priors.parts.own import is_own
from priorbench.report.text_table import json_ready


@dataclass
class Record:
    """What a fit knows besides its data and its draws, all of which is saved with it."""

    recipe: Recipe | None = None  # format 1 has none, and a user's own prior is not saved
    doubts: list[str] = field(default_factory=list)
    command: str = ""
    is_projection: bool = False
    kept: list[str] = field(default_factory=list)  # terms
    has_shrunk_slopes: bool = False  # with intervals
    pooling: Pooling | None = None  # if several completed tables were fitted
    # These come from the rows, and outlive them.
    event: str | None = None
    rows: int = 0
    count: int = 0
    missingness: Missingness | None = None
    spreads: list[float] = field(default_factory=list)
    row_facts: RowFacts | None = None  # found when the fit is saved
    log_marginal_likelihood: float | None = None
    performance: dict[str, Any] | None = None  # "method", "measures" and "calibration"

    def as_facts(self) -> dict[str, Any]:
        recipe = None
        if self.recipe and not is_own(self.recipe.prior):
            plain = json.dumps(
                asdict(self.recipe), default=lambda v: getattr(v, "tolist", v.__str__)()
            )
            recipe = json.loads(plain) | {"cores": None}
        parts = {
            "recipe": recipe,
            "pooling": self.pooling and asdict(self.pooling),
            "missingness": self.missingness and asdict(self.missingness),
            "row_facts": self.row_facts and asdict(self.row_facts),
        }
        return dict(json_ready(vars(self) | parts))

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> "Record":
        kinds = {
            "recipe": Recipe,
            "pooling": Pooling,
            "missingness": Missingness,
            "row_facts": RowFacts,
        }
        parts = {name: kind(**facts[name]) for name, kind in kinds.items() if facts.get(name)}
        return cls(**(facts | parts))


@dataclass
class FitParts:
    design: Design
    family: Family
    fitted: Fitted
    record: Record
    completed: CompletedTables
    saved_imputer: Imputer | None = None

    def __post_init__(self) -> None:
        record, exact = self.record, self.fitted.exact
        if not record.rows:
            record.event, record.rows = event_of(self.design, self.family), len(self.design.x)
            record.spreads = centre_and_spread(self.design.x, self.observations.weights)[2].tolist()
            record.count = self.observations.count
            record.missingness = Missingness.of(self.design.dataset)
        if record.recipe:
            record.kept = self.design.find_terms(record.recipe.keep)
        if exact and np.isfinite(exact.log_marginal_likelihood):
            record.log_marginal_likelihood = float(exact.log_marginal_likelihood)

    @cached_property
    def observations(self) -> Observations:
        """If the rows have gaps, these are the first of the completed tables."""
        self.design.require_rows()
        return next(self.completed.observations(observations_of(self.design, self.family)))

    def require_complete_rows(self, what: str) -> None:
        self.design.require_rows()
        if self.record.pooling:
            raise InputError(
                f"There is no {what} for a fit with imputed gaps, as they were filled in from each "
                "row's own response. Use performance(), or fit with --drop-missing alone."
            )

    @property
    def imputer(self) -> Imputer | None:
        if not self.design.dataset.roles.impute:
            return None
        return self.saved_imputer or self.completed.imputer

    def new_rows(self, data: Any, drop_missing: bool) -> NewRows:
        return new_rows_of(self.design, self.imputer, data, drop_missing)

    def training_rows(self) -> NewRows:
        """Each completed table goes with the draws that were fitted to it."""
        data, frame, completed = self.observations, self.design.dataset.frame, self.completed

        def completions(rows: Integers) -> Floats:
            frames = (completed.frame(table).iloc[rows] for table in range(completed.count))
            return np.array([*map(self.design.encode, frames)])

        x = np.where(frame.isna().to_numpy().any(axis=1)[:, None], np.nan, data.x)
        return NewRows(frame.index, x, data.scale, data.clusters, completions)

    @property
    def posterior(self) -> Posterior:
        if self.fitted.posterior is None:
            method = self.fitted.statement[0]
            raise InputError(f"This needs a posterior, and {method} gives only an estimate.")
        return self.fitted.posterior

    def simulate(self, rows: NewRows, count: int, seed: int) -> Floats:
        """New responses at these rows, as draw x row."""
        dispersions = self.posterior.dispersions
        used = np.arange(count) * len(dispersions) // count
        # Posterior draws repeat when more are asked for than there are. Copy them last.
        distinct, repeats = np.unique(used, return_inverse=True)
        beta = pooled(self.posterior.coefficients)[:, distinct]
        rng = named_rng(seed, "predictive")
        eta = (beta[0] + rows.times(beta[1:])).T[repeats]
        eta += drawn_shifts(self.posterior.random_intercepts, rows.clusters, used, rng)
        if self.family.link == "inverse" and eta.min() <= 0:
            raise InputError("A row is too far from the data: the inverse link gives it no mean.")
        return np.asarray(
            self.family.simulate(rng, eta, rows.scale, dispersions[used, None]), float
        )

"""A fitted model."""

import math
from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import response_of, scale_of
from priorbench.api.results import storage
from priorbench.api.results.answer import Answer
from priorbench.api.results.fit_output import fit_dict, fit_text
from priorbench.api.results.prediction import COLUMNS, predict_from_draws
from priorbench.assess.criteria import Likelihood, dic, plug_in
from priorbench.assess.residuals import residual_table
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, unknown
from priorbench.core.posterior import Posterior
from priorbench.data.design import INTERCEPT, Design
from priorbench.families.parts.family import Family
from priorbench.inference.conjugate import cases
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.summary import summarise_draws


class Fit:
    """What `fit` returns. Everything is in the units of the data."""

    def __init__(self, design: Design, family: Family, answer: Answer) -> None:
        self._design, self._family, self._answer = design, family, answer
        self._draws, self._exact = answer.posterior.draws, answer.exact
        self._y, self._scale = response_of(design, family), scale_of(design, design.dataset.frame)
        self._summaries: dict[float, pd.DataFrame] = {}
        self.names = [INTERCEPT, *design.names]
        self.prior = answer.prior_statement
        self.converged = answer.posterior.converged
        self.warnings = [*design.dataset.notes, *answer.posterior.warnings]
        marginal = answer.exact.log_marginal_likelihood if answer.exact else math.nan
        self.log_marginal_likelihood = None if math.isnan(marginal) else float(marginal)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each coefficient, then one for σ or another dispersion; central intervals."""
        if level not in self._summaries:
            table = (
                self._exact.summary(level) if self._exact else summarise_draws(self._draws, level)
            )
            if self._family.name == "negative_binomial":
                # Near the Poisson the size is unbounded, and its posterior has no moments.
                table.loc[table.index[-1], ["mean", "sd", "mcse"]] = np.nan
            self._summaries[level] = table.set_axis(
                [*self.names, self._family.dispersion][: len(table)]
            )
        return self._summaries[level].copy()

    def selected(
        self, rule: str = "interval", level: float = 0.95, threshold: float = 0.5
    ) -> list[str]:
        """The slopes whose "interval" excludes 0, or, by the scaled "neighbourhood" rule, those
        with P(|β| ≤ its posterior sd) at most `threshold`."""
        slopes = self.summary(level).iloc[1 : len(self.names)]
        if rule == "interval":
            return list(slopes.index[(slopes["lower"] > 0) | (slopes["upper"] < 0)])
        if rule not in ("neighbourhood", "neighborhood"):
            raise unknown("selection rule", rule, ["interval", "neighbourhood"])
        if not 0 < threshold < 1:
            raise InputError(f"The threshold is a probability between 0 and 1, not {threshold}.")
        radii = slopes["sd"].to_numpy()
        if self._exact:
            return list(slopes.index[self._exact.chance_near_zero(radii) <= threshold])
        near_zero = np.abs(self._draws[1 : len(self.names)]) <= radii[:, None, None]
        return list(slopes.index[near_zero.mean(axis=(1, 2)) <= threshold])

    def predict(self, data: Any, level: float = 0.95, drop_missing: bool = False) -> pd.DataFrame:
        """The predictive mean, with intervals for the mean and for a new observation."""
        roles = self._design.dataset.roles
        extras = [name for name in (roles.exposure, roles.trials) if name]
        frame = self._design.new_rows(data, extras, drop_missing)
        x, scale = self._design.encode(frame), scale_of(self._design, frame)
        if self._exact:
            return pd.DataFrame(self._exact.predict(x, level), frame.index, COLUMNS)
        return predict_from_draws(self._family, self._draws, x, scale, frame.index, level)

    @cached_property
    def _likelihood(self) -> Likelihood:
        design = np.column_stack([np.ones(len(self._y)), self._design.x])
        return Likelihood(self._family, design, self._y, self._scale)

    def residuals(self) -> pd.DataFrame:
        """Response, Pearson, working and deviance residuals at the coefficients' posterior mean."""
        beta = self.summary()["mean"].to_numpy()[: len(self.names)]
        eta, dispersion = self._likelihood.design @ beta, plug_in(self._family, self._draws)[-1]
        table = residual_table(self._family, self._y, eta, self._scale, dispersion)
        return table.set_axis(self._design.dataset.frame.index)

    def deviance(self) -> float:
        return float(np.sum(self.residuals()["deviance"] ** 2))

    def dic(self) -> dict[str, float]:
        return dic(self._likelihood, self._draws)

    def loo(self) -> dict[str, float]:
        """PSIS-LOO. `unreliable_rows` counts those with a Pareto k above 0.7."""
        from priorbench.assess.loo import loo

        return loo(self._likelihood, self._draws)

    def _exact_parts(self) -> tuple[ExactPosterior, Floats, Floats]:
        if self._exact is None:
            raise InputError("This needs an exact linear model: the flat, nig or g prior.")
        return self._exact, self._design.x, self._y

    def cases(self, level: float = 0.95, k: float = 3.0) -> pd.DataFrame:
        """For an exact linear model: each error's interval, P(|error| > kσ), and influence."""
        table = cases.case_table(*self._exact_parts(), level, k)
        return table.set_axis(self._design.dataset.frame.index)

    def influence(self, rows: Sequence[Any]) -> dict[str, Any]:
        """For an exact linear model: what leaving out these rows, by their labels, would change."""
        index = self._design.dataset.frame.index
        for row in (row for row in rows if row not in index):
            raise InputError(f"The fit has no {self._design.dataset.row_word} {row!r}.")
        change, distance = cases.influence(*self._exact_parts(), np.flatnonzero(index.isin(rows)))
        return {"change": pd.Series(change, self.names), "cook_distance": distance}

    def to_arviz(self, log_likelihood: bool = False) -> Any:
        """The draws, as `beta` and any dispersion, in the installed ArviZ's format."""
        from priorbench.numerics.arviz_bridge import from_groups

        groups = {"posterior": {"beta": np.moveaxis(self._draws[: len(self.names)], 0, -1)}}
        if self._family.dispersion:
            groups["posterior"][self._family.dispersion] = self._draws[-1]
        if log_likelihood:
            blocks = self._likelihood.blocks(self._draws.reshape(len(self._draws), -1))
            groups["log_likelihood"] = {
                "y": np.vstack(list(blocks)).T.reshape(*self._draws.shape[1:], -1)
            }
        return from_groups(
            groups, coords={"coefficient": self.names}, dims={"beta": ["coefficient"]}
        )

    def plot(self, kind: str = "intervals", level: float = 0.95) -> Any:
        """A matplotlib figure of the "intervals", the "traces" or the "residuals"."""
        from priorbench.report.plots import fit as plots

        summary = self.summary(level)
        if kind == "intervals":
            spreads = centre_and_spread(self._design.x)[2]
            return plots.interval_figure(summary.iloc[1 : len(self.names)], spreads, level)
        if kind == "traces":
            return plots.trace_figure(self._draws, list(summary.index), summary["ess"].to_numpy())
        if kind == "residuals":
            return plots.residual_figure(self.residuals(), self._family.name == "normal")
        raise unknown("plot", kind, ["intervals", "traces", "residuals"])

    def to_dict(
        self, level: float = 0.95, rule: str = "interval", threshold: float = 0.5
    ) -> dict[str, Any]:
        return fit_dict(self, level, rule, threshold)

    def to_text(self, level: float = 0.95, rule: str = "interval", threshold: float = 0.5) -> str:
        return fit_text(self, level, rule, threshold)

    def __str__(self) -> str:
        return self.to_text()

    def save(self, folder: storage.Location, level: float = 0.95) -> None:
        """Write a folder that `priorbench.load` reopens. It includes the columns that were used."""
        sampler = {
            field.name: getattr(self._answer.posterior, field.name) for field in fields(Posterior)
        }
        arrays = {"draws": sampler.pop("draws")}
        if self._exact:
            arrays |= {f"exact_{key}": value for key, value in asdict(self._exact).items()}
        facts = {"family": asdict(self._family), "prior": self.prior, "sampler": sampler}
        word = self._design.dataset.row_word
        tables = {
            "summary": self.summary(level).reset_index(names="parameter"),
            "residuals": _with_row_labels(self.residuals(), word),
        } | ({"cases": _with_row_labels(self.cases(level), word)} if self._exact else {})
        plots = {
            kind: partial(self.plot, kind, level) for kind in ("intervals", "traces", "residuals")
        }
        storage.save(
            folder, storage.Stored("fit", facts, arrays, self._design.dataset), tables, plots
        )

    @classmethod
    def _restore(cls, stored: storage.Stored) -> "Fit":
        facts, arrays = stored.facts, stored.arrays
        posterior = Posterior(arrays.pop("draws"), **facts["sampler"])
        parts = {key.removeprefix("exact_"): value[()] for key, value in arrays.items()}
        answer = Answer(posterior, facts["prior"], ExactPosterior(**parts) if parts else None)
        return cls(Design(stored.dataset), Family.named(**facts["family"]), answer)


def _with_row_labels(table: pd.DataFrame, word: str) -> pd.DataFrame:
    return table.set_axis(table.index.to_flat_index()).reset_index(names=word)

"""A fitted model."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import event_of, observations_of, scale_of
from priorbench.api.results import storage
from priorbench.api.results.fit_output import fit_dict, fit_text
from priorbench.api.results.prediction import COLUMNS, predict_from_draws
from priorbench.assess.criteria import Likelihood, dic
from priorbench.assess.loo import loo
from priorbench.assess.residuals import residual_table
from priorbench.assess.selection import chance_near_zero
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.posterior import Posterior
from priorbench.data.design import INTERCEPT, Design
from priorbench.families.parts.family import Family
from priorbench.inference.conjugate import cases
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.summary import SUMMARY, summarise_draws

_DIAGNOSTICS = ("converged", "worst_rhat", "least_ess", "iterations", "warnings", "divergences")


class Fit:
    """What `fit` returns. Everything is in the units of the data."""

    def __init__(self, design: Design, family: Family, fitted: Fitted) -> None:
        self._design, self._family, self._fitted, self._exact = design, family, fitted, fitted.exact
        self._data = observations_of(design, family)
        self._summaries: dict[float, pd.DataFrame] = {}
        self.names = [INTERCEPT, *design.names]
        self.event = event_of(design, family)
        self.prior = list(fitted.statement)
        self.converged = fitted.converged
        self.warnings = [*design.dataset.notes, *fitted.warnings]
        marginal = fitted.exact.log_marginal_likelihood if fitted.exact else math.nan
        self.log_marginal_likelihood = None if math.isnan(marginal) else float(marginal)

    @property
    def _posterior(self) -> Posterior:
        if self._fitted.posterior is None:
            raise InputError(f"This needs a posterior, and {self.prior[0]} gives only an estimate.")
        return self._fitted.posterior

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each coefficient, then one for σ or another dispersion; central intervals.

        A classical method has only the `mean`, which is its estimate.
        """
        if level not in self._summaries:
            if self._exact:
                table = self._exact.summary(level)
            elif self._fitted.posterior:
                table = summarise_draws(self._posterior.values, level)
            else:
                table = pd.DataFrame({"mean": self._fitted.coefficients}).reindex(columns=SUMMARY)
            if not self._family.dispersion_has_moments:
                table.loc[table.index[-1], ["mean", "sd", "mcse"]] = np.nan
            self._summaries[level] = table.set_axis(
                [*self.names, self._family.dispersion][: len(table)]
            )
        return self._summaries[level].copy()

    def selected(
        self, rule: str = "interval", level: float = 0.95, threshold: float = 0.5
    ) -> list[str]:
        """The slopes whose "interval" excludes 0, or, by the scaled "neighbourhood" rule, those
        with P(|β| ≤ its posterior sd) at most `threshold`. A classical method keeps all but 0."""
        slopes = self.summary(level).iloc[1 : len(self.names)]
        if rule not in ("interval", "neighbourhood", "neighborhood"):
            raise unknown("selection rule", rule, ["interval", "neighbourhood"])
        if self._fitted.posterior is None:
            return list(slopes.index[slopes["mean"] != 0])
        if rule == "interval":
            return list(slopes.index[(slopes["lower"] > 0) | (slopes["upper"] < 0)])
        if not 0 < threshold < 1:
            raise InputError(f"The threshold is a probability between 0 and 1, not {threshold}.")
        radii = slopes["sd"].to_numpy()
        if self._exact:
            return list(slopes.index[self._exact.chance_near_zero(radii) <= threshold])
        near_zero = chance_near_zero(self._posterior.pooled("slopes"), radii)
        return list(slopes.index[near_zero <= threshold])

    def predict(self, data: Any, level: float = 0.95, drop_missing: bool = False) -> pd.DataFrame:
        """The predictive mean, with intervals for the mean and for a new observation."""
        roles = self._design.dataset.roles
        extras = [name for name in (roles.exposure, roles.trials) if name]
        frame = self._design.new_rows(data, extras, drop_missing)
        x, scale = self._design.encode(frame), scale_of(self._design, frame)
        if self._exact:
            return pd.DataFrame(self._exact.predict(x, level), frame.index, COLUMNS)
        if self._fitted.posterior is None:
            return pd.DataFrame({"mean": self._fitted.predict(x)}, frame.index, COLUMNS, float)
        return predict_from_draws(self._family, self._posterior, x, scale, frame.index, level)

    @cached_property
    def _likelihood(self) -> Likelihood:
        return Likelihood(self._family, self._data)

    def residuals(self) -> pd.DataFrame:
        """Response, Pearson, working and deviance residuals at the coefficients' posterior mean."""
        beta = self.summary()["mean"].to_numpy()[: len(self.names)]
        dispersion = np.median(self._posterior.dispersions) if self._fitted.posterior else 1.0
        eta, data = self._likelihood.design @ beta, self._data
        table = residual_table(self._family, data.y, eta, data.scale, float(dispersion))
        return table.set_axis(self._design.dataset.frame.index)

    def deviance(self) -> float:
        return float(self._likelihood.weights @ self.residuals()["deviance"] ** 2)

    def dic(self) -> dict[str, float]:
        return dic(self._likelihood, self._posterior)

    def loo(self) -> dict[str, float]:
        """PSIS-LOO. `unreliable_rows` counts those with a Pareto k above 0.7."""
        return loo(self._likelihood, self._posterior)

    def _exact_parts(self) -> tuple[ExactPosterior, Floats, Floats]:
        if self._exact is None:
            raise InputError("This needs an exact linear model: the flat, nig or g prior.")
        return self._exact, self._data.x, self._data.y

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

        posterior = self._posterior
        groups = {"posterior": {"beta": np.moveaxis(posterior["coefficients"], 0, -1)}}
        if posterior.dispersion:
            groups["posterior"][posterior.dispersion] = posterior[posterior.dispersion]
        if log_likelihood:
            if self._data.weights is not None:
                raise InputError("ArviZ would count each row once, whatever its weight. Use loo().")
            pooled = np.vstack(list(self._likelihood.blocks(posterior))).T
            groups["log_likelihood"] = {"y": pooled.reshape(*posterior["intercept"].shape, -1)}
        return from_groups(
            groups, coords={"coefficient": self.names}, dims={"beta": ["coefficient"]}
        )

    def plot(self, kind: str = "intervals", level: float = 0.95) -> Any:
        """A matplotlib figure of the "intervals", the "traces" or the "residuals"."""
        from priorbench.report.plots import fit as plots

        summary = self.summary(level)
        if kind == "intervals":
            spreads = centre_and_spread(self._design.x, self._data.weights)[2]
            return plots.interval_figure(summary.iloc[1 : len(self.names)], spreads, level)
        if kind == "traces":
            return plots.trace_figure(
                self._posterior.values, [*summary.index], summary["ess"].to_numpy()
            )
        if kind == "residuals":
            return plots.residual_figure(self.residuals(), self._family.is_linear)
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
        arrays, sampler = {"coefficients": self._fitted.coefficients}, {}
        if self._fitted.posterior:
            sampler = {name: getattr(self._posterior, name) for name in _DIAGNOSTICS}
            arrays["draws"] = self._posterior.values
        if self._exact:
            arrays |= {f"exact_{key}": value for key, value in asdict(self._exact).items()}
        facts = {"family": asdict(self._family), "prior": self.prior, "sampler": sampler}
        word = self._design.dataset.row_word
        tables = {
            "summary": self.summary(level).reset_index(names="parameter"),
            "residuals": _with_row_labels(self.residuals(), word),
        } | ({"cases": _with_row_labels(self.cases(level), word)} if self._exact else {})
        kinds = ["intervals", "residuals", *["traces"] * bool(sampler)]
        plots = {kind: partial(self.plot, kind, level) for kind in kinds}
        storage.save(
            folder, storage.Stored("fit", facts, arrays, self._design.dataset), tables, plots
        )

    @classmethod
    def _restore(cls, stored: storage.Stored) -> "Fit":
        facts, arrays = stored.facts, stored.arrays
        family, posterior = Family.named(**facts["family"]), None
        if "draws" in arrays:
            posterior = Posterior(arrays["draws"], **facts["sampler"], dispersion=family.dispersion)
            # Format 1 has only the draws.
            arrays.setdefault("coefficients", posterior.pooled("coefficients").mean(axis=1))
        parts = {
            key.removeprefix("exact_"): value[()]
            for key, value in arrays.items()
            if key.startswith("exact_")
        }
        exact = ExactPosterior(**parts) if parts else None
        fitted = Fitted(arrays["coefficients"], facts["prior"], posterior, exact)
        return cls(Design(stored.dataset), family, fitted)


def _with_row_labels(table: pd.DataFrame, word: str) -> pd.DataFrame:
    return table.set_axis(table.index.to_flat_index()).reset_index(names=word)

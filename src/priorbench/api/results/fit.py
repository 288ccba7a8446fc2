"""A fitted model."""

import math
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types
from priorbench.api.response import event_of, observations_of, scale_of
from priorbench.api.results import fit_files, fit_output, storage, validation
from priorbench.api.results.prediction import COLUMNS, predict_from_draws
from priorbench.api.results.record import Record
from priorbench.api.results.shown import Shown
from priorbench.assess.criteria import Likelihood, dic
from priorbench.assess.loo import loo
from priorbench.assess.residuals import residual_table
from priorbench.assess.selection import chance_near_zero
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Progress, check_whole
from priorbench.core.seeds import named_rng
from priorbench.data.bare_design import BareDesign
from priorbench.data.design import INTERCEPT, Design
from priorbench.families.parts.family import Family
from priorbench.inference.conjugate import cases
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.summary import SUMMARY, summarise_draws, summarise_ratios

_USUAL_VALUES, _MOST_VALUES = 20_000_000, 250_000_000  # rows times draws


class Fit(Shown):
    """What `fit` returns. Everything is in the units of the data.

    >>> fit = priorbench.fit(table, response="y")
    >>> fit.summary().shape, fit.predict(table[:2]).shape
    ((5, 7), (2, 5))
    """

    def __init__(self, design: Design, family: Family, fitted: Fitted, record: Record) -> None:
        self._design, self._family, self._fitted, self._exact = design, family, fitted, fitted.exact
        self._record = record
        self._summaries: dict[float, pd.DataFrame] = {}
        if not record.rows:
            record.event, record.rows = event_of(design, family), len(design.x)
            record.spreads = centre_and_spread(design.x, self._data.weights)[2].tolist()
            record.count = self._data.count
        self.names = [INTERCEPT, *design.names]
        self.event = record.event
        self.prior = list(fitted.statement)
        self.converged = fitted.converged
        self.warnings = [*design.dataset.notes, *fitted.warnings, *record.doubts]
        marginal = fitted.exact.log_marginal_likelihood if fitted.exact else math.nan
        self.log_marginal_likelihood = None if math.isnan(marginal) else float(marginal)

    @property
    def _has_rows(self) -> bool:
        return not isinstance(self._design, BareDesign)

    @cached_property
    def _data(self) -> Observations:
        if not self._has_rows:
            raise InputError("This needs the training rows, and the fit was saved without them.")
        return observations_of(self._design, self._family)

    @property
    def _posterior(self) -> Posterior:
        if self._fitted.posterior is None:
            raise InputError(f"This needs a posterior, and {self.prior[0]} gives only an estimate.")
        return self._fitted.posterior

    def summary(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each coefficient, then one for σ or another dispersion; central intervals.

        A classical method has only the `mean`, which is its estimate. `exponentiate` gives odds
        or rate ratios, from the draws, and leads with their `median`.
        """
        check_types(locals())
        if exponentiate:
            if self._family.link not in fit_output.RATIOS:
                raise InputError(f"Under the {self._family.link} link, exp(β) is not a ratio.")
            fitted = self._fitted
            draws = fitted.posterior["coefficients"] if fitted.posterior else fitted.coefficients
            ratios = summarise_ratios(draws, self.summary(level))
            # A skewed ratio's mean lies far out, even on the other side of 1.
            leading = ["median", "lower", "upper"]
            return ratios[[*leading, *ratios.columns.drop(leading)]]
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
        check_types(locals())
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
        check_types(locals())
        frame, x, scale = self._new_rows(data, drop_missing)
        if self._exact:
            return pd.DataFrame(self._exact.predict(x, level), frame.index, COLUMNS)
        if self._fitted.posterior is None:
            mean = scale * self._family.rate(self._fitted.predict(x))
            return pd.DataFrame({"mean": mean}, frame.index, COLUMNS, float)
        return predict_from_draws(self._family, self._posterior, x, scale, frame.index, level)

    def _new_rows(self, data: Any, drop_missing: bool) -> tuple[pd.DataFrame, Floats, Floats]:
        roles = self._design.dataset.roles
        extras = [name for name in (roles.exposure, roles.trials) if name]
        frame = self._design.new_rows(data, extras, drop_missing)
        return frame, self._design.encode(frame), scale_of(self._design, frame)

    def predictive_draws(self, data: Any = None, draws: int = 1000, seed: int = 0) -> Floats:
        """New responses from the posterior, as draw x row: for `data`, or for the training rows."""
        check_whole("seed", seed, 0, 2**64 - 1)
        x, scale = (
            (self._data.x, self._data.scale) if data is None else self._new_rows(data, False)[1:]
        )
        check_whole("draws", draws, 1, max(_MOST_VALUES // len(x), 1))
        return self._simulate(x, scale, draws, seed)

    def _simulate(self, x: Floats, scale: Floats, count: int, seed: int) -> Floats:
        dispersions = self._posterior.dispersions
        used = np.arange(count) * len(dispersions) // count
        # Posterior draws repeat when more are asked for than there are. Copy them last.
        distinct, repeats = np.unique(used, return_inverse=True)
        beta = self._posterior.pooled("coefficients")[:, distinct]
        eta, rng = (beta[0][:, None] + beta[1:].T @ x.T)[repeats], named_rng(seed, "predictive")
        if self._family.link == "inverse" and eta.min() <= 0:
            raise InputError("A row is too far from the data: the inverse link gives it no mean.")
        return np.asarray(self._family.simulate(rng, eta, scale, dispersions[used, None]), float)

    def performance(
        self, folds: int | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Out-of-sample measures, with standard errors. They come from PSIS-LOO if it is reliable
        for every row, and else from refits in 10 folds, or in `folds` if that is given.
        `attrs["method"]` says which."""
        check_types(locals())
        record = self._record
        if folds is not None and record.is_projection:
            raise InputError("A projection's folds are those that `project` was given.")
        if folds is not None or not record.performance:
            data, found, why = self._data, None, "that was asked for"
            if folds is None:
                found, why = validation.without_refitting(self._family, data, self._fitted)
            folds = min(validation.FOLDS, data.count) if folds is None else folds
            model = self._design, self._family, record.recipe
            if found is None or (why and record.recipe):
                found = validation.by_folds(*model, folds, why, progress)
            elif why:
                note = f"{why}, and this saved fit cannot be refitted. Fit the data again."
                warnings.warn(note, SamplingWarning, stacklevel=2)
            record.performance = found
        return validation.as_frame(record.performance)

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
        check_types(locals())
        table = cases.case_table(*self._exact_parts(), level, k)
        return table.set_axis(self._design.dataset.frame.index)

    def influence(self, rows: Sequence[Any]) -> dict[str, Any]:
        """For an exact linear model: what leaving out these rows, by their labels, would change."""
        index = self._design.dataset.frame.index
        if not pd.api.types.is_list_like(rows):
            raise InputError(f"rows must be a list of the rows' labels, not {rows!r}.")
        if absent := [row for row in rows if not pd.api.types.is_hashable(row) or row not in index]:
            raise InputError(f"The fit has no {self._design.dataset.row_word} {absent[0]!r}.")
        change, distance = cases.influence(*self._exact_parts(), np.flatnonzero(index.isin(rows)))
        return {"change": pd.Series(change, self.names), "cook_distance": distance}

    def to_arviz(self, log_likelihood: bool | None = None, predictive: bool | None = None) -> Any:
        """The draws, as `beta` and any dispersion, in the installed ArviZ's format. By default the
        log likelihood and predictive draws come too, if unweighted, up to 20 million values."""
        from priorbench.numerics.arviz_bridge import from_groups

        posterior, record = self._posterior, self._record
        shape, count = (*posterior["intercept"].shape, -1), len(posterior.dispersions)
        usual = self._has_rows and record.count == record.rows < _USUAL_VALUES / count
        groups = {"posterior": {"beta": np.moveaxis(posterior["coefficients"], 0, -1)}}
        if posterior.dispersion:
            groups["posterior"][posterior.dispersion] = posterior[posterior.dispersion]
        if usual if log_likelihood is None else log_likelihood:
            if record.count != record.rows:
                raise InputError("ArviZ would count each row once, whatever its weight. Use loo().")
            pooled = np.vstack(list(self._likelihood.blocks(posterior))).T
            groups["log_likelihood"] = {"y": pooled.reshape(shape)}
        if usual if predictive is None else predictive:
            groups["posterior_predictive"] = {
                "y": self.predictive_draws(None, count).reshape(shape)
            }
            groups["observed_data"] = {"y": self._data.y}
        return from_groups(
            groups, coords={"coefficient": self.names}, dims={"beta": ["coefficient"]}
        )

    def plot(self, kind: str = "intervals", level: float = 0.95, units: str = "sd") -> Any:
        """A matplotlib figure: "intervals", "traces", "residuals", the predictive "check", or
        "calibration". With `units="data"`, intervals are for one unit of a predictor."""
        check_types(locals())
        from priorbench.api.results.fit_plots import plot_of

        return plot_of(self, kind, level, units)

    def to_dict(
        self,
        level: float = 0.95,
        rule: str = "interval",
        threshold: float = 0.5,
        exponentiate: bool = False,
    ) -> dict[str, Any]:
        """What `--json` prints."""
        return fit_output.fit_dict(self, level, rule, threshold, exponentiate)

    def to_text(
        self,
        level: float = 0.95,
        rule: str = "interval",
        threshold: float = 0.5,
        exponentiate: bool = False,
        every_term: bool = False,
    ) -> str:
        """What the command prints. Of a wide fit it gives the strongest terms, or `every_term`."""
        return fit_output.fit_text(self, level, rule, threshold, exponentiate, every_term)

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        response = fit_output.response_line(self._design.response_name, self.event)
        shape = f"{self._record.rows} rows, {len(self.names) - 1} predictors"
        doubt = "" if self.converged else "; NOT CONVERGED"
        return f"{response}; {self._family.name} family; {self.prior[0]}; {shape}{doubt}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return fit_output.strongest_first(self, self.summary()), self.warnings

    def save(self, folder: storage.Location, level: float = 0.95, rows: bool = True) -> None:
        """Write a folder that `priorbench.load` reopens, with `report.html` to send. It includes
        the columns that were used; with `rows=False` it has none, and can still predict."""
        fit_files.save_fit(self, folder, level, rows)

    @classmethod
    def _restore(cls, stored: storage.Stored) -> "Fit":
        return cls(*fit_files.parts_of(stored))

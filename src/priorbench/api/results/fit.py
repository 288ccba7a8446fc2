"""A fitted model."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types
from priorbench.api.response import scale_of
from priorbench.api.results import fit_files, fit_output, storage, validation
from priorbench.api.results.display import Displayable
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.prediction import COLUMNS, predict_from_draws
from priorbench.assess.criteria import Likelihood, dic
from priorbench.assess.loo import loo
from priorbench.assess.residuals import residual_table
from priorbench.assess.selection import chance_near_zero
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.posterior import Progress, check_whole
from priorbench.data.design import INTERCEPT
from priorbench.inference.conjugate import cases
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.summary import SUMMARY, summarise_draws, summarise_ratios

_USUAL_VALUES, _MOST_VALUES = 20_000_000, 250_000_000  # rows times draws


class Fit(Displayable):
    """What `fit` returns. Everything is in the units of the data.

    >>> fit = priorbench.fit(table, response="y")
    >>> fit.summary().shape, fit.predict(table[:2]).shape
    ((5, 7), (2, 5))
    """

    def __init__(self, parts: FitParts) -> None:
        self.parts = parts
        self._summaries: dict[float, pd.DataFrame] = {}
        self.names = [INTERCEPT, *parts.design.names]
        self.event = parts.record.event
        self.prior = list(parts.fitted.statement)
        self.converged = parts.fitted.converged
        self.warnings = [*parts.design.dataset.notes, *parts.fitted.warnings, *parts.record.doubts]
        self.log_marginal_likelihood = parts.record.log_marginal_likelihood

    def summary(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each coefficient, then one for σ or another dispersion; central intervals.

        A classical method has only the `mean`, which is its estimate. `exponentiate` gives odds
        or rate ratios, from the draws, and leads with their `median`.
        """
        check_types(locals())
        if exponentiate:
            if self.parts.family.link not in fit_output.RATIOS:
                raise InputError(f"Under the {self.parts.family.link} link, exp(β) is not a ratio.")
            fitted = self.parts.fitted
            draws = fitted.posterior["coefficients"] if fitted.posterior else fitted.coefficients
            ratios = summarise_ratios(draws, self.summary(level))
            # A skewed ratio's mean lies far out, even on the other side of 1.
            leading = ["median", "lower", "upper"]
            return ratios[[*leading, *ratios.columns.drop(leading)]]
        if level not in self._summaries:
            if self.parts.fitted.exact:
                table = self.parts.fitted.exact.summary(level)
            elif self.parts.fitted.posterior:
                table = summarise_draws(self.parts.posterior.values, level)
            else:
                table = pd.DataFrame({"mean": self.parts.fitted.coefficients}).reindex(
                    columns=SUMMARY
                )
            if not self.parts.family.dispersion_has_moments:
                table.loc[table.index[-1], ["mean", "sd", "mcse"]] = np.nan
            self._summaries[level] = table.set_axis(
                [*self.names, self.parts.family.dispersion][: len(table)]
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
        if self.parts.fitted.posterior is None:
            return list(slopes.index[slopes["mean"] != 0])
        if rule == "interval":
            return list(slopes.index[(slopes["lower"] > 0) | (slopes["upper"] < 0)])
        if not 0 < threshold < 1:
            raise InputError(f"The threshold is a probability between 0 and 1, not {threshold}.")
        radii = slopes["sd"].to_numpy()
        if self.parts.fitted.exact:
            return list(slopes.index[self.parts.fitted.exact.chance_near_zero(radii) <= threshold])
        near_zero = chance_near_zero(self.parts.posterior.pooled("slopes"), radii)
        return list(slopes.index[near_zero <= threshold])

    def predict(self, data: Any, level: float = 0.95, drop_missing: bool = False) -> pd.DataFrame:
        """The predictive mean, with intervals for the mean and for a new observation."""
        check_types(locals())
        frame, x, scale = self._new_rows(data, drop_missing)
        if self.parts.fitted.exact:
            return pd.DataFrame(self.parts.fitted.exact.predict(x, level), frame.index, COLUMNS)
        if self.parts.fitted.posterior is None:
            mean = scale * self.parts.family.rate(self.parts.fitted.predict(x))
            return pd.DataFrame({"mean": mean}, frame.index, COLUMNS, float)
        return predict_from_draws(
            self.parts.family, self.parts.posterior, x, scale, frame.index, level
        )

    def _new_rows(self, data: Any, drop_missing: bool) -> tuple[pd.DataFrame, Floats, Floats]:
        roles = self.parts.design.dataset.roles
        extras = [name for name in (roles.exposure, roles.trials) if name]
        frame = self.parts.design.new_rows(data, extras, drop_missing)
        return frame, self.parts.design.encode(frame), scale_of(self.parts.design, frame)

    def predictive_draws(self, data: Any = None, draws: int = 1000, seed: int = 0) -> Floats:
        """New responses from the posterior, as draw x row: for `data`, or for the training rows."""
        check_whole("seed", seed, 0, 2**64 - 1)
        x, scale = (
            (self.parts.observations.x, self.parts.observations.scale)
            if data is None
            else self._new_rows(data, False)[1:]
        )
        check_whole("draws", draws, 1, max(_MOST_VALUES // len(x), 1))
        return self.parts.simulate(x, scale, draws, seed)

    def performance(
        self, folds: int | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Out-of-sample measures, with standard errors. They come from PSIS-LOO if it is reliable
        for every row, and else from refits in 10 folds, or in `folds` if that is given.
        `attrs["method"]` says which."""
        check_types(locals())
        record = self.parts.record
        if folds is not None and record.is_projection:
            raise InputError("A projection's folds are those that `project` was given.")
        if folds is not None or not record.performance:
            data, found, why = self.parts.observations, None, "that was asked for"
            if folds is None:
                found, why = validation.without_refitting(
                    self.parts.family, data, self.parts.fitted
                )
            folds = min(validation.FOLDS, data.count) if folds is None else folds
            model = self.parts.design, self.parts.family, record.recipe
            if found is None or (why and record.recipe):
                found = validation.by_folds(*model, folds, why, progress)
            elif why:
                note = f"{why}, and this saved fit cannot be refitted. Fit the data again."
                warnings.warn(note, SamplingWarning, stacklevel=2)
            record.performance = found
        return validation.as_frame(record.performance)

    @cached_property
    def _likelihood(self) -> Likelihood:
        return Likelihood(self.parts.family, self.parts.observations)

    def residuals(self) -> pd.DataFrame:
        """Response, Pearson, working and deviance residuals at the coefficients' posterior mean."""
        beta = self.summary()["mean"].to_numpy()[: len(self.names)]
        dispersion = (
            np.median(self.parts.posterior.dispersions) if self.parts.fitted.posterior else 1.0
        )
        eta, data = self._likelihood.design @ beta, self.parts.observations
        table = residual_table(self.parts.family, data.y, eta, data.scale, float(dispersion))
        return table.set_axis(self.parts.design.dataset.frame.index)

    def deviance(self) -> float:
        return float(self._likelihood.weights @ self.residuals()["deviance"] ** 2)

    def dic(self) -> dict[str, float]:
        return dic(self._likelihood, self.parts.posterior)

    def loo(self) -> dict[str, float]:
        """PSIS-LOO. `unreliable_rows` counts those whose Pareto k is too large to trust."""
        return loo(self._likelihood, self.parts.posterior)

    def _exact_parts(self) -> tuple[ExactPosterior, Floats, Floats]:
        self.parts.design.require_rows()
        if self.parts.fitted.exact is None:
            raise InputError("This needs an exact linear model: the flat, nig or g prior.")
        return self.parts.fitted.exact, self.parts.observations.x, self.parts.observations.y

    def cases(self, level: float = 0.95, k: float = 3.0) -> pd.DataFrame:
        """For an exact linear model: each error's interval, P(|error| > kσ), and influence."""
        check_types(locals())
        table = cases.case_table(*self._exact_parts(), level, k)
        return table.set_axis(self.parts.design.dataset.frame.index)

    def influence(self, rows: Sequence[Any]) -> dict[str, Any]:
        """For an exact linear model: what leaving out these rows, by their labels, would change."""
        self.parts.design.require_rows()
        index = self.parts.design.dataset.frame.index
        if not pd.api.types.is_list_like(rows):
            raise InputError(f"rows must be a list of the rows' labels, not {rows!r}.")
        if absent := [row for row in rows if not pd.api.types.is_hashable(row) or row not in index]:
            raise InputError(f"The fit has no {self.parts.design.dataset.row_word} {absent[0]!r}.")
        change, distance = cases.influence(*self._exact_parts(), np.flatnonzero(index.isin(rows)))
        return {"change": pd.Series(change, self.names), "cook_distance": distance}

    def to_arviz(self, log_likelihood: bool | None = None, predictive: bool | None = None) -> Any:
        """The draws, as `beta` and any dispersion, in the installed ArviZ's format. By default the
        log likelihood and predictive draws come too, if unweighted, up to 20 million values."""
        from priorbench.numerics.arviz_bridge import from_groups

        posterior, record = self.parts.posterior, self.parts.record
        shape, count = (*posterior["intercept"].shape, -1), len(posterior.dispersions)
        usual = self.parts.design.has_rows and record.count == record.rows < _USUAL_VALUES / count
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
            groups["observed_data"] = {"y": self.parts.observations.y}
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
        response = fit_output.response_line(self.parts.design.response_name, self.event)
        shape = f"{self.parts.record.rows} rows, {len(self.names) - 1} predictors"
        doubt = "" if self.converged else "; NOT CONVERGED"
        return f"{response}; {self.parts.family.name} family; {self.prior[0]}; {shape}{doubt}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return fit_output.strongest_first(self, self.summary()), self.warnings

    def save(self, folder: storage.Location, level: float = 0.95, rows: bool = False) -> None:
        """Write a folder that `priorbench.load` reopens, with `report.html` to send. It can
        predict, and holds no row of the data. `rows=True` adds the columns that were used."""
        check_types(locals())
        fit_files.save_fit(self, folder, level, rows)

"""A fitted model."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.posterior import pooled
from priorbench.api.arguments import check_types
from priorbench.api.results import fit_files, fit_output, storage, validation
from priorbench.api.results.display import Displayable
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.prediction import COLUMNS, predict_from_draws, predict_from_estimate, warn_unless_converged
from priorbench.assess.criteria import Likelihood, dic
from priorbench.assess.loo import loo
from priorbench.assess.residuals import residual_table
from priorbench.assess.selection import chance_near_zero
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.posterior import Progress, check_whole
from priorbench.data.cluster_levels import labels_in
from priorbench.data.design import INTERCEPT
from priorbench.inference.conjugate import cases
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.summary import SUMMARY, summarise_draws, summarise_ratios

_USUAL_VALUES, _MOST_VALUES = 20_000_000, 250_000_000  # rows times draws


class Fit(Displayable):
    """A fitted model, as `fit` returns it. Everything is in the units of the data.

    Attributes
    ----------
    names : list of str
        The coefficients' names, with the intercept first.
    event : str or None
        The value whose chance is modelled, if the response has two.
    prior : list of str
        The prior, stated in full.
    learnt : str
        Under the adaptive prior, how many slopes are large and their share of the signal.
    converged : bool
        Whether the fit converged.
    warnings : list of str
        Notes on the data, and reasons to doubt the result.
    log_marginal_likelihood : float or None
        For the "nig" prior; and for "g", up to a constant that all models of one response share.

    Examples
    --------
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
        self.learnt = parts.fitted.learnt
        self.converged = parts.fitted.converged
        self.warnings = [*parts.design.dataset.notes, *parts.fitted.warnings, *parts.record.doubts]
        self.log_marginal_likelihood = parts.record.log_marginal_likelihood

    def summary(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """Summarise the posterior.

        Parameters
        ----------
        level : float
            The probability of each central interval.
        exponentiate : bool
            Whether to give odds, rate or hazard ratios, from the draws, led by their `median`.

        Returns
        -------
        DataFrame
            A row for each coefficient, one for σ or another dispersion, and `sd(g)` for each term
            (1 | g). The columns are `mean`, `sd`, `lower`, `upper`, `mcse`, `ess` and `rhat`. A
            classical method has only the `mean`, which is its estimate. If gaps were imputed,
            `due_to_gaps` is their share of the variance, and `ess` and `rhat` are the worst of any
            completed table.

        References
        ----------
        - Vehtari et al. (2021), for R-hat and the effective sample size.
        """
        check_types(locals())
        if exponentiate:
            if self.parts.family.link not in fit_output.RATIOS:
                raise InputError(f"Under the {self.parts.family.link} link, exp(β) is not a ratio.")
            fitted = self.parts.fitted
            draws = fitted.posterior.coefficients if fitted.posterior else fitted.coefficients
            ratios = summarise_ratios(draws, self.summary(level))
            if fitted.posterior and (pooling := self.parts.record.pooling):
                with np.errstate(over="ignore", invalid="ignore"):
                    ratios["mcse"] = pooling.mean_error(np.exp(draws))
            # A skewed ratio's mean lies far out, even on the other side of 1.
            leading = ["median", "lower", "upper"]
            return ratios[[*leading, *ratios.columns.drop(leading)]]
        if level not in self._summaries:
            self._summaries[level] = self._summarise(level)
        return self._summaries[level].copy()

    def _summarise(self, level: float) -> pd.DataFrame:
        fitted, family, pooling = self.parts.fitted, self.parts.family, self.parts.record.pooling
        if fitted.posterior is None:
            return pd.DataFrame({"mean": fitted.coefficients}, self.names, SUMMARY, float)
        if fitted.exact:
            table = fitted.exact.summary(level)
        elif pooling:
            table = pooling.summary(fitted.posterior, level)
        else:
            table = summarise_draws(fitted.posterior.parameters, level)
        if not family.dispersion_has_moments:
            moments = table.columns.intersection(["mean", "sd", "mcse", "due_to_gaps"])
            table.loc[len(self.names), moments] = np.nan
        return table.set_axis([*self.names, *fitted.posterior.scalars])

    def selected(
        self, rule: str = "interval", level: float = 0.95, threshold: float = 0.5
    ) -> list[str]:
        """Name the slopes that a rule keeps. A classical method keeps all that are not 0.

        Parameters
        ----------
        rule : {"interval", "neighbourhood"}
            "interval" keeps the slopes whose interval excludes 0. "neighbourhood" keeps those for
            which the chance of lying within one posterior sd of 0 is at most `threshold`.
        level : float
            The probability of each central interval.
        threshold : float
            The limit of the neighbourhood rule, between 0 and 1.

        Returns
        -------
        list of str
            The slopes' names.
        """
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
        near_zero = chance_near_zero(pooled(self.parts.posterior.slopes), radii)
        return list(slopes.index[near_zero <= threshold])

    def predict(self, data: Any, level: float = 0.95, drop_missing: bool = False) -> pd.DataFrame:
        """Predict new rows. They need their own exposure or trials, if the model has any.

        Parameters
        ----------
        data : DataFrame, array, path or table
            New rows, with the columns that the model uses.
        level : float
            The probability of each central interval.
        drop_missing : bool
            Whether to leave out rows with a missing value. Otherwise such data are refused. A fit
            made with `impute` fills in missing predictors instead, and its intervals allow for it.

        Returns
        -------
        DataFrame
            For each row the predictive `mean`, an interval for it (`mean_lower`, `mean_upper`) and
            one for a new observation (`new_lower`, `new_upper`). For a term (1 | g), `g_group` says
            whether the row's group is "known", with its own intercept, or "new".
        """
        check_types(locals())
        warn_unless_converged(self.converged)
        new, fitted = self.parts.new_rows(data, drop_missing), self.parts.fitted
        if fitted.posterior is None:
            return predict_from_estimate(self.parts.family, fitted.coefficients, new)
        if fitted.exact is None:
            return predict_from_draws(self.parts.family, fitted.posterior, new, level)
        table = pd.DataFrame(fitted.exact.predict(np.nan_to_num(new.x), level), new.labels, COLUMNS)
        if new.completed:
            incomplete = np.isnan(new.x).any(axis=1)
            drawn = predict_from_draws(self.parts.family, fitted.posterior, new, level)
            table.iloc[incomplete] = drawn.to_numpy()[incomplete]
        return table

    def random_intercepts(self, level: float = 0.95) -> pd.DataFrame:
        """Summarise the intercept of each group, for a formula with a term such as (1 | g).

        Parameters
        ----------
        level : float
            The probability of each central interval.

        Returns
        -------
        DataFrame
            A row for each term and group, with the columns of `summary`.
        """
        check_types(locals())
        design, tables = self.parts.design, {}
        if not design.clusters:
            raise InputError("This fit has no random intercepts. Add (1 | g) to its formula.")
        design.require_rows()
        for term, drawn in zip(design.clusters, self.parts.posterior.random_intercepts, strict=True):
            labels = map(":".join, labels_in(term.columns, design.dataset.frame)[1])
            table = summarise_draws(drawn.values, level).set_axis(list(labels))
            if pooling := self.parts.record.pooling:
                table = table.assign(mcse=pooling.mean_error(drawn.values), ess=np.nan, rhat=np.nan)
            tables[term.name] = table
        return pd.concat(tables, names=["term", "group"])

    def predictive_draws(self, data: Any = None, draws: int = 1000, seed: int = 0) -> Floats:
        """Draw new responses from the posterior predictive distribution.

        Parameters
        ----------
        data : DataFrame, array, path or table, optional
            New rows. The default is the training rows.
        draws : int
            The number of draws.
        seed : int
            The seed of the draws.

        Returns
        -------
        ndarray
            The responses, with the shape (draws, rows).
        """
        check_whole("seed", seed, 0, 2**64 - 1)
        rows = self.parts.training_rows() if data is None else self.parts.new_rows(data, False)
        check_whole("draws", draws, 1, max(_MOST_VALUES // len(rows.x), 1))
        return self.parts.simulate(rows, draws, seed)

    def performance(
        self, folds: int | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Estimate how well the fit predicts new rows.

        Parameters
        ----------
        folds : int, optional
            Refit in this many folds. By default PSIS-LOO is used if it is reliable for every row,
            and else 10 folds. With random intercepts there are folds, which hold whole groups.
            With imputed gaps there are folds, each of which imputes by itself.
        progress : callable, optional
            As for `priorbench.fit`.

        Returns
        -------
        DataFrame
            Each measure's `estimate` and `se`. `attrs["method"]` says how they were found.

        References
        ----------
        - Vehtari et al. (2017), for PSIS-LOO.
        - DeLong et al. (1988), for the standard error of the AUC.
        """
        check_types(locals())
        record = self.parts.record
        if folds is not None and record.is_projection:
            raise InputError("A projection's folds are those that `project` was given.")
        if folds is not None or not record.performance:
            data, found, why = self.parts.observations, None, "that was asked for"
            if folds is None:
                found, why = validation.without_refitting(
                    self.parts.family, data, self.parts.fitted, is_imputed=bool(record.pooling)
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
        self.parts.require_complete_rows("deviance, DIC, LOO or log likelihood")
        return Likelihood(self.parts.family, self.parts.observations)

    def residuals(self) -> pd.DataFrame:
        """Give the residuals at the coefficients' posterior mean.

        Returns
        -------
        DataFrame
            Each training row's response, Pearson, working and deviance residuals.
        """
        self.parts.require_complete_rows("table of residuals")
        beta = self.summary()["mean"].to_numpy()[: len(self.names)]
        dispersion = (
            np.median(self.parts.posterior.dispersions) if self.parts.fitted.posterior else 1.0
        )
        data = self.parts.observations
        eta = replace(self.parts.fitted, coefficients=beta).predict(data.x, data.clusters)
        table = residual_table(self.parts.family, data.y, eta, data.scale, float(dispersion))
        return table.set_axis(self.parts.design.dataset.frame.index)

    def deviance(self) -> float:
        """Give the deviance at the coefficients' posterior mean.

        Returns
        -------
        float
            The weighted sum of the squared deviance residuals.
        """
        return float(self._likelihood.weights @ self.residuals()["deviance"] ** 2)

    def dic(self) -> dict[str, float]:
        """Give the deviance information criterion.

        Returns
        -------
        dict
            `dic`, its Monte Carlo error `dic_mcse`, and the effective number of parameters `p_d`.
        """
        return dic(self._likelihood, self.parts.posterior)

    def loo(self) -> dict[str, float]:
        """Cross-validate by Pareto-smoothed importance sampling (PSIS-LOO).

        Returns
        -------
        dict
            `elpd_loo`, its error `elpd_loo_se`, the effective number of parameters `p_loo`, and
            `unreliable_rows`, which counts the rows whose Pareto k is too large to trust.

        References
        ----------
        - Vehtari et al. (2017).
        """
        return loo(self._likelihood, self.parts.posterior)

    def _exact_parts(self) -> tuple[ExactPosterior, Floats, Floats]:
        self.parts.require_complete_rows("measure of outliers or influence")
        if self.parts.fitted.exact is None:
            raise InputError("This needs an exact linear model: the flat, nig or g prior.")
        return self.parts.fitted.exact, self.parts.observations.x, self.parts.observations.y

    def cases(self, level: float = 0.95, k: float = 3.0) -> pd.DataFrame:
        """Look for outliers and influential rows, under the flat, nig or g prior.

        Parameters
        ----------
        level : float
            The probability of each central interval.
        k : float
            An outlier is a row whose error is larger than k times σ.

        Returns
        -------
        DataFrame
            Each row's `residual`, its error's interval (`lower`, `upper`), `outlier_probability`,
            `leverage` and `cook_distance`.

        References
        ----------
        - Chaloner and Brant (1988).
        """
        check_types(locals())
        table = cases.case_table(*self._exact_parts(), level, k)
        return table.set_axis(self.parts.design.dataset.frame.index)

    def influence(self, rows: Sequence[Any]) -> dict[str, Any]:
        """Say what leaving out some rows would change, under the flat, nig or g prior.

        Parameters
        ----------
        rows : sequence
            The labels of the rows to leave out together.

        Returns
        -------
        dict
            The `change` in each coefficient's posterior mean, and `cook_distance`.
        """
        self.parts.design.require_rows()
        index = self.parts.design.dataset.frame.index
        if not pd.api.types.is_list_like(rows):
            raise InputError(f"rows must be a list of the rows' labels, not {rows!r}.")
        if absent := [row for row in rows if not pd.api.types.is_hashable(row) or row not in index]:
            raise InputError(f"The fit has no {self.parts.design.dataset.row_word} {absent[0]!r}.")
        change, distance = cases.influence(*self._exact_parts(), np.flatnonzero(index.isin(rows)))
        return {"change": pd.Series(change, self.names), "cook_distance": distance}

    def to_arviz(self, log_likelihood: bool | None = None, predictive: bool | None = None) -> Any:
        """Give the draws in the installed ArviZ's format.

        Parameters
        ----------
        log_likelihood, predictive : bool, optional
            Whether to add the log likelihood, and predictive draws. By default both are added if
            the fit has its rows, with no weights or gaps, up to 20 million values.

        Returns
        -------
        InferenceData or DataTree
            The posterior holds `beta` and any dispersion. If gaps were imputed, it has the chains
            of one completed table after another, so an R-hat over them all means nothing.
        """
        from priorbench.numerics.arviz_bridge import from_groups

        posterior, record = self.parts.posterior, self.parts.record
        shape, count = (*posterior.intercept.shape, -1), len(posterior.dispersions)
        usual = self.parts.design.has_rows and record.count == record.rows < _USUAL_VALUES / count
        usual = usual and not record.pooling
        groups = {"posterior": {"beta": np.moveaxis(posterior.coefficients, 0, -1)}}
        groups["posterior"] |= posterior.scalars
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
        """Draw the fit.

        Parameters
        ----------
        kind : {"intervals", "traces", "residuals", "check", "calibration"}
            What to draw. "check" sets predictive draws against the data.
        level : float
            The probability of each central interval.
        units : {"sd", "data"}
            Whether a slope's interval is for one sd of its predictor, or for one unit.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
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
        """Give the result as plain values.

        Parameters
        ----------
        level, exponentiate
            As for `summary`.
        rule, threshold
            As for `selected`.

        Returns
        -------
        dict
            What `--json` prints.
        """
        return fit_output.fit_dict(self, level, rule, threshold, exponentiate)

    def to_text(
        self,
        level: float = 0.95,
        rule: str = "interval",
        threshold: float = 0.5,
        exponentiate: bool = False,
        every_term: bool = False,
    ) -> str:
        """Give the result as text.

        Parameters
        ----------
        level, exponentiate
            As for `summary`.
        rule, threshold
            As for `selected`.
        every_term : bool
            Whether to list every term of a wide fit, and not only the strongest.

        Returns
        -------
        str
            What the command prints.
        """
        return fit_output.fit_text(self, level, rule, threshold, exponentiate, every_term)

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        response = fit_output.response_line(self.parts.design.response_name, self.event)
        predictors = fit_output.counted(len(self.names) - 1, "predictor")
        shape = f"{self.parts.record.rows} rows, {predictors}"
        doubt = "" if self.converged else "; NOT CONVERGED"
        return f"{response}; {self.parts.family.name} family; {self.prior[0]}; {shape}{doubt}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return fit_output.strongest_first(self, self.summary()), self.warnings

    def save(self, folder: storage.Location, level: float = 0.95, rows: bool = False, intercepts: bool = False) -> None:
        """Write a folder that `priorbench.load` reopens, with `report.html` to send.

        The saved fit can predict. By default it holds no row of the data.

        Parameters
        ----------
        folder : str or path
            Where to write. An earlier result is replaced; a folder with anything else is refused.
        level : float
            The probability of each central interval.
        rows : bool
            Whether to add the columns that were used, which residuals, LOO and refits need.
        intercepts : bool
            Whether to add each group's intercept, as `rows` does, so that known groups can be
            predicted. Whoever can guess a group's label can then look it up.
        """
        check_types(locals())
        fit_files.save_fit(self, folder, level, rows, intercepts)

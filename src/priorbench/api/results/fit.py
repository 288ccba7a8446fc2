"""A fitted model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types, name_of
from priorbench.api.results import external, fit_files, fit_output, storage, validation
from priorbench.api.results.display import Displayable
from priorbench.api.results.effect_request import effect_of
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.prediction import new_rows_of, predictions, warn_unless_converged
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.posterior import Progress, check_whole
from priorbench.core.seeds import named_rng
from priorbench.inference.conjugate import cases

_USUAL_VALUES, _MOST_VALUES = 20_000_000, 250_000_000  # rows times draws


class Fit(Displayable):
    """A fitted model, as `fit` returns it. Everything is in the units of the data.

    Attributes
    ----------
    names : list of str
        The coefficients' names, with the intercept first. Cox's model has none.
    event : str or None
        The value whose chance or hazard is modelled, if the response has two.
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
        self.names = list(parts.names)
        self.event = parts.record.event
        self.prior = list(parts.fitted.statement)
        self.learnt = parts.fitted.learnt
        self.converged = parts.fitted.converged
        self.warnings = parts.warnings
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
            (1 | g). A random slope adds `sd(x | g)` and `cor(Intercept, x | g)`.
            The columns are `mean`, `sd`, `lower`, `upper`, `mcse`, `ess` and `rhat`. A
            classical method has only the `mean`, which is its estimate. If values were imputed,
            `due_to_gaps` is their share of the variance, and `ess` and `rhat` are the worst of any
            completed table.

        References
        ----------
        - Vehtari et al. (2021), for R-hat and the effective sample size.
        """
        check_types(locals())
        return self.parts.summary(level, exponentiate)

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
        return self.parts.selected(rule, level, threshold)

    def predict(
        self, data: Any, level: float = 0.95, drop_missing: bool = False, *, at: float | None = None
    ) -> pd.DataFrame:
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
        at : float, optional
            For a time to event, which needs it: the `mean` is the risk of the event by this time.

        Returns
        -------
        DataFrame
            For each row the predictive `mean`, an interval for it (`mean_lower`, `mean_upper`) and
            one for a new observation (`new_lower`, `new_upper`). For a term (1 | g), `g_group` says
            whether the row's group is "known", with its own intercept, or "new".
        """
        check_types(locals())
        warn_unless_converged(self.converged)
        parts = self.parts.at(at)
        if at is None and (baseline := parts.fitted.posterior and parts.fitted.posterior.baseline):
            raise InputError(
                "A model of time to event predicts the risk by a time. Give one up to "
                f"{baseline.times[-1]:.10g} with --at, or at= in Python."
            )
        rows, labels = new_rows_of(parts.design, parts.imputer, data, drop_missing)
        return predictions(parts.family, parts.fitted, rows, labels, level)

    def random_intercepts(self, level: float = 0.95) -> pd.DataFrame:
        """Summarise each group's intercept and any slopes, for a term such as (1 + x | g).

        Parameters
        ----------
        level : float
            The probability of each central interval.

        Returns
        -------
        DataFrame
            A row for each term and group, with the columns of `summary`. The term is "g" for the
            intercepts, and "x | g" for the slopes.
        """
        check_types(locals())
        return self.parts.random_intercepts(level)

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
        parts = self.parts
        if data is None:
            rows = parts.training_rows()
        else:
            rows, _ = new_rows_of(parts.design, parts.imputer, data, drop_missing=False)
        check_whole("draws", draws, 1, max(_MOST_VALUES // len(rows.x), 1))
        return parts.model.simulate(rows, draws, named_rng(seed, "predictive"))

    def performance(
        self, folds: int | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Estimate how well the fit predicts new rows.

        Parameters
        ----------
        folds : int, optional
            Refit in this many folds. By default PSIS-LOO is used if it is reliable for every row,
            and else 10 folds. With random intercepts there are folds, which hold whole groups.
            With imputed values there are folds, each of which imputes by itself.
        progress : callable, optional
            As for `priorbench.fit`.

        Returns
        -------
        DataFrame
            Each measure's `estimate` and `se`. `attrs["method"]` says how they were found. With
            groups, `attrs["groups"]` has the measures of `validate` in each held-out one.

        References
        ----------
        - Vehtari et al. (2017), for PSIS-LOO.
        - DeLong et al. (1988), for the standard error of the AUC.
        """
        check_types(locals())
        found, labels = self.parts.performance(folds, progress), self.parts.held_out_labels
        table = validation.as_frame(found)
        if "groups" in found:
            table.attrs["groups"] = validation.named_groups(found, labels)
        return table

    def validate(
        self,
        table: Any,
        by: str | None = None,
        *,
        drop_missing: bool = False,
        thresholds: Sequence[float] = external.THRESHOLDS,
        at: float | None = None,
        out: storage.Location | None = None,
    ) -> pd.DataFrame:
        """Score the model on a new table with outcomes. See docs/deciding.md.

        Parameters
        ----------
        table : DataFrame, path or table
            New rows, with the response and the columns that the model uses.
        by : str, optional
            Any column of it, such as the centre, for whose groups the measures are given too.
        drop_missing : bool
            Whether to leave out rows with a missing value that cannot be imputed.
        thresholds : sequence of float
            The chances at which to give the net benefit, for a binary response.
        at : float, optional
            For a time to event, the time by which risks are checked. By default it is the fit's.
        out : str or path, optional
            A folder for the tables, and a page that holds no rows.

        Returns
        -------
        DataFrame
            Each measure's `estimate` and `se`: those of `performance`, `observed_over_expected`
            and, for a binary response, `calibration_intercept`. `attrs["net_benefit"]` has that by
            threshold. With `by`, the group comes first in the index, and "(all)" is every row.
        """
        return external.validate(
            self, table, out, by=by, drop_missing=drop_missing, thresholds=thresholds, at=at
        )

    def effect(
        self,
        of: str,
        values: Sequence[Any] | None = None,
        by: str | None = None,
        data: Any = None,
        *,
        at: float | None = None,
        level: float = 0.95,
        refit: bool = True,
        drop_missing: bool = False,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Give the mean outcome with a column set to each of some values in every row.

        It is a cause's effect only if the model holds all the confounders. See docs/effects.md.

        Parameters
        ----------
        of : str
            The column.
        values : sequence, optional
            By default a factor's levels, a column's only two values, or else its quartiles.
        by : str, optional
            A column for each of whose values the effect is given apart.
        data : DataFrame, path or table, optional
            The rows to average over. By default they are the fit's, if it has them.
        at : float, optional
            For a time to event, the outcome is the risk by this time. By default it is the fit's.
        level : float
            The probability of each central interval.
        refit : bool
            Whether a fit that shrinks the column is made again with it kept. Otherwise the effect
            is the shrunk one, whose interval does not cover.
        drop_missing : bool
            Whether to leave out rows of `data` with a missing value that cannot be imputed.
        progress : callable, optional
            As for `priorbench.fit`.

        Returns
        -------
        DataFrame
            A row for each value, and then "difference" and "ratio", of the second value against
            the first. With more values those are "difference at B" and so on. The columns are those
            of `summary`. With `by`, its value comes first in the index. `attrs` has the effect in
            `sentences`, and any `notes`.
        """
        check_types({key: value for key, value in locals().items() if key != "by"})
        return effect_of(
            self.parts.at(at),
            str(of),
            values,
            name_of(by),
            data,
            level=level,
            refit=refit,
            drop_missing=drop_missing,
            progress=progress,
        )

    def residuals(self) -> pd.DataFrame:
        """Give the residuals at the coefficients' posterior mean.

        Returns
        -------
        DataFrame
            Each training row's response, Pearson, working and deviance residuals.
        """
        return self.parts.residuals()

    def deviance(self) -> float:
        """Give the deviance at the coefficients' posterior mean.

        Returns
        -------
        float
            The weighted sum of the squared deviance residuals.
        """
        return self.parts.deviance()

    def dic(self) -> dict[str, float]:
        """Give the deviance information criterion.

        Returns
        -------
        dict
            `dic`, its Monte Carlo error `dic_mcse`, and the effective number of parameters `p_d`.
        """
        return self.parts.dic()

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
        return self.parts.loo()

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
        return self.parts.cases(level, k)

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
        change, distance = cases.influence(
            *self.parts.exact_parts(), np.flatnonzero(index.isin(rows))
        )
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
            The posterior holds `beta` and any dispersion. If values were imputed, it has the chains
            of one completed table after another, so an R-hat over them all means nothing.
        """
        from priorbench.numerics.arviz_bridge import from_groups

        posterior, record = self.parts.require_posterior(), self.parts.record
        shape, count = (*posterior.intercept.shape, -1), len(posterior.dispersions)
        usual = self.parts.design.has_rows and record.count == record.rows < _USUAL_VALUES / count
        usual = usual and not self.parts.is_imputed
        named = posterior.coefficients if self.parts.family.has_intercept else posterior.slopes
        groups = {"posterior": {"beta": np.moveaxis(named, 0, -1)}}
        groups["posterior"] |= posterior.scalars
        if usual if log_likelihood is None else log_likelihood:
            if record.count != record.rows:
                raise InputError("ArviZ would count each row once, whatever its weight. Use loo().")
            each = self.parts.model.log_likelihood(self.parts.scored_rows)
            groups["log_likelihood"] = {"y": each.T.reshape(shape)}
        if usual and not posterior.baseline if predictive is None else predictive:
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
        kind : {"intervals", "traces", "residuals", "check", "calibration", "curves", "survival"}
            What to draw. "check" sets predictive draws against the data. "survival" has the
            survival curves of a time to event, at each value of the first kept column.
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

        return plot_of(self.parts, kind, level, units)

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
        return fit_output.fit_dict(self.parts, level, rule, threshold, exponentiate)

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
        return fit_output.fit_text(self.parts, level, rule, threshold, exponentiate, every_term)

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        response = fit_output.response_line(self.parts.design, self.event)
        predictors = fit_output.counted(len(self.parts.design.names), "predictor")
        shape = f"{self.parts.record.rows} rows, {predictors}"
        doubt = "" if self.converged else "; NOT CONVERGED"
        return f"{response}; {self.parts.family.name} family; {self.prior[0]}; {shape}{doubt}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return fit_output.strongest_first(self.parts, self.summary()), self.warnings

    def save(
        self,
        folder: storage.Location,
        level: float = 0.95,
        rows: bool = False,
        intercepts: bool = False,
    ) -> None:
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
        fit_files.save_fit(self.parts, folder, level, rows, intercepts)

"""The posterior over models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types
from priorbench.api.results import external, selection_output, storage
from priorbench.api.results.display import Displayable
from priorbench.api.results.prediction import new_rows_of, predictions, warn_unless_converged
from priorbench.api.results.selection_parts import SelectionParts
from priorbench.model.fitted_model import FittedModel


class Selection(Displayable):
    """The posterior over models, as `select` returns it.

    A variable is a term of the model: a factor is one variable.

    Attributes
    ----------
    inclusion, inclusion_mcse : Series
        Each variable's inclusion probability, and its Monte Carlo error under MCMC or imputation.
    joint_inclusion : DataFrame
        The inclusion probability of each pair of variables.
    size : Series
        The posterior of the number of variables.
    models : DataFrame
        The best 100 models, with `variables`, `probability` and `log_bf` against the null.
    best_model : list of str
        The variables of the most probable model.
    median_model : list of str
        The variables whose inclusion probability is at least 1/2.
    family, link, search, heredity : str
        The settings that were used.
    event : str or None
        Of a response with two values, the one whose chance is modelled.
    converged : bool
        Whether the search converged.
    warnings : list of str
        Notes on the data, and reasons to doubt the result.
    command : str
        The command that made it, which its page shows. Empty in Python.

    Examples
    --------
    >>> priorbench.select(table, response="y").inclusion.idxmax()
    'a'
    """

    def __init__(self, parts: SelectionParts) -> None:
        self.parts, self.command = parts, ""
        self.family, self.link = parts.family.name, parts.family.link
        self.event: str | None = parts.settings["event"]
        self.search: str = parts.settings["search"]
        self.heredity: str = parts.settings["heredity"]
        self.converged, self.warnings = parts.found.converged, parts.warnings
        self.inclusion, self.inclusion_mcse = parts.inclusion, parts.inclusion_mcse
        self.joint_inclusion, self.size, self.models = (
            parts.joint_inclusion,
            parts.size,
            parts.models,
        )
        self.best_model, self.median_model = parts.best_model, parts.median_model

    @property
    def prior_inclusion(self) -> pd.Series:
        """Each variable's inclusion probability before the data, as a Series.

        It is NaN where heredity ties too many terms together for an exact sum.
        """
        return self.parts.prior_inclusion

    def log_bayes_factor(self, model: Sequence[str], against: Sequence[str] = ()) -> float:
        """Compare any two models. Kept variables are in both.

        Parameters
        ----------
        model : sequence of str
            The variables of one model.
        against : sequence of str
            The variables of the other. The default is the null model.

        Returns
        -------
        float
            The log Bayes factor, which is positive if the data favour `model`.
        """
        return self.parts.log_bayes_factor(model, against)

    def summary(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """Average the coefficients over models. One that leaves a variable out counts as a zero.

        Parameters
        ----------
        level : float
            The probability of each central interval.
        exponentiate : bool
            Whether to give odds, rate or hazard ratios, under the logit, log or cloglog link.

        Returns
        -------
        DataFrame
            Each coefficient's `mean`, `sd`, `lower` and `upper`; or each ratio's `median`, `lower`
            and `upper`. After imputation, `due_to_gaps` is the share of the variance that it adds.
        """
        check_types(locals())
        return self.parts.summary(level, exponentiate)

    def predict(self, data: Any, level: float = 0.95, drop_missing: bool = False) -> pd.DataFrame:
        """Predict new rows, averaging over models.

        Parameters
        ----------
        data : DataFrame, array, path or table
            New rows, with the columns that the model uses, and any exposure or trials.
        level : float
            The probability of each central interval.
        drop_missing : bool
            Whether to leave out rows with a missing value. Otherwise such data are refused.

        Returns
        -------
        DataFrame
            For each row the predictive `mean`, an interval for it (`mean_lower`, `mean_upper`) and
            one for a new observation (`new_lower`, `new_upper`).
        """
        parts = self.parts
        rows, labels = new_rows_of(parts.design, parts.imputer, data, drop_missing)
        warn_unless_converged(self.converged)
        table = predictions(parts.family, parts.fitted, rows, labels, level)
        if not parts.family.is_linear:
            return table
        # A linear mean needs no draws, except in a row with missing values.
        estimate = FittedModel.at_estimate(parts.family, parts.fitted)
        exact = estimate.expected_rate(replace(rows, completions=None))
        return table.assign(mean=np.where(np.isnan(exact), table["mean"], exact))

    def validate(
        self,
        table: Any,
        by: str | None = None,
        *,
        drop_missing: bool = False,
        thresholds: Sequence[float] = external.THRESHOLDS,
        out: storage.Location | None = None,
    ) -> pd.DataFrame:
        """Score the average over models on a new table with outcomes.

        Parameters
        ----------
        table, by, drop_missing, thresholds, out
            As for `Fit.validate`.

        Returns
        -------
        DataFrame
            As from `Fit.validate`.
        """
        return external.validate(
            self, table, out, by=by, drop_missing=drop_missing, thresholds=thresholds
        )

    def plot(self) -> Any:
        """Draw the inclusion probabilities and the best models.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
        from priorbench.report.plots.selection import selection_figure

        return selection_figure(self.inclusion, self.inclusion_mcse, self.models)

    def to_dict(self, level: float = 0.95, exponentiate: bool = False) -> dict[str, Any]:
        """Give the result as plain values.

        Parameters
        ----------
        level, exponentiate
            As for `summary`.

        Returns
        -------
        dict
            What `--json` prints.
        """
        return selection_output.selection_dict(self.parts, level, exponentiate)

    def to_text(self, level: float = 0.95, exponentiate: bool = False) -> str:
        """Give the result as text.

        Parameters
        ----------
        level, exponentiate
            As for `summary`.

        Returns
        -------
        str
            What the command prints.
        """
        return selection_output.selection_text(self.parts, level, exponentiate)

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        terms = " + ".join(self.median_model) or "(none)"
        return f"{self.parts.design.response_name}; median model {terms}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return self.inclusion.sort_values(ascending=False).to_frame(), self.warnings

    def save(self, folder: storage.Location, rows: bool = False) -> None:
        """Write a folder that `priorbench.load` reopens, with `report.html` to send.

        The saved selection can predict. By default it holds no row of the data.

        Parameters
        ----------
        folder : str or path
            Where to write. An earlier result is replaced; a folder with anything else is refused.
        rows : bool
            Whether to add the columns that were used, which `log_bayes_factor` needs.
        """
        check_types(locals())
        selection_output.save_selection(self.parts, folder, rows, self.command)

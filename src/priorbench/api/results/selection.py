"""The posterior over models."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.posterior import pooled
from priorbench.api.arguments import check_types
from priorbench.api.imputing import ModelAverage
from priorbench.api.selection_search import Searcher
from priorbench.api.response import observations_of
from priorbench.api.results import storage
from priorbench.api.results.display import Displayable
from priorbench.api.results.fit_output import RATIOS, family_line, response_line
from priorbench.api.results.prediction import new_rows_of, predict_from_draws, warn_unless_converged
from priorbench.api.results.selection_parts import Averages, Gaps
from priorbench.api.selection_pooling import log_gains
from priorbench.api.selection_problem import (
    Settings,
    candidates_of,
    family_of,
    heredity_of,
    problem_of,
    problems_of,
)
from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.data.design import INTERCEPT, Design
from priorbench.imputation.tables import CompletedTables, impute
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.problem import Search
from priorbench.numerics.summary import mean_and_sd, tails
from priorbench.numerics.threads import workers
from priorbench.report.text_table import json_ready, text_table

_MOST_JOINT_TERMS_IN_JSON = 100
_PRINTED_MODELS = 5
_SEARCH_FACTS = ("description", "warnings", "converged")
_AVERAGES_FACTS = ("row_count", "statement")
# What a saved selection means by a setting that it lacks. Format 1 allowed every model.
_EARLIER_SETTINGS = {"heredity": "none", "family": "normal", "link": None, "event": None}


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

    def __init__(
        self, design: Design, settings: Settings, found: Search, averages: Averages, gaps: Gaps, completed: CompletedTables | None = None
    ) -> None:
        self._completed = completed
        self._design, self._settings, self._found = design, settings, found
        self._averages, self._family = averages, family_of(settings)
        self._posterior = Posterior.from_stacked(averages.draws[:, None], self._family.dispersion)
        self._gaps, self._tables = gaps, len(averages.log_evidences)
        self._has_errors = settings["search"] == "mcmc" or self._tables > 1
        self.family, self.link = self._family.name, self._family.link
        self.event: str | None = settings["event"]
        candidates = candidates_of(design, settings)
        self._terms = [term.name for term in candidates]
        self._heredity = heredity_of(candidates, settings["heredity"])
        self.search: str = settings["search"]
        self.heredity: str = settings["heredity"]
        self.converged, self.command = found.converged, ""
        self.warnings = [*design.dataset.notes, *found.warnings]
        self.inclusion = pd.Series(np.diag(found.joint), self._terms, name="inclusion")
        self.inclusion_mcse = pd.Series(found.errors, self._terms, name="mcse")
        self.joint_inclusion = pd.DataFrame(found.joint, self._terms, self._terms)
        self.size = pd.Series(found.sizes, name="probability").rename_axis("size")
        self.models = pd.DataFrame(
            {
                "variables": [self._names(model) for model in found.best],
                "probability": found.probabilities,
                "log_bf": averages.log_bayes_factors,
            }
        )
        self.best_model = self._names(found.best[0])
        self.median_model = self._names(np.diag(found.joint) >= 0.5)

    def _names(self, model: Flags) -> list[str]:
        return [self._terms[term] for term in np.flatnonzero(model)]

    @cached_property
    def prior_inclusion(self) -> pd.Series:
        """Each variable's inclusion probability before the data, as a Series.

        It is NaN where heredity ties too many terms together for an exact sum.
        """
        model_prior = ModelPrior(self._settings["model_prior"], self._settings["inclusion"])
        chances = self._heredity.prior_inclusion(model_prior.log_probabilities(len(self._terms)))
        return pd.Series(chances, self._terms, float, name="prior")

    @cached_property
    def _rows(self) -> tuple[CompletedTables, Observations, Floats]:
        """With each table's evidence. A reopened selection completes and searches them again."""
        design, settings = self._design, self._settings
        design.require_rows()
        observed, average = observations_of(design, self._family), ModelAverage(design, settings)
        completed = self._completed or impute(
            design, self._family, observed, average, settings["seed"], self._tables
        )
        if self._completed or self._tables == 1:
            return completed, observed, self._averages.log_evidences
        with workers(1):
            first = next(problems_of(completed, settings, observed))
            solved = Searcher(completed, settings, None, None, None).solve(observed, first)
        return completed, observed, solved.averages.log_evidences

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
        pair = [self._allowed_model(names) for names in (model, against)]
        completed, observed, log_evidences = self._rows
        problems = problems_of(completed, self._settings, observed)
        gains = log_gains(problems, log_evidences, np.array(pair))
        for names, gain in zip((model, against), gains, strict=True):
            if gain == -np.inf:
                chosen = self._design.find_terms(names)
                raise InputError(f"The model {chosen} is rank-deficient or has too many columns.")
        return float(gains[0] - gains[1])

    def _allowed_model(self, names: Sequence[str]) -> Flags:
        chosen = self._design.find_terms(names)
        flags = np.isin(self._terms, chosen)
        if missing := self._names(self._heredity.missing(flags)):
            raise InputError(
                f"Under strong heredity the model {chosen} also needs {missing}. Add what it "
                "lacks, or select with --heredity none."
            )
        return flags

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
            and `upper`. After imputation, `due_to_gaps` is the share of the variance that gaps add.
        """
        check_types(locals())
        draws, names = pooled(self._posterior.coefficients), [INTERCEPT, *self._design.names]
        lower, upper = np.quantile(draws, tails(level), axis=1)
        if exponentiate:
            if self.link not in RATIOS:
                raise InputError(f"Under the {self.link} link, exp(β) is not a ratio.")
            ends = {"median": np.median(draws, axis=1), "lower": lower, "upper": upper}
            with np.errstate(over="ignore"):
                return pd.DataFrame({name: np.exp(end) for name, end in ends.items()}, names)
        columns = {
            "mean": self._averages.mean,
            "sd": mean_and_sd(draws)[1],
            "lower": lower,
            "upper": upper,
        }
        if self._tables > 1:
            columns["due_to_gaps"] = self._averages.due_to_gaps
        return pd.DataFrame(columns, names)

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
        rows = new_rows_of(self._design, self._gaps.imputer, data, drop_missing)
        warn_unless_converged(self.converged)
        table = predict_from_draws(self._family, self._posterior, rows, level)
        if not self._family.is_linear:
            return table
        # A linear mean needs no draws, except in a row with gaps.
        exact = self._averages.mean[0] + rows.x @ self._averages.mean[1:]
        return table.assign(mean=np.where(np.isnan(exact), table["mean"], exact))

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
        small = len(self._terms) <= _MOST_JOINT_TERMS_IN_JSON
        content = {
            "inclusion": self.inclusion.to_dict(),
            "prior_inclusion": self.prior_inclusion.to_dict(),
            "heredity": self.heredity,
            "models": self.models.to_dict("records"),
            "warnings": self.warnings,
            "search": self.search,
            "inclusion_mcse": self.inclusion_mcse.to_dict() if self._has_errors else None,
            "joint_inclusion": self.joint_inclusion.to_dict() if small else None,
            "size": self.size.tolist(),
            "best_model": self.best_model,
            "median_model": self.median_model,
            "coefficients": self.summary(level).to_dict("index"),
            "prior": self._averages.statement,
            "family": self.family,
            "link": self.link,
            "event": self.event,
        }
        if self._gaps.missingness:
            content["imputation"] = asdict(self._gaps.missingness) | {"tables": self._tables}
        if exponentiate:
            content["ratios"] = self.summary(level, True).to_dict("index")
        return dict(json_ready(content))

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

        def joined(names: list[str]) -> str:
            return " + ".join(names) or "(none)"

        inclusion = self.inclusion.to_frame()
        if self._has_errors:
            inclusion["mcse"] = self.inclusion_mcse
        if self._heredity.interactions and self.prior_inclusion.notna().all():
            inclusion["prior"] = self.prior_inclusion
        best = self.models.head(_PRINTED_MODELS)
        best = best.set_index(best["variables"].map(joined)).drop(columns="variables")
        likely = self.size[self.size >= 0.01]
        summary = self.summary(level, exponentiate)
        averaged = f"{RATIOS[self.link]}s" if exponentiate else "coefficients"
        sections = [
            f"{self._heading()}\n"
            f"In every model: {joined([INTERCEPT, *self._settings['keep']])}\n"
            + "\n".join(self._averages.statement)
            + f"\nSearch: {self._found.description}",
            text_table(inclusion, {"inclusion": ".4f", "mcse": ".4f", "prior": ".4f"}),
            text_table(best.rename_axis("Best models"), {"probability": ".3g", "log_bf": ".2f"}),
            f"Median-probability model: {joined(self.median_model)}\n"
            f"Model size: {', '.join(f'{size} ({chance:.0%})' for size, chance in likely.items())}",
            f"Model-averaged {averaged}, with central {100 * level:g}% intervals\n"
            + text_table(summary),
        ]
        return "\n\n".join(sections)

    def _heading(self) -> str:
        roles = self._design.dataset.roles
        response = response_line(self._design.response_name, self.event)
        weighted = f", weighted by {roles.weights}" if roles.weights else ""
        heading = f"Response: {response} ({self._averages.row_count} rows{weighted})"
        if missing := self._gaps.missingness:
            heading += (
                f"\nMissing: {missing.sentence()} {self._tables} completed tables were pooled."
            )
        if self._family.is_linear:
            return heading
        return f"{heading}\nFamily: {family_line(self._family, roles)}"

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        terms = " + ".join(self.median_model) or "(none)"
        return f"{self._design.response_name}; median model {terms}"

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
        arrays = self._found._asdict() | self._averages._asdict()
        facts = {key: arrays.pop(key) for key in (*_SEARCH_FACTS, *_AVERAGES_FACTS)}
        facts_of_gaps, arrays_of_gaps = self._gaps.to_stored()
        facts |= facts_of_gaps | {"settings": self._settings}
        arrays |= arrays_of_gaps
        tables = {
            "inclusion": pd.concat([self.inclusion, self.inclusion_mcse], axis=1),
            "coefficients": self.summary(),
        }
        tables = {name: table.reset_index(names="variable") for name, table in tables.items()}
        tables["models"] = self.models.assign(variables=self.models["variables"].map(" + ".join))
        stored = storage.Stored.of("selection", facts, arrays, self._design, rows)
        plots = {"selection": self.plot, "inclusion": self._plot_inclusion}
        storage.save(folder, stored, tables, plots, self._page)

    def _plot_inclusion(self) -> Any:
        from priorbench.report.plots.selection import inclusion_figure

        return inclusion_figure(self.inclusion, self.inclusion_mcse)

    def _page(self, figures: Mapping[str, storage.Picture]) -> str:
        from priorbench.api.results.selection_page import page_of

        return page_of(
            self,
            self._design,
            self._family,
            self._averages,
            figures,
            kept=self._design.find_terms(self._settings["keep"]),
            has_errors=self._has_errors,
            missingness=self._gaps.missingness,
            search=self._found.description,
        )


def restore_selection(stored: storage.Stored) -> Selection:
    design, settings = stored.design(), _EARLIER_SETTINGS | stored.facts["settings"]
    saved = stored.arrays | stored.facts
    found = Search(**{key: saved[key] for key in Search._fields})
    if "mean" in saved:
        averages = Averages(**{key: saved[key] for key in Averages._fields if key in saved})
    else:  # Formats 1 and 2 hold the rows instead.
        problem = problem_of(design, settings, observations_of(design, family_of(settings)))
        averages = Averages.of(problem, found, saved["draws"], len(design.x))
    return Selection(
        design, settings, found, averages, Gaps.from_stored(stored.facts, stored.arrays)
    )

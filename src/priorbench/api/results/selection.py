"""The posterior over models."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types
from priorbench.api.results import storage
from priorbench.api.results.display import Displayable
from priorbench.api.results.prediction import NewRows, predict_from_draws
from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError
from priorbench.core.posterior import Posterior
from priorbench.data.design import INTERCEPT, Design, Term
from priorbench.families.parts.family import Family
from priorbench.inference.search import averaging
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.heredity import Heredity
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.problem import Problem, Search, make_problem
from priorbench.numerics.summary import mean_and_sd, tails
from priorbench.report.text_table import json_ready, text_table

_MOST_JOINT_TERMS_IN_JSON = 100
_PRINTED_MODELS = 5
_SEARCH_FACTS = ("description", "warnings", "converged")
_AVERAGES_FACTS = ("row_count", "statement")


def heredity_of(terms: Sequence[Term], heredity: str) -> Heredity:
    if heredity == "none":
        return Heredity.none(len(terms))
    return Heredity.strong([frozenset(map(_uncoded, term.factors)) for term in terms])


def _uncoded(factor: str) -> str:
    """`g`, `C(g)` and `C(g, Sum)` are one variable."""
    coded = re.fullmatch(r"C\((?:`([^`]*)`|(\w+))(?:,.*)?\)", factor)
    return coded[1] or coded[2] if coded else factor


def _candidates(design: Design, settings: dict[str, Any]) -> list[Term]:
    return [term for term in design.terms if term.name not in settings["keep"]]


def problem_of(design: Design, settings: dict[str, Any]) -> Problem:
    design.require_rows()
    kept = [j for term in design.terms if term.name in settings["keep"] for j in term.columns]
    candidates = _candidates(design, settings)
    terms = [term.columns for term in candidates]
    heredity = heredity_of(candidates, settings["heredity"])
    prior = GPrior(settings["prior"], settings["options"])
    model_prior = ModelPrior(settings["model_prior"], settings["inclusion"])
    return make_problem(design.x, design.response(), terms, kept, prior, model_prior, heredity)


class Averages(NamedTuple):
    """What is reported beside the search, and needs the rows to work out."""

    mean: Floats  # of the intercept and every slope
    log_bayes_factors: Floats  # of the best models
    draws: Floats  # of the coefficients and σ
    row_count: int
    statement: list[str]

    @classmethod
    def of(cls, problem: Problem, found: Search, draws: Floats) -> "Averages":
        restricted = bool(problem.heredity.interactions)
        return cls(
            mean=averaging.posterior_mean(problem, found.means),
            log_bayes_factors=np.array([problem.log_bayes_factor(model) for model in found.best]),
            draws=draws,
            row_count=problem.n,
            statement=[
                problem.prior.statement(problem.n, problem.p),
                problem.model_prior.statement(restricted=restricted),
            ],
        )


class Selection(Displayable):
    """The posterior over models, as `select` returns it.

    A variable is a term of the model: a factor is one variable.

    Attributes
    ----------
    inclusion, inclusion_mcse : Series
        Each variable's inclusion probability, and its Monte Carlo error under MCMC.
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
    search, heredity : str
        The settings that were used.
    converged : bool
        Whether the search converged.
    warnings : list of str
        Notes on the data, and reasons to doubt the result.

    Examples
    --------
    >>> priorbench.select(table, response="y").inclusion.idxmax()
    'a'
    """

    def __init__(
        self, design: Design, settings: dict[str, Any], found: Search, averages: Averages
    ) -> None:
        self._design, self._settings, self._found = design, settings, found
        self._averages, self._posterior = averages, Posterior(averages.draws[:, None])
        candidates = _candidates(design, settings)
        self._terms = [term.name for term in candidates]
        self._heredity = heredity_of(candidates, settings["heredity"])
        self.search: str = settings["search"]
        self.heredity: str = settings["heredity"]
        self.converged = found.converged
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
    def _problem(self) -> Problem:
        return problem_of(self._design, self._settings)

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
        values = []
        for names in (model, against):
            chosen = self._design.find_terms(names)
            flags = np.isin(self._terms, chosen)
            if missing := self._names(self._heredity.missing(flags)):
                raise InputError(
                    f"Under strong heredity the model {chosen} also needs {missing}. Add what it "
                    "lacks, or select with --heredity none."
                )
            values.append(self._problem.log_bayes_factor(flags))
            if values[-1] == -np.inf:
                raise InputError(f"The model {chosen} is rank-deficient or has too many columns.")
        return values[0] - values[1]

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Average the coefficients over models. One that leaves a variable out counts as a zero.

        Parameters
        ----------
        level : float
            The probability of each central interval.

        Returns
        -------
        DataFrame
            Each coefficient's `mean`, `sd`, `lower` and `upper`.
        """
        draws = self._posterior.pooled("coefficients")
        lower, upper = np.quantile(draws, tails(level), axis=1)
        columns = {
            "mean": self._averages.mean,
            "sd": mean_and_sd(draws)[1],
            "lower": lower,
            "upper": upper,
        }
        return pd.DataFrame(columns, [INTERCEPT, *self._design.names])

    def predict(self, data: Any, level: float = 0.95, drop_missing: bool = False) -> pd.DataFrame:
        """Predict new rows, averaging over models.

        Parameters
        ----------
        data : DataFrame, array, path or table
            New rows, with the columns that the model uses.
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
        frame = self._design.new_rows(data, [], drop_missing)
        x, normal = self._design.encode(frame), Family.named("normal")
        table = predict_from_draws(normal, self._posterior, NewRows(frame.index, x, np.ones(len(x))), level)
        return table.assign(mean=self._averages.mean[0] + x @ self._averages.mean[1:])

    def plot(self) -> Any:
        """Draw the inclusion probabilities and the best models.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
        from priorbench.report.plots.selection import selection_figure

        return selection_figure(self.inclusion, self.inclusion_mcse, self.models)

    def to_dict(self, level: float = 0.95) -> dict[str, Any]:
        """Give the result as plain values.

        Parameters
        ----------
        level : float
            The probability of each central interval.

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
            "inclusion_mcse": self.inclusion_mcse.to_dict() if self.search == "mcmc" else None,
            "joint_inclusion": self.joint_inclusion.to_dict() if small else None,
            "size": self.size.tolist(),
            "best_model": self.best_model,
            "median_model": self.median_model,
            "coefficients": self.summary(level).to_dict("index"),
            "prior": self._averages.statement,
        }
        return dict(json_ready(content))

    def to_text(self, level: float = 0.95) -> str:
        """Give the result as text.

        Parameters
        ----------
        level : float
            The probability of each central interval.

        Returns
        -------
        str
            What the command prints.
        """

        def joined(names: list[str]) -> str:
            return " + ".join(names) or "(none)"

        inclusion = self.inclusion.to_frame()
        if self.search == "mcmc":
            inclusion["mcse"] = self.inclusion_mcse
        if self._heredity.interactions and self.prior_inclusion.notna().all():
            inclusion["prior"] = self.prior_inclusion
        best = self.models.head(_PRINTED_MODELS)
        best = best.set_index(best["variables"].map(joined)).drop(columns="variables")
        likely = self.size[self.size >= 0.01]
        sections = [
            f"Response: {self._design.response_name} ({self._averages.row_count} rows)\n"
            f"In every model: {joined([INTERCEPT, *self._settings['keep']])}\n"
            + "\n".join(self._averages.statement)
            + f"\nSearch: {self._found.description}",
            text_table(inclusion, {"inclusion": ".4f", "mcse": ".4f", "prior": ".4f"}),
            text_table(best.rename_axis("Best models"), {"probability": ".3g", "log_bf": ".2f"}),
            f"Median-probability model: {joined(self.median_model)}\n"
            f"Model size: {', '.join(f'{size} ({chance:.0%})' for size, chance in likely.items())}",
            f"Model-averaged coefficients, with central {100 * level:g}% intervals\n"
            + text_table(self.summary(level)),
        ]
        return "\n\n".join(sections)

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        terms = " + ".join(self.median_model) or "(none)"
        return f"{self._design.response_name}; median model {terms}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return self.inclusion.sort_values(ascending=False).to_frame(), self.warnings

    def save(self, folder: storage.Location, rows: bool = False) -> None:
        """Write a folder that `priorbench.load` reopens.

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
        facts["settings"] = self._settings
        tables = {
            "inclusion": pd.concat([self.inclusion, self.inclusion_mcse], axis=1),
            "coefficients": self.summary(),
        }
        tables = {name: table.reset_index(names="variable") for name, table in tables.items()}
        tables["models"] = self.models.assign(variables=self.models["variables"].map(" + ".join))
        stored = storage.Stored.of("selection", facts, arrays, self._design, rows)
        storage.save(folder, stored, tables, {"selection": self.plot})


def restore_selection(stored: storage.Stored) -> Selection:
    # Format 1 has no such setting, and allowed every model.
    design, settings = stored.design(), {"heredity": "none"} | stored.facts["settings"]
    saved = stored.arrays | stored.facts
    found = Search(**{key: saved[key] for key in Search._fields})
    if "mean" in saved:
        averages = Averages(**{key: saved[key] for key in Averages._fields})
    else:  # Formats 1 and 2 hold the rows instead.
        averages = Averages.of(problem_of(design, settings), found, saved["draws"])
    return Selection(design, settings, found, averages)

"""Which few terms predict as well as them all."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import pandas as pd

from priorbench.api.arguments import check_types
from priorbench.api.results import external, fit_files, fit_output, storage, validation
from priorbench.api.results.display import Displayable
from priorbench.api.results.effect_words import kept_sentences
from priorbench.api.results.fit import Fit
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.record import Record
from priorbench.assess.held_out import HeldOut
from priorbench.assess.performance import mean_log_score
from priorbench.core.fitted import Fitted
from priorbench.core.posterior import Caution, Convergence, check_whole
from priorbench.imputation.pooling import pool
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.projection.draws import project
from priorbench.model.fitted_model import FittedModel
from priorbench.model.summary import slopes_in
from priorbench.numerics.threads import workers
from priorbench.report.text_table import json_ready, text_table

_DRAWS = 1000


class Projection(Displayable):
    """The search for a small model, as `project` returns it.

    Attributes
    ----------
    order : list of str
        The terms as they enter, kept ones first.
    table : DataFrame
        Each size's held-out log score, its paired difference from the full fit's, and the share of
        folds whose model of that size had the term too.
    frequencies : DataFrame
        That share, for every term and size.
    suggested_size : int
        The smallest size whose log score is within one standard error of the full fit's. If there
        is none it is the largest, with a warning.
    reference : Fit
        The full fit.
    converged : bool
        Whether the full fit and those of all the folds converged.
    warnings : list of str
        Notes on the data, and reasons to doubt the result.
    command : str
        The call or command that made it, which its page shows.

    Examples
    --------
    >>> found = priorbench.project(table, response="y")
    >>> found.model.names
    ['Intercept', 'a']
    """

    def __init__(
        self,
        reference: Fit,
        order: list[str],
        orders: Sequence[list[str]],
        held: dict[int, HeldOut],
        full: HeldOut,
        unconverged_folds: int,
        command: str,
    ) -> None:
        self.command = command
        self.converged = reference.converged and not unconverged_folds
        notes = []
        if unconverged_folds:
            folds = fit_output.counted(unconverged_folds, "fold")
            notes.append(f"The fits of {folds} did not converge, and are kept.")
        self.reference, self.order, self._held, self._folds = reference, order, held, len(orders)
        terms = dict.fromkeys([*order, *(term for own in orders for term in own)])
        self.frequencies = pd.DataFrame(
            [
                [sum(t in own[:size] for own in orders) / len(orders) for size in held]
                for t in terms
            ],
            pd.Index(list(terms), name="term"),
            pd.Index(list(held), name="size"),
        )
        rows = [
            (
                order[size - 1] if size else "(none)",
                *mean_log_score(own),
                *mean_log_score(own._replace(log_score=own.log_score - full.log_score)),
                self.frequencies.loc[order[size - 1], size] if size else float("nan"),
            )
            for size, own in held.items()
        ]
        columns = ["term", "log_score", "se", "difference", "difference_se", "frequency"]
        self.table = table = pd.DataFrame(rows, self.frequencies.columns, columns)
        # With every term the projection is the full fit, but for rounding.
        enough = table.index[table["difference"] + table["difference_se"] >= -1e-6]
        self.suggested_size: int = int(enough[0]) if len(enough) else len(order)
        self._meets_rule = len(enough) > 0
        if not self._meets_rule:
            notes.append(
                f"No model of up to {fit_output.counted(len(order), 'term')} comes within one "
                "standard error of the full fit, so the largest is given. Raise --max-size."
            )
        self._notes, self.warnings = notes, [*reference.warnings, *notes]

    @cached_property
    def model(self) -> Fit:
        """The `Fit` of the suggested size."""
        return self.at_size(self.suggested_size)

    def at_size(self, size: int) -> Fit:
        """Project the full fit on the first terms of `order`.

        Parameters
        ----------
        size : int
            The number of terms, counting the kept ones.

        Returns
        -------
        Fit
            A model that predicts from those terms' columns alone. Its intervals do not allow for
            their selection.
        """
        check_whole("size", size, min(self._held), max(self._held))
        full, family = self.reference, self.reference.parts.family
        design = full.parts.design.only(self.order[:size])
        completed = full.parts.completed.of_design(design)
        with workers(1):
            tables = (self._project(table, completed) for table in range(completed.count))
            projected = pool(tables, completed.count, sampled=False)
        terms = fit_output.counted(len(full.parts.design.terms), "term")
        lines = [
            f"A projection on {size} of {terms}, which also carry the "
            "effects of those left out. Its intervals do not allow for their selection",
            f"from: {full.prior[0]}",
            *full.prior[1:],
        ]
        of_full = [
            Caution(kind, f"In the full fit: {message}")
            for kind, message in full.parts.fitted.cautions
        ]
        assert projected.posterior
        convergence = Convergence(full.converged, cautions=of_full)
        fitted = Fitted.posterior_mean(replace(projected.posterior, convergence=convergence), lines)
        method = f"{self._folds}-fold cross-validation, of the search too"
        doubts = [*full.parts.record.doubts, *self._notes]
        record = Record(None, doubts, self.command, is_projection=True)
        record.kept = [term.name for term in design.terms if term.name in full.parts.record.kept]
        record.performance = validation.summarise(family, self._held[size], method)
        fitted = replace(fitted, pooling=projected.pooling)
        return Fit(FitParts(design, family, fitted, record, completed))

    def _project(self, table: int, small: CompletedTables) -> Fitted:
        full = self.reference.parts
        draws = FittedModel.of(full.family, full.fitted.of_table(table)).posterior.thinned_to(
            _DRAWS
        )
        rows = full.observations.with_x(full.completed.x(table))
        projected = project(FittedModel(full.family, draws), rows, small.x(table)).posterior
        # The columns whose slopes vary have other places in the small design.
        terms = zip(projected.random_effects, small.design.varying_slopes, strict=True)
        effects = [term._replace(slopes=slopes) for term, slopes in terms]
        return Fitted.posterior_mean(replace(projected, random_effects=effects), [])

    def predict(
        self, data: Any, level: float = 0.95, drop_missing: bool = False, *, at: float | None = None
    ) -> pd.DataFrame:
        """Predict new rows by the model of the suggested size.

        Parameters
        ----------
        data : DataFrame, array, path or table
            New rows, with the columns that the model uses.
        level : float
            The probability of each central interval.
        drop_missing : bool
            Whether to leave out rows with a missing value. Otherwise such data are refused. A fit
            made with `impute` fills in missing predictors instead.
        at : float, optional
            As for `Fit.predict`.

        Returns
        -------
        DataFrame
            For each row the predictive `mean`, an interval for it (`mean_lower`, `mean_upper`) and
            one for a new observation (`new_lower`, `new_upper`).
        """
        return self.model.predict(data, level, drop_missing, at=at)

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
        """Score the model of the suggested size on a new table with outcomes.

        Parameters
        ----------
        table, by, drop_missing, thresholds, at, out
            As for `Fit.validate`.

        Returns
        -------
        DataFrame
            As from `Fit.validate`.
        """
        return external.validate(
            self.model, table, out, by=by, drop_missing=drop_missing, thresholds=thresholds, at=at
        )

    def kept_effects(self, level: float = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """Summarise the kept terms, from the full fit.

        In a smaller model they would take up the effects of the confounders that it leaves out.

        Parameters
        ----------
        level, exponentiate
            As for `Fit.summary`.

        Returns
        -------
        DataFrame
            A row for each kept coefficient, with the columns of `Fit.summary`.
        """
        parts = self.reference.parts
        slopes = slopes_in(self.reference.summary(level, exponentiate), parts.family, parts.fitted)
        return slopes.iloc[parts.design.columns_of(parts.record.kept)]

    def plot(self) -> Any:
        """Draw performance against size.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
        from priorbench.report.plots.scores import projection_figure

        return projection_figure(self.table, self.suggested_size)

    def to_dict(self, level: float = 0.95, exponentiate: bool = False) -> dict[str, Any]:
        """Give the result as plain values.

        Parameters
        ----------
        level : float
            The probability of each central interval.
        exponentiate : bool
            Whether to give odds, rate or hazard ratios, from the draws, led by their `median`.

        Returns
        -------
        dict
            What `--json` prints.
        """
        missingness = self.reference.parts.record.missingness
        content = {
            "order": self.order,
            "suggested_size": self.suggested_size,
            "selected": self.order[: self.suggested_size],
            "sizes": self.table.reset_index().to_dict("records"),
            "frequencies": self.frequencies[self.suggested_size].to_dict(),
            "folds": self._folds,
            "imputation": missingness and asdict(missingness),
            "model": self.model.to_dict(level, exponentiate=exponentiate),
            "kept": self.kept_effects(level, exponentiate).to_dict("index"),
            "performance": self.model.performance().to_dict("index"),
            "warnings": self.warnings,
        }
        return dict(json_ready(content))

    def to_text(self, level: float = 0.95, exponentiate: bool = False) -> str:
        """Give the result as text.

        Parameters
        ----------
        level : float
            The probability of each central interval.
        exponentiate : bool
            Whether to give odds, rate or hazard ratios, from the draws, led by their `median`.

        Returns
        -------
        str
            What the command prints.
        """
        summary = self.model.summary(level, exponentiate).drop(columns=["mcse", "ess", "rhat"])
        ratio = self.model.parts.family.ratio_name
        sections = [
            *kept_sentences(self.reference.parts, level),
            "\n".join(
                [
                    f"Full fit: {self.reference._headline()}",
                    *(f"Events: {line}" for line in fit_output.timing_lines(self.reference.parts)),
                    *fit_output.gap_lines(self.reference.parts),
                ]
            ),
            f"Log score in {self._folds}-fold cross-validation of the search. Differences are "
            "from the full fit.\nThe frequency is the share of folds with the term by that size.",
            text_table(
                self.table, {"frequency": ".0%", "difference": "z.4f", "difference_se": ".4f"}
            ),
            f"{self._headline()}\nThe projected model"
            + (f", as {ratio}s" if exponentiate else "")
            + f". Its {100 * level:g}% intervals do not allow for the selection.",
            text_table(summary, {"due_to_gaps": ".0%"}),
            fit_output.performance_text(
                {**(self.model.parts.record.performance or {}), "groups": {}}
            ),
        ]
        if len(kept := self.kept_effects(level, exponentiate)):
            sections += [
                "The kept effects in the full fit. Report these: in the projected model they also "
                "carry\nthe effects of any confounders that it leaves out.",
                text_table(kept.drop(columns=["mcse", "ess", "rhat"]), {"due_to_gaps": ".0%"}),
            ]
        return "\n\n".join(sections)

    def __str__(self) -> str:
        return self.to_text()

    def _headline(self) -> str:
        terms = ", ".join(self.order[: self.suggested_size]) or "no terms"
        return f"Suggested size {self.suggested_size}: {terms}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return self.table, self.warnings

    def save(
        self,
        folder: storage.Location,
        level: float = 0.95,
        rows: bool = False,
        intercepts: bool = False,
    ) -> None:
        """Save the suggested model as any fit is saved, with the search in its tables and page.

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
        self.model.parts.record.kept_sentences = kept_sentences(self.reference.parts, level)
        tables = {"sizes": self.table.reset_index(), "frequencies": self.frequencies.reset_index()}
        # The suggested size and its neighbours show whether a term only just got in, or stayed out.
        shown = [size for size in self._held if size and abs(size - self.suggested_size) <= 1]
        fit_files.save_fit(
            self.model.parts,
            folder,
            level,
            rows,
            intercepts,
            tables,
            {"projection": self.plot},
            "projection.html",
            order=self.order,
            kept_effects=self.kept_effects(level).to_dict("index"),
            suggested=self.suggested_size,
            meets_rule=self._meets_rule,
            full_size=len(self.reference.parts.design.terms),
            folds=self._folds,
            all_converged=self.converged,
            sizes=self.table.to_dict("index"),
            frequencies=self.frequencies[shown].add_prefix("By size "),
        )

"""Priors ranked by cross-validation."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priorbench.api.arguments import check_types
from priorbench.api.response import event_of, observations_of
from priorbench.api.results import storage
from priorbench.api.results.display import Displayable
from priorbench.api.results.fit_output import family_line, response_line
from priorbench.api.results.record import RowFacts
from priorbench.assess.scores import mean_and_error
from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import fold_units
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.missingness import Missingness
from priorbench.methods.defaults import DEFAULT_PRIOR
from priorbench.report.text_table import json_ready, text_table

_ROUNDING = 1e-9


def describe_ranking(table: pd.DataFrame) -> str:
    best, *tied = table.index[~table["worse"]]
    if len(tied) == len(table) - 1:
        return "These data cannot tell the priors apart."
    if tied:
        return f"These data cannot tell {best} from {', '.join(tied)}. The rest are worse."
    return f"{best} predicts best on these data."


class Comparison(Displayable):
    """Methods ranked by cross-validation, as `compare` returns them.

    Attributes
    ----------
    table : DataFrame
        The ranking, best first. `difference` is that of `mse` from the first method's, and
        `log_score_difference` likewise. `worse` says whether the measure that ranks them is behind
        by more than noise.
    verdict : str
        What the ranking shows, in words.
    beat_default : list of str or None
        The methods that beat the default prior by more than noise; None if it was not compared.
    errors, log_scores : DataFrame
        Each held-out row's squared error and log score, with a column for each method.
    constant_columns : int
        How many times a column was constant in a fold's training rows.
    converged : bool
        Whether every method converged in every fold.
    warnings : list of str
        Notes on the data, and reasons to doubt the result.
    command : str
        The command that made it, which its page shows. Empty in Python.

    Examples
    --------
    >>> priorbench.compare(table, response="y", priors=["ridge", "lasso"]).verdict
    'These data cannot tell the priors apart.'
    """

    def __init__(
        self,
        design: Design,
        family: Family,
        errors: pd.DataFrame,
        log_scores: pd.DataFrame,
        fold_of: Integers,
        weights: Floats,
        by: str,
        unconverged: Mapping[str, int],
        constants: int,
        notes: list[str],
        meanings: Mapping[str, str],
    ) -> None:
        self._meanings = meanings
        self._design, self._fold_of, self._weights, self._by = design, fold_of, weights, by
        self._family, self.command = family, ""
        losses = errors if by == "mse" else -log_scores
        order = self._mean(losses).sort_values(kind="stable").index
        self.errors, self.log_scores = errors[order], log_scores[order]
        self.constant_columns = constants
        self._missingness = Missingness.of(design.dataset)
        self.warnings = [*design.dataset.notes, *notes]
        self.converged = not any(unconverged.values())
        if constants:
            times = "1 time" if constants == 1 else f"{constants} times"
            self.warnings.append(
                f"A column was constant in the training rows {times}, and got coefficient 0 there."
            )
        # Any of the priors might have come first, so the 5% is shared among all that did not.
        independent = min((term.count for term in design.clusters), default=weights.sum())
        self._margin = float(stdtrit(independent - 1, 1 - 0.025 / (errors.shape[1] - 1)))
        table = pd.DataFrame(index=order)
        for name, prefix, values in (
            ("mse", "", self.errors),
            ("log_score", "log_score_", self.log_scores),
        ):
            differences = values.sub(values.iloc[:, 0], axis=0)
            table[name], table[f"{prefix}se"] = self._mean(values), self._standard_error(values)
            table[f"{prefix}difference"] = self._mean(differences)
            table[f"{prefix}difference_se"] = self._standard_error(differences)
        prefix = "" if by == "mse" else "log_score_"
        self._behind = table[f"{prefix}difference"], table[f"{prefix}difference_se"]
        # Two ways to the same estimate differ by rounding, with an error that is as small.
        noise = self._margin * self._behind[1] + _ROUNDING * table[by].abs()
        table["worse"] = ~(self._behind[0].abs() <= noise)
        self.table = table.assign(unconverged=pd.Series(unconverged)).rename_axis("prior")
        self.verdict = describe_ranking(self.table)
        self.beat_default = self._beating(DEFAULT_PRIOR, losses[order])

    def _beating(self, name: str, losses: pd.DataFrame) -> list[str] | None:
        if name not in losses:
            return None
        gains = losses.rsub(losses[name], axis=0)
        noise = self._margin * self._standard_error(gains) + _ROUNDING * self._mean(losses).abs()
        return list(losses.columns[self._mean(gains) > noise])

    def _about_default(self) -> list[str]:
        if self.beat_default is None:
            return []
        verb = "beat" if len(self.beat_default) > 1 else "beats"
        who = ", ".join(self.beat_default) or "Nothing"
        return [f"{who} {verb} the default, {DEFAULT_PRIOR}, by more than noise."]

    def _standard_error(self, values: pd.DataFrame) -> pd.Series:
        """Rows share training sets, so their spread alone understates the error. Take the larger of
        that and the spread of the folds, corrected for overlap (Nadeau and Bengio 2003)."""
        totals = values.mul(self._weights, axis=0).groupby(self._fold_of).sum()
        by_fold = totals.div(np.bincount(self._fold_of, self._weights), axis=0)
        by_row = values.apply(lambda column: mean_and_error(column.to_numpy(), self._weights)[1])
        return np.maximum(
            by_row, by_fold.std() * np.sqrt(1 / len(by_fold) + 1 / (len(by_fold) - 1))
        )

    def _mean(self, values: pd.DataFrame) -> pd.Series:
        return pd.Series(np.average(values, axis=0, weights=self._weights), values.columns)

    def plot(self) -> Any:
        """Draw the paired differences from the best method.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.
        """
        from priorbench.report.plots.scores import comparison_figure

        what = "squared error" if self._by == "mse" else "log score"
        return comparison_figure(self._behind[0], self._margin * self._behind[1], what)

    def _headline(self) -> str:
        return self.verdict

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return self.table, [*self._about_default(), *self.warnings]

    def to_dict(self) -> dict[str, Any]:
        """Give the result as plain values.

        Returns
        -------
        dict
            What `--json` prints.
        """
        content = {
            "ranking": self.table.reset_index().to_dict("records"),
            "verdict": self.verdict,
            "beat_default": self.beat_default,
            "by": self._by,
            "folds": self._fold_of.max() + 1,
            "constant_columns": self.constant_columns,
            "imputation": self._missingness and asdict(self._missingness),
            "warnings": self.warnings,
        }
        return dict(json_ready(content))

    def to_text(self) -> str:
        """Give the result as text.

        Returns
        -------
        str
            What the command prints.
        """
        shown = self.table.assign(worse=self.table["worse"].map({True: "yes", False: "unclear"}))
        shown.iloc[0, shown.columns.get_loc("worse")] = "-"
        what, own = "Mean squared error", shown.filter(like="log_score")
        if self._by == "mse":
            shown = shown.drop(columns=own.columns)
        else:
            what, own = (
                "Log score (higher is better)",
                own.rename(columns=lambda c: c.removeprefix("log_score_")),
            )
            shown = own.join(shown[["worse", "mse", "unconverged"]])
        verdict = self.verdict
        if not self.table["worse"].any():
            verdict = f"The differences are within noise. {verdict}"
        verdict = "\n".join([verdict, *self._about_default()])
        gaps = ""
        if self._missingness:
            gaps = (
                f"{self._missingness.sentence()}\nThey were imputed in each fold, from its "
                "training rows alone.\n"
            )
        if horizon := self._family.horizon:
            gaps += f"The mse is the Brier score of the risk by time {horizon:.10g}.\n"
        return (
            f"{what} in {self._fold_of.max() + 1}-fold cross-validation of "
            f"{self._weights.sum():.0f} rows.\n{gaps}"
            "Differences are paired, against the first.\n\n"
            f"{text_table(shown)}\n\n{verdict}"
        )

    def __str__(self) -> str:
        return self.to_text()

    def save(self, folder: storage.Location, rows: bool = False) -> None:
        """Write the ranking and its plot to a folder, with `report.html` to send.

        Parameters
        ----------
        folder : str or path
            Where to write. An earlier result is replaced; a folder with anything else is refused.
        rows : bool
            Whether to add the data, and each row's errors.
        """
        check_types(locals())
        tables, arrays = {"ranking": self.table.reset_index()}, {}
        if rows:
            tables |= {"errors": self.errors, "log_scores": self.log_scores}
            arrays["fold"] = self._fold_of
        stored = storage.Stored.of("comparison", self.to_dict(), arrays, self._design, rows)
        storage.save(folder, stored, tables, {"comparison": self.plot}, self._page)

    def _page(self, figures: Mapping[str, storage.Picture]) -> str:
        from priorbench.api.results.pages import render

        data = observations_of(self._design, self._family)
        return render(
            "comparison.html",
            figures,
            response=response_line(self._design, event_of(self._design, self._family)),
            facts=RowFacts.of(self._design, self._family, data),
            family=family_line(self._family, self._design.dataset.roles),
            held_whole=fold_units(data.clusters).name if data.clusters else "",
            command=self.command,
            row_count=round(self._weights.sum()),
            folds=self._fold_of.max() + 1,
            verdict=self.verdict,
            about_default=self._about_default(),
            warnings=self.warnings,
            by=self._by,
            meanings=self._meanings,
            horizon=self._family.horizon,
            margin=self._margin,
            missingness=self._missingness,
            ranking=self.table.to_dict("index"),
        )

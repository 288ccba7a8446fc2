"""Priors ranked by cross-validation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priorbench.api.results import storage
from priorbench.core.arrays import Integers
from priorbench.data.dataset import Dataset
from priorbench.report.text_table import json_ready, text_table


def describe_ranking(table: pd.DataFrame) -> str:
    best, *tied = table.index[~table["worse"]]
    if len(tied) == len(table) - 1:
        return "These data cannot tell the priors apart."
    if tied:
        return f"These data cannot tell {best} from {', '.join(tied)}. The rest are worse."
    return f"{best} predicts best on these data."


class Comparison:
    """What `compare` returns. `table` is the ranking; `errors` has each row's squared errors."""

    def __init__(
        self,
        dataset: Dataset,
        errors: pd.DataFrame,
        fold_of: Integers,
        unconverged: Mapping[str, int],
        constants: int,
        notes: list[str],
    ) -> None:
        self._dataset, self._fold_of = dataset, fold_of
        self.errors = errors[errors.mean().sort_values(kind="stable").index]
        self.constant_columns = constants
        self.warnings = [*dataset.notes, *notes]
        if constants:
            self.warnings.append(
                f"A column was constant in the training rows {constants} "
                f"time{'s' * (constants > 1)}, and got coefficient 0 there."
            )
        differences = self.errors.sub(self.errors.iloc[:, 0], axis=0)
        # Any of the priors might have come first, so the 5% is shared among all that did not.
        self._margin = float(stdtrit(len(errors) - 1, 1 - 0.025 / (errors.shape[1] - 1)))
        table = pd.DataFrame(
            {
                "mse": self.errors.mean(),
                "se": self._standard_error(self.errors),
                "difference": differences.mean(),
                "difference_se": self._standard_error(differences),
            }
        )
        table["worse"] = table["difference"] > self._margin * table["difference_se"]
        self.table = table.assign(unconverged=pd.Series(unconverged)).rename_axis("prior")
        self.verdict = describe_ranking(self.table)

    def _standard_error(self, values: pd.DataFrame) -> pd.Series:
        """Rows share training sets, so their spread alone understates the error. Take the larger of
        that and the spread of the folds, corrected for overlap (Nadeau and Bengio 2003)."""
        by_fold = values.groupby(self._fold_of).mean()
        return np.maximum(
            values.sem(), by_fold.std() * np.sqrt(1 / len(by_fold) + 1 / (len(by_fold) - 1))
        )

    def plot(self) -> Any:
        """A matplotlib figure of the paired differences."""
        from priorbench.report.plots.comparison import comparison_figure

        return comparison_figure(self.table, self._margin)

    def to_dict(self) -> dict[str, Any]:
        content = {
            "ranking": self.table.reset_index().to_dict("records"),
            "verdict": self.verdict,
            "folds": self._fold_of.max() + 1,
            "constant_columns": self.constant_columns,
            "warnings": self.warnings,
        }
        return dict(json_ready(content))

    def to_text(self) -> str:
        shown = self.table.assign(worse=self.table["worse"].map({True: "yes", False: "unclear"}))
        shown.iloc[0, shown.columns.get_loc("worse")] = "-"
        return (
            f"Mean squared error in {self._fold_of.max() + 1}-fold cross-validation of "
            f"{len(self.errors)} rows.\nDifferences are paired, against the first.\n\n"
            f"{text_table(shown)}\n\n{self.verdict}"
        )

    def __str__(self) -> str:
        return self.to_text()

    def save(self, folder: storage.Location) -> None:
        """Write the ranking, each row's errors and the plot to a folder."""
        stored = storage.Stored(
            "comparison", self.to_dict(), {"fold": self._fold_of}, self._dataset
        )
        tables = {"ranking": self.table.reset_index(), "errors": self.errors}
        storage.save(folder, stored, tables, {"comparison": self.plot})

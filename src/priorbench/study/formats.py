"""All that differs between the formats of a study's results.

A folder's format is looked up once, when it is opened. It brings the tables up to date, and says
how its code made those that today's makes otherwise. So the audit asks for no version.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess import summaries
from priorbench.assess.ranking import FEWEST_RANKED
from priorbench.assess.summaries import CELL
from priorbench.study.simulation.summaries.derived import DerivedTables
from priorbench.study.simulation.summaries.details import DETAILS
from priorbench.study.simulation.summaries.inference import selection
from priorbench.study.stage import Config, Stage

Tables = Mapping[str, pd.DataFrame]


class Format:
    """Today's. Each earlier one says how it differs from the next."""

    has_every_column = True
    has_todays_claims = True
    has_todays_bootstrap = True
    inexact_solvers: Collection[str] = ()
    printed_otherwise: Collection[str] = ()  # with other columns under today's headings

    def with_summaries(self, tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
        """With those that every reader may count on."""
        return dict(tables)

    def up_to_date(self, tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
        """With all that today's report needs, as far as it follows from them."""
        return dict(tables)

    def required_files(self, stage: Stage, present: Collection[str]) -> list[str]:
        """`present` are the names of the tables whose CSV files are in the folder."""
        figures = [f"figures/{name}.{kind}" for name in stage.figures for kind in ("png", "pdf")]
        details = [DETAILS] if stage.name == "simulation" else []
        return [*_files_of_tables(stage, stage.tables), *figures, *details]

    def unfitted(self, tables: Tables) -> list[tuple[str, str]]:
        """The conditions and methods that today's code would fit, and this format's did not."""
        return []

    def as_it_was_made(self, name: str, made: pd.DataFrame, tables: Tables) -> pd.DataFrame | None:
        """From today's table. None if it was made by a rule that is gone."""
        return made

    def selection_from_levels(self, tables: Tables) -> pd.DataFrame | None:
        """For a study that does not hold the details of its fits."""
        # Rounding may choose among levels that tie, so the study's own choices are put first.
        levels, keys = tables["selection_levels"], [*CELL, "rule", "level"]
        chosen = tables["selection"].query("choice == 'best'")
        is_chosen = levels.set_index(keys).index.isin(chosen.set_index(keys).index)
        return selection(pd.concat([levels[is_chosen], levels[~is_chosen]]))

    def bootstrap_allowance(self, made: pd.DataFrame, column: str) -> Any:
        return 0.0


class Format3(Format):
    printed_otherwise: Collection[str] = ("paired",)  # differences, where today's has ratios

    def up_to_date(self, tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
        found = _with_cell_losses(tables, config)
        if "estimands" in found:
            found["estimands"] = _without_later_measures(found["estimands"])
        return found

    def required_files(self, stage: Stage, present: Collection[str]) -> list[str]:
        return _files_of_tables(stage, [name for name in stage.tables if name != "cell_losses"])

    def as_it_was_made(self, name: str, made: pd.DataFrame, tables: Tables) -> pd.DataFrame | None:
        if name == "losses":
            too_few = (made["replicates"] < FEWEST_RANKED).groupby([made["grid"], made["levels"]])
            return None if (too_few.nunique() > 1).any() else made.drop(columns="replicates")
        if name == "estimands":
            return _without_later_measures(made)
        if name in ("published_means", "published_medians"):
            return made[made["our_se"] + made["their_se"] > 0]
        return None if name == "replicates" else made


class Format2(Format3):
    has_every_column = has_todays_bootstrap = False
    _always: Collection[str] = ("fits", "summary", "differences", "convergence", "claims")

    def up_to_date(self, tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
        found = super().up_to_date(tables, config)
        if "methods" in found:
            found["methods"] = found["methods"].assign(oracle=False, beyond=False)
        return found

    def required_files(self, stage: Stage, present: Collection[str]) -> list[str]:
        return [f"tables/{name}.csv" for name in stage.tables if name in {*self._always, *present}]

    def unfitted(self, tables: Tables) -> list[tuple[str, str]]:
        """Some methods have since come to fit more families."""
        skipped = tables.get("not_applicable", pd.DataFrame(columns=CELL))
        return list(skipped[CELL].itertuples(index=False, name=None))

    def as_it_was_made(self, name: str, made: pd.DataFrame, tables: Tables) -> pd.DataFrame | None:
        counts = tables["fits"].groupby(CELL).size()
        if name == "losses" and (counts.groupby("condition").nunique() > 1).any():
            return None  # methods with fewer replicates were not paired
        return super().as_it_was_made(name, made, tables)

    def selection_from_levels(self, tables: Tables) -> pd.DataFrame | None:
        return None

    def bootstrap_allowance(self, made: pd.DataFrame, column: str) -> Any:
        """It drew other resamples. The medians are the same, and their errors alike."""
        prefix, _, last = column.rpartition("_")
        if last in ("se", "gap"):
            return 0.5 * made[column].abs()
        if last in ("lower", "upper"):
            lower, upper = (f"{prefix}_{end}".removeprefix("_") for end in ("lower", "upper"))
            # Format 1 gave an interval for however few replicates.
            return 0.5 * (made[upper] - made[lower]).fillna(np.inf)
        return 0.0


class Format1(Format2):
    has_todays_claims = False
    # These stopped sooner, which now and then chose the next penalty on the grid.
    inexact_solvers = ("cv_elastic_net", "cv_group_lasso")
    _always = ("fits", "pmse", "paired", "convergence", "claims")

    def with_summaries(self, tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
        if "fits" not in tables:
            return dict(tables)
        fits, mean = tables["fits"], summaries.Mean()
        means = summaries.summarise(fits, ["pmse"], mean)
        pairs = summaries.pairs_with(config["simulation"]["reference"], fits)
        return {
            **tables,
            "summary": summaries.with_replicates_needed(means, summaries.RELATIVE_PRECISION),
            "differences": summaries.compare(fits, pairs, ["pmse"], mean),
        }

    def up_to_date(self, tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
        found = super().up_to_date(tables, config)
        for name in {"calibration", "calibration_ranks"} & found.keys():
            found[name] = found[name].assign(family="normal")
        return found


def format_of(manifest: Mapping[str, Any]) -> Format:
    return {1: Format1, 2: Format2, 3: Format3}.get(manifest["format_version"], Format)()


def _with_cell_losses(tables: Tables, config: Config) -> dict[str, pd.DataFrame]:
    if "cell_losses" in tables or "losses" not in tables:
        return dict(tables)
    return {**tables, "cell_losses": DerivedTables(tables["fits"], [], config).cell_losses()}


def _without_later_measures(estimands: pd.DataFrame) -> pd.DataFrame:
    later = ("mse", "lower_coverage", "upper_coverage", "rejection", "width")
    return estimands.assign(**{name + end: np.nan for name in later for end in ("", "_mcse")})


def _files_of_tables(stage: Stage, names: Collection[str]) -> list[str]:
    printed = [name for name in names if stage.tables[name].layout]
    return [*(f"tables/{name}.csv" for name in names), *(f"tables/{name}.tex" for name in printed)]

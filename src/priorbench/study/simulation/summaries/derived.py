"""The tables that follow from the config and the table of fits. `verify` makes them again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from priorbench.assess import summaries
from priorbench.assess.summaries import CELL, Mean, Median
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.as_tables import design_tables, with_levels
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.summaries import head_to_head, inference, medians, troubles
from priorbench.study.simulation.summaries.extras import means_of_extras
from priorbench.study.simulation.summaries.losses import cell_losses, losses
from priorbench.study.simulation.summaries.published import figures_beside, pmse_beside, quoted
from priorbench.study.stage import Config


def among_rivals(fits: pd.DataFrame, config: Config) -> pd.DataFrame:
    """A method that is there only to explain a published figure is nobody's rival."""
    variants = [
        (condition, theirs.get("tested_by", ""))
        for condition, _, theirs in quoted(cells_of(config), "median")
    ]
    return fits[~pd.MultiIndex.from_frame(fits[CELL]).isin(variants)]


@dataclass
class DerivedTables:
    fits: pd.DataFrame
    extras: list[str]  # the columns that methods returned beside their fits
    config: Config

    def makers(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """A function for each table, so that only those that are wanted cost any time."""
        fits, rivals, config = self.fits, self.rivals, self.config
        seed, cells, design = config["seed"], cells_of(config), design_tables(config)
        methods, oracles = design["methods"], choices.oracles_of(config)
        pairs = summaries.pairs_with(choices.reference_of(config), rivals, oracles)
        penalised = medians.with_full_bayes(methods, "penalised")
        makers: dict[str, Callable[[], pd.DataFrame]] = {
            "summary": lambda: with_levels(self._means, config),
            "differences": self._differences,
            "extras": partial(means_of_extras, fits, fits[self.extras]),
            "convergence": partial(troubles.convergence, fits),
            "failures": partial(troubles.failures, fits),
            "pmse": lambda: self._median_pmse,
            "published": lambda: pmse_beside(self._median_pmse, cells),
            "published_means": partial(figures_beside, fits, cells, Mean()),
            "published_medians": partial(figures_beside, fits, cells, Median(seed, "pmse")),
            "losses": partial(losses, self._of_losses, cells, oracles),
            "cell_losses": self.cell_losses,
            "paired": partial(medians.paired_medians, rivals, pairs, seed),
            "excess_risk": partial(medians.medians_of, rivals, "excess_risk", seed),
            "paired_risk": partial(medians.paired_medians, rivals, pairs, seed, "excess_risk"),
            "empirical": partial(medians.empirical_against_full, rivals, methods, seed),
            "guide": partial(medians.priors_against_the_best, rivals, methods, seed),
            "coefficient_error": partial(medians.medians_of, rivals, "coefficient_error", seed),
            "intervals": partial(inference.intervals, rivals),
            "widths": partial(medians.paired_among, rivals, penalised, seed, "width"),
        }
        if "max_replicates" in config["simulation"]:
            makers["replicates"] = self._replicates
        if "inherited" in config["simulation"]:
            makers["challenge"] = lambda: self._head_to_head
            makers["challenge_totals"] = lambda: head_to_head.totals(self._head_to_head, cells)
        return makers | {name: table.copy for name, table in design.items()}

    @cached_property
    def rivals(self) -> pd.DataFrame:
        return among_rivals(self.fits, self.config)

    @cached_property
    def _of_losses(self) -> pd.DataFrame:
        return self.rivals[
            [*CELL, "replicate", "status", *dict.fromkeys([*self._measures, "pmse"])]
        ]

    @cached_property
    def _head_to_head(self) -> pd.DataFrame:
        return head_to_head.compare(self.rivals, self.config)

    def cell_losses(self) -> pd.DataFrame:
        return cell_losses(self._of_losses, choices.oracles_of(self.config))

    @cached_property
    def _measures(self) -> list[str]:
        return list(choices.measures_of(self.config))

    @cached_property
    def _means(self) -> pd.DataFrame:
        means = summaries.summarise(self.fits, self._measures, Mean())
        return summaries.with_replicates_needed(means, choices.precision_of(self.config))

    @cached_property
    def _median_pmse(self) -> pd.DataFrame:
        return medians.median_pmse(self.fits, troubles.convergence(self.fits), self.config["seed"])

    def _differences(self) -> pd.DataFrame:
        reference, oracles = choices.reference_of(self.config), choices.oracles_of(self.config)
        pairs = summaries.pairs_with(reference, self.fits, oracles)
        return with_levels(summaries.compare(self.fits, pairs, self._measures, Mean()), self.config)

    def _replicates(self) -> pd.DataFrame:
        """Where each cell stopped growing, and whether its means have the wanted precision."""
        means, precision = self._means, choices.precision_of(self.config)
        # A method with a number of replicates of its own does not grow, and so decides nothing.
        growing = choices.growing_pairings(self.config)
        places = [(cell, method) for cell, methods in growing.items() for method in methods]
        means = means[pd.MultiIndex.from_frame(means[CELL]).isin(places)]
        deciding = means["measure"].isin(precision) if isinstance(precision, Mapping) else True
        cells = means.assign(precise=~(summaries.is_imprecise(means) & deciding))
        found = cells.groupby("condition", sort=False).agg({"replicates": "max", "precise": "all"})
        return found.reset_index()

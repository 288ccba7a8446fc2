"""From one row a fit to the simulation's tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess import summaries
from priorbench.assess.summaries import CELL, Mean, Median
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.as_tables import design_tables, with_levels
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.summaries import inference, medians, troubles
from priorbench.study.simulation.summaries.estimands import estimands
from priorbench.study.simulation.summaries.extras import extras_of, means_of_extras
from priorbench.study.simulation.summaries.losses import losses
from priorbench.study.simulation.summaries.published import figures_beside, pmse_beside
from priorbench.study.simulation.summaries.times import time_tables
from priorbench.study.stage import Config

_COMPACT = [*CELL, "replicate", "status", "pmse", "pmse_mcse", "fingerprint"]
_COMPACT += ["environment", "divergences"]


def read_packs(packs: Sequence[Path]) -> pd.DataFrame:
    """The fits by which a cell grew come with its others."""
    fits = pa.concat_tables(pq.ParquetFile(pack).read() for pack in packs).to_pandas()
    order = fits.groupby(CELL, sort=False).ngroup().argsort(kind="stable")
    return pd.DataFrame(fits.iloc[order]).reset_index(drop=True)


def summarise_simulation(fits: pd.DataFrame, config: Config) -> dict[str, pd.DataFrame]:
    section, seed, cells = config["simulation"], config["seed"], cells_of(config)
    measures, tables = list(choices.measures_of(config)), design_tables(config)
    methods, reference = tables["methods"], choices.reference_of(config)
    oracles, precision = choices.oracles_of(config), choices.precision_of(config)

    means = summaries.with_replicates_needed(summaries.summarise(fits, measures, Mean()), precision)
    pairs = summaries.pairs_with(reference, fits, oracles)
    extras = extras_of(fits, config)
    compact = fits[list(dict.fromkeys([*_COMPACT, *measures]))]
    tables["fits"] = with_levels(compact.join(extras), config)
    tables["extras"] = means_of_extras(fits, extras)
    tables["summary"] = with_levels(means, config)
    tables["differences"] = with_levels(summaries.compare(fits, pairs, measures, Mean()), config)
    sizes = {cell.name: cell.shape[2] for cell in cells}
    tables["estimands"] = estimands(fits, sizes, section.get("contrasts", {}))
    tables["convergence"] = troubles.convergence(fits)
    tables["failures"], tables["warnings"] = troubles.failures(fits), troubles.warnings(fits)
    tables["pmse"] = medians.median_pmse(fits, tables["convergence"], seed)
    tables["published_means"] = figures_beside(fits, cells, Mean())
    tables["published_medians"] = figures_beside(fits, cells, Median(seed, "pmse"))
    tables["published"] = pmse_beside(tables["pmse"], cells)
    if "max_replicates" in section:
        tables["replicates"] = _replicates(means, precision)
    if section.get("timings"):
        resampled = section.get("bootstrap", {}).get("replicates", 0)
        tables |= time_tables(fits, methods, resampled, seed)

    # A method that is there only to explain a published figure is nobody's rival.
    variants = pd.MultiIndex.from_frame(tables["published"][["condition", "variant"]])
    rivals = fits[~pd.MultiIndex.from_frame(fits[CELL]).isin(variants)]
    pairs = summaries.pairs_with(reference, rivals, oracles)
    penalised = medians.with_full_bayes(methods, "penalised")
    levels = inference.selection_levels(rivals, tables["conditions"])
    return tables | {
        "losses": losses(
            rivals[[*CELL, "replicate", "status", *{"pmse", *measures}]], cells, oracles
        ),
        "paired": medians.paired_medians(rivals, pairs, seed),
        "excess_risk": medians.medians_of(rivals, "excess_risk", seed),
        "paired_risk": medians.paired_medians(rivals, pairs, seed, "excess_risk"),
        "empirical": medians.empirical_against_full(rivals, methods, seed),
        "guide": medians.priors_against_the_best(rivals, methods, seed),
        "coefficient_error": medians.medians_of(rivals, "coefficient_error", seed),
        "intervals": inference.intervals(rivals),
        "widths": medians.paired_among(rivals, penalised, seed, "width"),
        "selection_levels": levels,
        "selection": inference.selection(levels),
    }


def _replicates(means: pd.DataFrame, precision: summaries.Precision) -> pd.DataFrame:
    """Where each cell stopped growing, and whether its means have the wanted precision."""
    deciding = means["measure"].isin(precision) if isinstance(precision, Mapping) else True
    cells = means.assign(precise=~(summaries.is_imprecise(means) & deciding))
    found = cells.groupby("condition", sort=False).agg({"replicates": "max", "precise": "all"})
    return found.reset_index()

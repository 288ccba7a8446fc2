"""From one row a fit to the simulation's tables."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess import summaries
from priorbench.assess.summaries import CELL, Mean
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.as_tables import design_tables, with_levels
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.summaries import inference, medians
from priorbench.study.simulation.summaries.losses import losses
from priorbench.study.simulation.summaries.published import means_beside, medians_beside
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

    means = summaries.summarise(fits, measures, Mean())
    precision = choices.precision_of(config)
    differences = summaries.compare(fits, summaries.pairs_with(reference, fits), measures, Mean())
    tables["fits"] = with_levels(fits[list(dict.fromkeys([*_COMPACT, *measures]))], config)
    tables["summary"] = with_levels(summaries.with_replicates_needed(means, precision), config)
    tables["differences"] = with_levels(differences, config)
    tables["convergence"], tables["failures"] = _convergence(fits), _failures(fits)
    tables["pmse"] = medians.median_pmse(fits, tables["convergence"], seed)
    tables["published_means"] = means_beside(tables["summary"], cells)
    tables["published"] = medians_beside(tables["pmse"], cells)
    if section.get("timings"):
        resampled = section.get("bootstrap", {}).get("replicates", 0)
        tables |= time_tables(fits, methods, resampled, seed)

    # A method that is there only to explain a published figure is nobody's rival.
    variants = pd.MultiIndex.from_frame(tables["published"][["condition", "variant"]])
    rivals = fits[~pd.MultiIndex.from_frame(fits[CELL]).isin(variants)]
    pairs = summaries.pairs_with(reference, rivals)
    penalised = medians.with_full_bayes(methods, "penalised")
    levels = inference.selection_levels(rivals, tables["conditions"])
    return tables | {
        "losses": losses(rivals[[*CELL, "replicate", "status", *{"pmse", *measures}]], cells),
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


def _convergence(fits: pd.DataFrame) -> pd.DataFrame:
    flagged = fits.assign(**{word: fits["status"] == word for word in ("unconverged", "failed")})
    summary = flagged.groupby(["condition", "method"], sort=False).agg(
        fits=("status", "size"),
        unconverged=("unconverged", "sum"),
        failed=("failed", "sum"),
        divergences=("divergences", "sum"),
        worst_rhat=("rhat", "max"),
        least_ess=("ess", "min"),
        median_iterations=("iterations", "median"),
        most_iterations=("iterations", "max"),
    )
    return summary.reset_index()


def _failures(fits: pd.DataFrame) -> pd.DataFrame:
    """An error beside a usable fit is that of a user's measure."""
    failed = fits[fits["error"].notna() & (fits["status"] != "unconverged")].groupby(
        ["condition", "method", "error"], sort=False
    )
    return failed["replicate"].agg(fits="size", first_replicate="min").reset_index()

"""From one row a fit to the simulation's tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess.summaries import CELL
from priorbench.study.results import read_timings
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.as_tables import with_levels
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.summaries.derived import DerivedTables
from priorbench.study.simulation.summaries.details import DETAILS, details_of, tables_of_details
from priorbench.study.simulation.summaries.extras import extras_of
from priorbench.study.simulation.summaries.medians import paired_among, with_full_bayes
from priorbench.study.stage import Config

_FACTS = [*CELL, "replicate", "status", "pmse", "pmse_mcse", "fingerprint"]
_FACTS += ["environment", "divergences"]
# With these, the table of fits gives the others, and anyone can check them.
_BEHIND_TABLES = ["excess_risk", "coefficient_error", "coverage", "width"]
_BEHIND_TABLES += ["rhat", "ess", "iterations", "at_bound", "error"]
# Further digits of these are noise, and would be a sixth of a published table of fits.
_DIGITS = {"pmse_mcse": 3, "rhat": 5, "ess": 4}


def read_packs(packs: Sequence[Path]) -> pd.DataFrame:
    """The fits by which a cell grew come with its others."""
    fits = pa.concat_tables(pq.ParquetFile(pack).read() for pack in packs).to_pandas()
    order = fits.groupby(CELL, sort=False).ngroup().argsort(kind="stable")
    return pd.DataFrame(fits.iloc[order]).reset_index(drop=True)


def columns_of_fits(config: Config) -> list[str]:
    """Those of the table of fits, before the methods' extras and the varied keys."""
    return list(dict.fromkeys([*_FACTS, *choices.measures_of(config), *_BEHIND_TABLES]))


def as_printed(column: str, value: float) -> str:
    """With the digits that the table of fits keeps."""
    return f"{value:.{_DIGITS.get(column, 10)}g}"


def with_diagnostics_rounded(fits: pd.DataFrame) -> pd.DataFrame:
    columns = [name for name in _DIGITS if name in fits]
    return fits.assign(**{n: [float(as_printed(n, value)) for value in fits[n]] for n in columns})


def table_of_fits(fits: pd.DataFrame, config: Config) -> pd.DataFrame:
    """One line for each fit of the packs, without the varied keys."""
    compact = with_diagnostics_rounded(fits[columns_of_fits(config)]).join(extras_of(fits, config))
    # The status says enough of a fit that did not converge.
    return compact.assign(error=compact["error"].mask(compact["status"] == "unconverged"))


def summarise_simulation(fits: pd.DataFrame, config: Config) -> dict[str, Any]:
    """The tables, and a function that writes the fits' details."""
    section, places = config["simulation"], [cell.name for cell in cells_of(config)]
    # A challenge's own fits come with those that it inherits.
    order = pd.Index(places).get_indexer(pd.Index(fits["condition"])).argsort(kind="stable")
    fits = pd.DataFrame(fits.iloc[order]).reset_index(drop=True)
    compact = table_of_fits(fits, config)
    extras = compact.columns.difference(columns_of_fits(config), sort=False)
    derived = DerivedTables(compact, list(extras), config)
    tables = {name: make() for name, make in derived.makers().items()}
    tables["fits"] = with_levels(compact, config)
    tables |= tables_of_details(fits, config)
    if section.get("timings"):
        resampled = section.get("bootstrap", {}).get("replicates", 0)
        tables |= time_tables(fits, tables["methods"], resampled, config["seed"])
    return tables | {Path(DETAILS).stem: details_of(fits)}


def time_tables(
    fits: pd.DataFrame, methods: pd.DataFrame, resampled: int, seed: int
) -> dict[str, pd.DataFrame]:
    """The first `resampled` replicates of a penalised method also paid for a bootstrap, and count
    only towards its total."""
    timed = read_timings(Path(), fits)
    penalised = timed["method"].isin(methods.loc[methods["kind"] == "penalised", "method"])
    timed["bare"] = timed["seconds"].mask(penalised & (timed["replicate"] <= resampled))
    cells = timed.groupby(["condition", "method"], sort=False)
    timings = cells.agg(
        fits=("seconds", "size"),
        median_seconds=("bare", "median"),
        total_seconds=("seconds", "sum"),
    )
    return {
        "timings": timings.reset_index().round(5),
        "speed": paired_among(timed, with_full_bayes(methods, "penalised"), seed, "bare"),
    }

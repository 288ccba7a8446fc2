"""From one row a fit to the simulation's tables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess import means
from priorbench.data.simulated.predictors import variance_along
from priorbench.study.stages.parts.methods import describe
from priorbench.study.stages.parts.stage import Config
from priorbench.study.stages.simulation import choices
from priorbench.study.stages.simulation.cells import Cell, cells_of, is_plain
from priorbench.study.stages.simulation.design_in_words import describe_conditions
from priorbench.study.stages.simulation.losses import losses
from priorbench.study.stages.simulation.medians import side_by_side_tables
from priorbench.study.stages.simulation.published import means_beside
from priorbench.study.stages.simulation.times import time_tables

_COMPACT = ["condition", "method", "replicate", "status", "pmse", "pmse_mcse", "fingerprint"]
_COMPACT += ["environment", "divergences"]


def summarise(packs: Sequence[Path], config: Config) -> dict[str, pd.DataFrame]:
    fits = pa.concat_tables(pq.ParquetFile(pack).read() for pack in packs).to_pandas()
    section, measures = config["simulation"], choices.measures_of(config)
    pairings, reference = choices.pairings(config), choices.reference_of(config)
    families = {p.method["name"]: p.cell.family for p in reversed(pairings) if not p.reason}
    entries = choices.methods_of(config)
    methods = pd.DataFrame([describe(entry, families.get(entry["name"])) for entry in entries])
    cells, seed = cells_of(config), config["seed"]
    conditions = pd.DataFrame(map(_condition, cells))
    of_cells = [{"grid": cell.grid, **cell.levels} for cell in cells]
    levels = {
        "condition": pd.DataFrame(of_cells, conditions["condition"], dtype=object),
        "method": pd.DataFrame([e["levels"] for e in entries], methods["method"], dtype=object),
    }
    if len(levels["condition"].columns) == 1:
        del levels["condition"]["grid"]

    def with_levels(table: pd.DataFrame) -> pd.DataFrame:
        for key in [key for key in levels if key in table]:
            rest = table.drop(columns=levels[key].columns, errors="ignore")
            table = rest.join(levels[key], on=key)
        return table

    precision = section.get("precision", means.RELATIVE_PRECISION)
    unsuited = [(p.cell.name, p.method["name"], p.reason) for p in pairings if p.reason]
    tables = {
        "design": describe_conditions(config),
        "conditions": with_levels(conditions),
        "methods": with_levels(methods),
        "measures": pd.DataFrame(measures.values())[["label", "definition", "better"]].assign(
            measure=[*measures]
        ),
        "fits": with_levels(fits[list(dict.fromkeys([*_COMPACT, *measures]))]),
        "summary": with_levels(means.means(fits, [*measures], precision)),
        "differences": with_levels(means.differences(fits, [*measures], reference)),
        "not_applicable": pd.DataFrame(unsuited, columns=["condition", "method", "reason"]),
        "convergence": _convergence(fits),
        "failures": _failures(fits),
    }
    tables["published_means"] = means_beside(tables["summary"], cells)
    if is_plain(config):
        usable = list(fits.loc[fits["status"] != "failed", "method"].unique()) or [reference]
        reference = reference if reference in usable else usable[0]
        tables |= side_by_side_tables(fits, conditions, methods, cells, reference, seed)
    else:
        tables["losses"] = losses(fits, cells)
    if section.get("timings"):
        resampled = section.get("bootstrap", {}).get("replicates", 0)
        tables |= time_tables(fits, methods, resampled, seed)
    return tables


def _condition(cell: Cell) -> dict[str, object]:
    (n, n_test, p), given, design = cell.shape, cell.condition, cell.design
    beyond, beta = given.get("beyond", False), design.get("beta")
    predictors = design.get("predictors", {})
    label = given.get("label", "Condition " * cell.grid.isdigit() + cell.grid)
    varied = ", ".join(f"{key} = {value}" for key, value in cell.levels.items())
    return {
        "condition": cell.name,
        "label": label + f": {varied}" * bool(varied) + " †" * beyond,
        "family": cell.family.name,
        "n_train": n,
        "n_test": n_test,
        "p": p,
        "regime": "p < n" if p < n else "p ≥ n" if p == n else "p > n",
        "signals": beta and (beta["signals"] if isinstance(beta, dict) else np.count_nonzero(beta)),
        "sigma": design.get("sigma"),
        "predictors": ", ".join(
            f"{key} {predictors[key]}".removeprefix("kind ")
            for key in sorted(predictors, key=lambda key: key != "kind")
        ),
        "p0": given.get("p0"),
        "beyond": beyond,
        "source": given.get("source", ""),
        "signal_to_noise": _signal_to_noise(cell),
    }


def _signal_to_noise(cell: Cell) -> float | None:
    design = cell.design
    if not isinstance(design.get("beta"), list) or "sigma" not in design or cell.seen:
        return design.get("snr")
    signal = variance_along(design["predictors"], np.array(design["beta"], float))
    return float(signal / design["sigma"] ** 2)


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

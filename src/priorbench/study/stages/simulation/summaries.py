"""From one row a fit to the simulation's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess.bootstrap import bootstrap_median
from priorbench.assess.outside import COLUMNS, side_by_side
from priorbench.study.stages.simulation import inference
from priorbench.study.stages.simulation.pairing import (
    against_the_best,
    compare_pairs,
    with_full_bayes,
)

Section = Mapping[str, Any]
_COMPACT = ["condition", "method", "replicate", "status", "pmse", "pmse_mcse", "fingerprint"]
_COMPACT += ["environment", "divergences"]


def summarise(
    blocks: Sequence[str], section: Section, described: list[dict[str, str]], seed: int
) -> dict[str, pd.DataFrame]:
    fits = pa.concat_tables(pq.ParquetFile(block).read() for block in blocks).to_pandas()
    conditions, methods, pmse = _conditions(section), pd.DataFrame(described), _pmse(fits, seed)
    others = [name for name in methods["method"] if name != section["reference"]]
    levels = inference.selection_levels(fits, conditions)
    return {
        "conditions": conditions,
        "methods": methods,
        "fits": fits[_COMPACT],
        "pmse": pmse,
        "paired": compare_pairs(fits, [(name, section["reference"]) for name in others], seed),
        "empirical": _empirical(fits, methods, seed),
        "guide": against_the_best(fits, methods, seed),
        "published": published(pmse, section["conditions"]),
        "coefficient_error": inference.coefficient_error(fits, seed),
        "intervals": inference.intervals(fits),
        "widths": compare_pairs(fits, with_full_bayes(methods, "penalised"), seed, "width"),
        "selection_levels": levels,
        "selection": inference.selection(levels),
        "convergence": _convergence(fits),
        "failures": _failures(fits),
    }


def _conditions(section: Section) -> pd.DataFrame:
    rows = []
    for name, condition in section["conditions"].items():
        p, n = len(condition["beta"]), condition["n_train"]
        beyond = condition.get("beyond", False)
        details = [
            f"{key} {value}" for key, value in condition["predictors"].items() if key != "kind"
        ]
        rows.append(
            {
                "condition": name,
                "label": "Condition " * name.isdigit() + name + " †" * beyond,
                "n_train": n,
                "n_test": condition["n_test"],
                "p": p,
                "regime": "p < n" if p < n else "p ≥ n" if p == n else "p > n",
                "signals": np.count_nonzero(condition["beta"]),
                "sigma": condition["sigma"],
                "predictors": ", ".join([condition["predictors"]["kind"], *details]),
                "p0": condition.get("p0"),
                "beyond": beyond,
                "source": condition.get("source", ""),
            }
        )
    return pd.DataFrame(rows)


def _pmse(fits: pd.DataFrame, seed: int) -> pd.DataFrame:
    rows = []
    for (condition, method), cell in fits.groupby(["condition", "method"], sort=False):
        usable = cell["pmse"].dropna().to_numpy()
        estimate = bootstrap_median(usable, seed, "pmse", condition, method)
        rows.append(
            {
                "condition": condition,
                "method": method,
                "median_pmse": estimate.median,
                "se": estimate.se,
                "lower": estimate.lower,
                "upper": estimate.upper,
                "replicates": len(cell),
                "usable": len(usable),
                "unconverged": (cell["status"] == "unconverged").sum(),
                "failed": (cell["status"] == "failed").sum(),
            }
        )
    return pd.DataFrame(rows)


def _empirical(fits: pd.DataFrame, methods: pd.DataFrame, seed: int) -> pd.DataFrame:
    """How often a bound was reached and, where full Bayes ran too, the comparison with it."""
    own = fits[fits["method"].isin(methods.loc[methods["kind"] == "empirical", "method"])]
    counts = own.groupby(["condition", "method"], sort=False)["at_bound"].agg(
        fits="size", at_bound=lambda reached: reached.eq(True).sum()
    )
    ratios = compare_pairs(fits, with_full_bayes(methods, "empirical"), seed)
    return counts.reset_index().merge(ratios, how="left", on=["condition", "method"])


def _convergence(fits: pd.DataFrame) -> pd.DataFrame:
    summary = fits.groupby(["condition", "method"], sort=False).agg(
        fits=("status", "size"),
        unconverged=("status", lambda status: (status == "unconverged").sum()),
        failed=("status", lambda status: (status == "failed").sum()),
        divergences=("divergences", "sum"),
        worst_rhat=("rhat", "max"),
        least_ess=("ess", "min"),
        median_iterations=("iterations", "median"),
        most_iterations=("iterations", "max"),
    )
    return summary.reset_index()


def _failures(fits: pd.DataFrame) -> pd.DataFrame:
    failed = fits[fits["status"] == "failed"].groupby(["condition", "method", "error"], sort=False)
    return failed["replicate"].agg(fits="size", first_replicate="min").reset_index()


def published(pmse: pd.DataFrame, conditions: Mapping[str, Any]) -> pd.DataFrame:
    rows = []
    for row in pmse.itertuples():
        if theirs := conditions[row.condition].get("published", {}).get(row.method):
            compared = side_by_side(row.median_pmse, row.se, theirs["median"], theirs["se"])
            rows.append((row.condition, row.method, *compared, theirs.get("differs", "")))
    return pd.DataFrame(rows, columns=["condition", "method", *COLUMNS, "note"])

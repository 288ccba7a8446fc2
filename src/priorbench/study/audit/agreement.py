"""Compare two runs of one study, such as a fresh one and the published copy."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.verdicts import INCONCLUSIVE, UNTESTABLE
from priorbench.files.csv_text import read_csv
from priorbench.study.audit.checks import Finding, check_files, config_of
from priorbench.study.config.own_files import own_facts
from priorbench.study.run.manifest import Manifest, read_manifest
from priorbench.study.simulation.fitting.measuring import DATA_TOLERANCE

_CELL = ["condition", "method"]


def compare_runs(folder: Path, other: Path) -> Iterator[Finding]:
    ours, theirs = read_manifest(folder), read_manifest(other)
    for place, manifest in ((folder, ours), (other, theirs)):
        if not (first := check_files(place, manifest)[0]).passed:
            yield Finding(False, f"{place} does not match its own manifest ({first.text}).")
            return
    if _design(ours) != _design(theirs):
        yield Finding(False, f"{other} was run with a different config.")
        return
    shared = sorted(ours["outputs"].keys() & theirs["outputs"].keys())
    different = [
        n for n in shared if ours["outputs"][n]["sha256"] != theirs["outputs"][n]["sha256"]
    ]
    yield Finding(True, f"{len(shared) - len(different)} of {len(shared)} files are identical.")
    # Other processors round differently, and their chains then part.
    centres = ("pmse", _same_medians) if "tables/pmse.csv" in shared else ("summary", _same_means)
    for name, check in (("fits", _same_data), centres, ("claims", _same_verdicts)):
        if (path := f"tables/{name}.csv") in different:
            yield check(read_csv(folder / path), read_csv(other / path))


def _design(manifest: Manifest) -> Any:
    """The config, less its digests: a release or a machine may work those out in its own way."""
    config = config_of(manifest)
    return config | {"own": own_facts(config, "files")}


def _same_data(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    both = ours.merge(theirs, on=[*_CELL, "replicate"], how="outer")
    same = np.isclose(both["fingerprint_x"], both["fingerprint_y"], rtol=DATA_TOLERANCE, atol=0)
    same |= both[["fingerprint_x", "fingerprint_y"]].isna().all(axis=1)
    return Finding(bool(same.all()), f"{same.sum():,} of {len(same):,} fits saw the same data.")


def _same_medians(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    return _agree(ours.merge(theirs, on=_CELL, how="outer"), "median_pmse", "median PMSEs")


def _same_means(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    return _agree(ours.merge(theirs, on=[*_CELL, "measure"], how="outer"), "mean", "means")


def _agree(both: pd.DataFrame, column: str, what: str) -> Finding:
    gaps = (both[f"{column}_x"] - both[f"{column}_y"]).abs()
    unusable = both[[f"{column}_x", f"{column}_y"]].isna().all(axis=1)
    apart = both[~(unusable | (gaps <= np.hypot(both["se_x"], both["se_y"]).fillna(0)))]
    text = f"{len(both) - len(apart)} of {len(both)} {what} agree within one combined SE."
    places = [f"\n  not condition {row.condition}, {row.method}" for row in apart.itertuples()]
    return Finding(not places, text + "".join(places))


def _same_verdicts(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    """An interval that ends near a margin may cross it by chance, but a verdict may not reverse."""
    both = ours.merge(theirs, on="claim")
    changed = both[both["verdict_x"] != both["verdict_y"]]
    text = f"{len(both) - len(changed)} of {len(both)} verdicts are the same."
    for row in changed.itertuples():
        text += f"\n  {row.claim}: {row.verdict_x} here, {row.verdict_y} there"
    slight = changed[["verdict_x", "verdict_y"]].isin([INCONCLUSIVE, UNTESTABLE]).any(axis=1)
    return Finding(bool(slight.all()), text)

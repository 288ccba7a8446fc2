"""Compare two runs of one study, such as a fresh one and the published copy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from priorbench.files.csv_text import read_csv
from priorbench.study.audit.checks import DATA_TOLERANCE, Finding, check_files
from priorbench.study.config.resolve import resolve_config
from priorbench.study.run.manifest import read_manifest

_CELL = ["condition", "method"]


def compare_runs(folder: Path, other: Path) -> Iterator[Finding]:
    ours, theirs = read_manifest(folder), read_manifest(other)
    for place, manifest in ((folder, ours), (other, theirs)):
        if not (first := check_files(place, manifest)[0]).passed:
            yield Finding(False, f"{place} does not match its own manifest ({first.text}).")
            return
    if resolve_config(ours["config"]) != resolve_config(theirs["config"]):
        yield Finding(False, f"{other} was run with a different config.")
        return
    shared = sorted(ours["outputs"].keys() & theirs["outputs"].keys())
    different = [
        n for n in shared if ours["outputs"][n]["sha256"] != theirs["outputs"][n]["sha256"]
    ]
    yield Finding(True, f"{len(shared) - len(different)} of {len(shared)} files are identical.")
    # Other processors round differently, and their chains then part.
    for name, check in (("fits", _same_data), ("pmse", _same_medians), ("claims", _same_verdicts)):
        if (path := f"tables/{name}.csv") in different:
            yield check(read_csv(folder / path), read_csv(other / path))


def _same_data(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    both = ours.merge(theirs, on=[*_CELL, "replicate"], how="outer")
    same = np.isclose(both["fingerprint_x"], both["fingerprint_y"], rtol=DATA_TOLERANCE, atol=0)
    return Finding(bool(same.all()), f"{same.sum():,} of {len(same):,} fits saw the same data.")


def _same_medians(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    both = ours.merge(theirs, on=_CELL, how="outer")
    gaps = (both["median_pmse_x"] - both["median_pmse_y"]).abs()
    unusable = both[["median_pmse_x", "median_pmse_y"]].isna().all(axis=1)
    apart = both[~(unusable | (gaps <= np.hypot(both["se_x"], both["se_y"]).fillna(0)))]
    text = f"{len(both) - len(apart)} of {len(both)} median PMSEs agree within one combined SE."
    places = [f"\n  not condition {row.condition}, {row.method}" for row in apart.itertuples()]
    return Finding(not places, text + "".join(places))


def _same_verdicts(ours: pd.DataFrame, theirs: pd.DataFrame) -> Finding:
    """An interval that ends near a margin may cross it by chance, but a verdict may not reverse."""
    both = ours.merge(theirs, on="claim")
    changed = both[both["verdict_x"] != both["verdict_y"]]
    text = f"{len(both) - len(changed)} of {len(both)} verdicts are the same."
    for row in changed.itertuples():
        text += f"\n  {row.claim}: {row.verdict_x} here, {row.verdict_y} there"
    slight = changed[["verdict_x", "verdict_y"]].eq("inconclusive").any(axis=1)
    return Finding(bool(slight.all()), text)

"""Check a study's folder against its manifest, and redo fits from their seeds."""

import glob
import math
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.errors import InputError, unknown
from priorbench.core.seeds import named_rng
from priorbench.files.csv_text import read_csv
from priorbench.files.digests import file_digest
from priorbench.study.audit.trust import check_trust, study_needs_trust
from priorbench.study.config.file import validated
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.run.manifest import Manifest, own_home
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import methods_of
from priorbench.study.simulation.fitting.measuring import DATA_TOLERANCE
from priorbench.study.simulation.fitting.plan import fit_digest, fit_spec
from priorbench.study.simulation.fitting.replicate import fit_replicate
from priorbench.study.stage import Config

FITS = "tables/fits.csv"
_FALSE_ALARM = 0.001
_SOLVER_TOLERANCE = 1e-4  # an optimiser stops at about four digits
# Format 1's solvers stopped sooner, which now and then chose the next penalty on the grid.
_OLD_SOLVER_TOLERANCE = 0.05


class Finding(NamedTuple):
    passed: bool
    text: str
    exact: bool = False


def check_files(folder: Path, manifest: Manifest) -> list[Finding]:
    findings = []
    for name, facts in manifest["outputs"].items():
        if not (folder / name).is_file():
            findings.append(Finding(False, f"missing: {name}"))
        elif file_digest(folder / name) != facts.get("sha256"):
            findings.append(Finding(False, f"changed: {name}"))
    total = len(manifest["outputs"])
    return [*findings, Finding(not findings, f"{total - len(findings)} of {total} files match.")]


def stored_fits(folder: Path, manifest: Manifest) -> list[dict[str, Any]]:
    if FITS not in manifest["outputs"]:
        raise InputError("This study has no simulation, so there are no fits to redo.")
    try:
        columns = ["condition", "method", "replicate", "status", "pmse", "pmse_mcse"]
        return list(
            read_csv(folder / FITS)[[*columns, "fingerprint", "environment"]].to_dict("records")
        )
    except (OSError, ValueError, KeyError):
        raise InputError(f"{folder / FITS} is missing or damaged.") from None


def fits_of(rows: list[dict[str, Any]], replicate: int, **names: str) -> list[dict[str, Any]]:
    """Those of one replicate that have these names, of a condition or a method."""
    for key, wanted in names.items():
        known = dict.fromkeys(row[key] for row in rows)
        if wanted not in known:
            raise unknown(key, wanted, known)
        rows = [row for row in rows if row[key] == wanted]
    if found := [row for row in rows if row["replicate"] == replicate]:
        return found
    last = max(row["replicate"] for row in rows)
    raise InputError(f"The replicates run from 1 to {last}; there is no {replicate!r}.")


def recompute(
    folder: Path,
    manifest: Manifest,
    count: int,
    seed: int,
    trust: bool = False,
    data: Path | None = None,
) -> Iterator[Finding]:
    config, rows = config_of(manifest), stored_fits(folder, manifest)
    check_trust(study_needs_trust(config), trust)
    files = own_copy(folder, manifest, data)
    chosen = named_rng(seed, "audit").choice(len(rows), min(count, len(rows)), replace=False)
    exact = 0
    for index in sorted(chosen):
        row = rows[index]
        spec = spec_of(config, row)
        redone = fit_replicate(spec, row["replicate"], files.home).row
        finding = compare_fit(row, redone, fit_digest(spec), manifest, len(chosen))
        exact += finding.exact
        where = f"condition {row['condition']}, {row['method']}, replicate {row['replicate']}"
        yield Finding(finding.passed, f"{where}: {finding.text}")
    commit = (manifest.get("source") or {}).get("commit")
    origin = f"The study was made by commit {commit[:7]}. " if commit else ""
    yield Finding(
        True, f"{origin}Today's code gives the same digits in {exact} of {len(chosen)} fits."
    )


def config_of(manifest: Manifest) -> Config:
    """It is resolved already. Resolving it again would run its author's code."""
    config = manifest["config"]
    return validated(config) | ({"own": config["own"]} if "own" in config else {})


def own_copy(
    folder: Path, manifest: Manifest, data: Path | None = None, only: Collection[str] | None = None
) -> OwnFiles:
    """A scratch copy of the study's own files, so that their code cannot litter its folder.

    Those that a published copy leaves out are looked for in `data`, by name and checksum.
    """
    files = OwnFiles(folder / own_home(manifest))
    for name, checksum in own_facts(manifest["config"], "files").items():
        if only is not None and name not in only:
            continue
        candidates = [files.folder / name]
        if data:
            candidates += [data / name, *data.rglob(glob.escape(Path(name).name))]
        there = [file for file in candidates if file.is_file()]
        source = next((file for file in there if file_digest(file) == checksum), None)
        if source is None and there:
            raise InputError(f"{there[0]} is not as the study had it.")
        if source is None:
            advice = (
                f"It is not in {data} either."
                if data
                else "Name its folder with --data, or data= in Python."
            )
            raise InputError(f"The fits need {name}, which {folder} does not hold. {advice}")
        (files.home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, files.home / name)
    return files


def spec_of(config: Config, row: dict[str, Any]) -> dict[str, Any]:
    methods = {method["name"]: method for method in methods_of(config)}
    cells = {cell.name: cell for cell in cells_of(config)}
    if row["method"] not in methods or row["condition"] not in cells:
        raise InputError(f"{FITS} has fits that the manifest's config does not.")
    return fit_spec(config, cells[row["condition"]], methods[row["method"]])


def _was_iterative(manifest: Manifest, method: str) -> bool:
    priors = {m["name"]: m.get("prior") for m in manifest["config"]["simulation"]["methods"]}
    return priors.get(method) in ("cv_elastic_net", "cv_group_lasso")


def compare_fit(
    old: dict[str, Any], new: dict[str, Any], code: str, manifest: Manifest, tests: int
) -> Finding:
    fingerprints = old["fingerprint"], new.get("fingerprint", math.nan)
    if not np.isclose(*fingerprints, rtol=DATA_TOLERANCE, atol=0, equal_nan=True):
        return Finding(False, "different data: the regenerated data set is not the one fitted")
    if "failed" in (old["status"], new["status"]):
        if old["status"] == new["status"]:
            return Finding(True, "failed again, as recorded", exact=True)
        return Finding(
            False, f"same data, different fit: {old['status']} then, {new['status']} now"
        )
    recorded = (manifest["outputs"] | manifest.get("omitted", {})).values()
    same_code = any(facts.get("code") == code for facts in recorded)
    values = f"PMSE {old['pmse']:.10g} then, {new['pmse']:.10g} now"
    strict = same_code and old["environment"] == new["environment"]
    other = f"other {'environment' if same_code else 'code'}"
    test = "exact test: same environment" if strict else other
    if f"{old['pmse']:.10g}" == f"{new['pmse']:.10g}":
        return Finding(True, f"identical ({test})", exact=True)
    if strict:
        return Finding(False, f"same data, different fit: {values} ({test})")
    errors = max(4.0, -NormalDist().inv_cdf(_FALSE_ALARM / (2 * tests)))
    inexact = manifest["format_version"] == 1 and _was_iterative(manifest, old["method"])
    allowed = errors * math.hypot(old["pmse_mcse"], new["pmse_mcse"])
    allowed += (_OLD_SOLVER_TOLERANCE if inexact else _SOLVER_TOLERANCE) * old["pmse"]
    test = f"Monte Carlo test, ±{allowed:.2g}: {other}"
    if inexact:
        test += "; its solver stopped early"
    if abs(old["pmse"] - new["pmse"]) <= allowed:
        return Finding(True, f"within Monte Carlo error ({test})")
    return Finding(False, f"same data, different fit: {values} ({test})")

"""`priorbench diff`: what changed between two runs. It runs none of their code."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.core.errors import InputError, listing
from priorbench.files.csv_text import read_csv
from priorbench.study.audit import shifts
from priorbench.study.audit.checks import FITS, check_files, config_of, stored_fits
from priorbench.study.config.file import validated
from priorbench.study.config.own_files import own_facts
from priorbench.study.run.manifest import Manifest, all_records, read_manifest, stored_name
from priorbench.study.simulation.design.choices import measures_of

_LONGEST_VALUE = 70


@dataclass
class Run:
    folder: Path

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder)

    @cached_property
    def fits(self) -> pd.DataFrame:
        return stored_fits(self.folder, self.manifest)

    @property
    def measures(self) -> list[str]:
        return [name for name in measures_of(config_of(self.manifest)) if name in self.fits]

    @property
    def fault(self) -> str:
        first = check_files(self.folder, self.manifest)[0]
        return "" if first.passed else f"{self.folder} does not match its manifest ({first.text})."

    def has(self, file: str) -> bool:
        return file in self.manifest["outputs"]


def describe_changes(first: Path, second: Path, most: int) -> Iterator[str]:
    """With at most `most` lines for each part."""
    runs = Run(first), Run(second)
    for run in runs:
        if fault := run.fault:
            raise InputError(fault)
    yield f"From {first} to {second}"
    parts = {
        "Config": config_changes(*runs),
        "Code": _changes(_code(runs[0]), _code(runs[1])),
        "Environment": _changes(_environment(runs[0]), _environment(runs[1])),
    }
    if all(run.has("tables/claims.csv") for run in runs):
        parts["Verdicts"] = _changes(verdicts(runs[0]), verdicts(runs[1]))
    for title, lines in parts.items():
        yield f"\n{title}:" if lines else f"\n{title}: the same."
        yield from at_most(lines, most)
    if all(run.has(FITS) for run in runs):
        yield "\nMeasures:"
        yield from (f"  {line}" for line in shifts.describe(measure_shifts(*runs), most))
    tables = [
        {
            Path(n).stem: f["sha256"]
            for n, f in run.manifest["outputs"].items()
            if Path(n).match("tables/*.csv")
        }
        for run in runs
    ]
    unlike = [name for name in tables[0] | tables[1] if tables[0].get(name) != tables[1].get(name)]
    yield f"\nTables that differ: {listing(unlike, most) if unlike else 'none'}."


def at_most(lines: list[str], most: int) -> list[str]:
    rest = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    return [f"  {line}" for line in [*lines[:most], *rest]]


def measure_shifts(first: Run, second: Run) -> pd.DataFrame:
    measures = list(dict.fromkeys([*first.measures, *second.measures]))
    return shifts.shifts(first.fits, second.fits, measures)


def config_changes(first: Run, second: Run) -> list[str]:
    """With defaults filled in, so that an earlier format's config compares with today's."""
    return _changes(validated(first.manifest["config"]), validated(second.manifest["config"]))


def verdicts(run: Run) -> dict[str, str]:
    claims = read_csv(run.folder / stored_name(run.manifest, "tables/claims.csv"))
    return dict(zip(claims["claim"], claims["verdict"], strict=True))


def _changes(old: Any, new: Any, key: str = "") -> list[str]:
    """A line for each dotted key whose value differs."""
    if old == new:
        return []
    if _is_named(old) and _is_named(new):
        old, new = ({entry["name"]: entry for entry in entries} for entries in (old, new))
        if old == new:
            return [f"{key}: in another order"]
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return [
            line
            for name in {**old, **new}
            for line in _changes(old.get(name), new.get(name), f"{key}.{name}" if key else name)
        ]
    return [f"{_brief(key)}: {_brief(old)} → {_brief(new)}"]


def _is_named(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(x, dict) and "name" in x for x in value)


def _brief(value: Any) -> str:
    if value is None:
        return "(none)"
    is_plain = isinstance(value, str) and value.isprintable()
    text = str(value) if is_plain else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def _code(run: Run) -> dict[str, Any]:
    manifest, digests = run.manifest, defaultdict(set)
    for name, facts in all_records(manifest).items():
        if name.startswith("fits/"):
            method = Path(name).parent.name.rpartition("-")[0]
            digests[f"method {method}"].add(facts["code"][:8])
        elif "code" in facts and facts.get("rule") != "own":
            digests[f"rule {facts['rule']}"].add(facts["code"][:8])
    source, files = manifest.get("source") or {}, own_facts(manifest["config"], "files")
    return {
        "commit": (source.get("commit") or "")[:12] or None,
        "uncommitted changes": source.get("dirty"),
        "format": manifest["format_version"],
        **{f"your file {name}": checksum[:8] for name, checksum in files.items()},
        **_joined(digests),
    }


def _environment(run: Run) -> dict[str, str]:
    """A run whose results come from several environments has several values."""
    values = defaultdict(set)
    for environment in run.manifest.get("environments", {}).values():
        for key, value in (environment | environment.get("packages", {})).items():
            if key != "id" and not isinstance(value, dict):
                values[key].add(_brief(value))
        if settings := environment.get("numba"):
            values["numba settings"].add(_brief(settings))
    for package, facts in run.manifest.get("used", {}).get("packages", {}).items():
        values[package].add(_brief(facts["version"]))
    return _joined(values)


def _joined(values: Mapping[str, set[str]]) -> dict[str, str]:
    return {key: ", ".join(sorted(values[key])) for key in sorted(values)}

"""Redo the stages beside the simulation, and compare their tables. None runs a user's code."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.files.csv_text import read_csv
from priorbench.study.audit.checks import Finding, config_of, stored_tables
from priorbench.study.audit.table_match import allowed_gap, as_stored, match
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import Manifest
from priorbench.study.stages.aircraft.compute import analyse
from priorbench.study.stages.consistency.compute import check_consistency
from priorbench.study.stages.criteria.compute import check_criteria
from priorbench.study.stages.examples.compute import work_examples
from priorbench.study.stages.zou_hastie.compute import check_rivals

Tables = Mapping[str, pd.DataFrame]
_ROUNDING = 1e-6  # other processors and libraries change the last digits of a quadrature
_AIRCRAFT_RUNS = 10
# Earlier formats drew other resamples, and had another estimate of the effective sample size.
_ESTIMATED_OTHERWISE = {"zou_hastie": {"our_se", "gap"}, "aircraft_posterior": {"ess"}}


def _data(*names: str) -> list[pd.DataFrame]:
    return [read_csv(STUDY_DATA / f"{name}.csv") for name in names]


_STAGES: dict[str, Callable[[dict[str, Any]], Tables]] = {
    "zou_hastie": lambda given: {"zou_hastie": check_rivals(**given)},
    "consistency": lambda given: check_consistency(given, given["seed"]),
    "criteria": lambda given: check_criteria(**given),
    "examples": lambda given: work_examples(*_data("hald", "uscrime_log"), **given),
    "aircraft": lambda given: analyse(*_data("aircraft_damage", "aircraft_textbook"), **given),
}


def stages_to_redo(manifest: Manifest) -> list[str]:
    return [name for name in _STAGES if name in manifest["config"]]


def redo_stages(folder: Path, manifest: Manifest) -> Iterator[Finding]:
    config, stored = config_of(manifest), stored_tables(folder, manifest)
    is_old = not format_of(manifest).has_todays_bootstrap
    for stage in stages_to_redo(manifest):
        settings = config[stage] | {"seed": config["seed"]}
        runs = [_run(stage, settings)]
        findings = list(_compare(stored, runs, is_old))
        if stage == "aircraft" and not all(finding.passed for finding in findings):
            # Rounding makes chains part. Its data are fixed, so other seeds show by how much.
            seeds = range(config["seed"] + 1, config["seed"] + _AIRCRAFT_RUNS)
            runs += [_run(stage, settings | {"seed": seed}) for seed in seeds]
            findings = list(_compare(stored, runs, is_old))
        yield from findings


def _run(stage: str, settings: dict[str, Any]) -> Tables:
    return {name: as_stored(table) for name, table in _STAGES[stage](settings).items()}


def _compare(stored: Tables, runs: list[Tables], is_old: bool) -> Iterator[Finding]:
    comparisons = sum(table.size for table in runs[0].values())
    for name, made in runs[0].items():
        if name not in stored:
            continue
        file, theirs = f"tables/{name}.csv", stored[name]
        allowance = partial(_allowance, [run[name] for run in runs], comparisons)
        skipped = ({*theirs} ^ {*made}) | _ESTIMATED_OTHERWISE.get(name, set()) if is_old else set()
        found = match(theirs, made, allowance, skipped)
        if found.faults:
            yield Finding(False, f"{file}: {'; '.join(found.faults[:3])}")
            continue
        how = "within Monte Carlo error" if len(runs) > 1 else "the same, to six digits"
        left = [f"{column} in {name}" for column in theirs if column in skipped]
        left += [f"the wording of {name}"] if found.reworded else []
        yield Finding(True, f"{file}: {how}", (file,), tuple(left))


def _allowance(runs: list[pd.DataFrame], comparisons: int, made: pd.DataFrame, column: str) -> Any:
    size = made[column].abs().replace(np.inf, 0)
    allowed = _ROUNDING * (size + _ROUNDING)
    if len(runs) == 1:
        return allowed
    # A quantile of counts can move by one, however seldom.
    step = column in ("lower", "upper") and made[column].dtype.kind == "i"
    spread = allowed_gap(np.array([run[column] for run in runs], float), comparisons)
    return allowed + spread + step

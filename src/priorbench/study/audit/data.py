"""One replicate's data, made again from a finished study's seeds."""

import math
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.data.simulated.replicate import Replicate
from priorbench.study.audit import checks as audit
from priorbench.study.audit.trust import needs_trust
from priorbench.study.run.manifest import MANIFEST, read_manifest
from priorbench.study.simulation.fitting.measuring import DATA_TOLERANCE
from priorbench.study.simulation.fitting.replicate import scenario_of
from priorbench.user_code.process import end_processes


def data_of(
    folder: Path, condition: str, replicate: int, trust: bool, data_folder: Path | None
) -> Replicate:
    manifest = read_manifest(folder)
    stored = audit.fit_named(audit.stored_fits(folder, manifest), replicate, condition=condition)
    spec = audit.spec_of(audit.config_of(manifest), stored)
    design = spec["design"]
    if needs_trust([], [design]) and not trust:
        raise InputError(
            f"These data come from the study's own code, {design['generator']}. "
            f"Read it in {MANIFEST}, then pass trust=True."
        )
    # A generator may open any of the study's files. Other data need one table at most.
    table = design.get("data") or design.get("predictors", {})
    needed = None if "generator" in design else [table.get("path", "")]
    files = audit.own_copy(folder, manifest, data_folder, needed)
    try:
        data = scenario_of(spec, files.home).make(int(replicate))
    finally:
        end_processes()
        files.discard()
    if not math.isclose(data.fingerprint, stored["fingerprint"], rel_tol=DATA_TOLERANCE):
        raise InputError(
            f"Replicate {replicate} of {condition}, made again, is not the one that was fitted."
        )
    return data

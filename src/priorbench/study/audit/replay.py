"""Regenerate one replicate's data and fit, for inspection."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.estimands import applied, truth_of
from priorbench.core.errors import InputError, listing
from priorbench.core.estimates import Term
from priorbench.files.csv_text import write_csv
from priorbench.files.writing import Target, checksums, write_json
from priorbench.numerics.summary import summarise_draws
from priorbench.report.text_table import text_table
from priorbench.study.audit import checks as audit
from priorbench.study.audit.recompute import Refit
from priorbench.study.audit.trust import check_trust, needs_trust
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.develop.selection import select
from priorbench.study.methods import method_of, public_key, takes_table
from priorbench.study.run.manifest import Manifest, own_home, read_manifest
from priorbench.study.simulation.fitting.plan import measuring
from priorbench.study.simulation.fitting.replicate import fit_replicate, seed_of, task_of
from priorbench.user_code.tracebacks import traceback_behind
from priorbench.user_code.usage import content_digest
from priorbench.user_code.workspace import original, origins_of

_INDEX = "replay.json"
_FILES = ("train.csv", "test.csv", "draws.csv", "summary.csv")
_COMPARED = ("status", "fingerprint", "environment", "pmse")


def replay(
    folder: Path,
    condition: str,
    replicate: int,
    method: str,
    out: Path | None,
    trust: bool,
    data_folder: Path | None = None,
    config: str | None = None,
) -> audit.Finding:
    """With the user's files as the study kept them, or else as `config` names them today."""
    target = out and Target(out, _INDEX, lambda index: index["replayed"], _FILES)
    manifest = read_manifest(folder)
    rows = audit.stored_fits(folder, manifest)
    stored = audit.fit_named(rows, replicate, condition=condition, method=method)
    if config:
        spec, own = _of_today(config, stored)
        notes = [f"Code: today's, as {config} names it."]
    else:
        spec = audit.spec_of(audit.config_of(manifest), stored)
        check_trust(needs_trust([spec["method"]], [spec["design"]]), trust)
        own = audit.own_copy(folder, manifest, data_folder)
        notes = _on_kept_files(folder / own_home(manifest), manifest)
    outcome = fit_replicate(spec, replicate, own.home)
    redone, data, fit, error = outcome
    if data is None:
        raise InputError(
            "\n".join([f"There are no data to replay: {redone['error']}", *notes])
        ) from error
    whole = {"train": data.table, "test": data.test}
    files = {name: table.copy() for name, table in whole.items() if table is not None}
    names = list(data.slope_places)
    if data.has_matrix and not takes_table(spec["method"]):
        # As the method got them, which for real data is encoded.
        parts = {"train": (data.y, data.x), "test": (data.y_test, data.x_test)}
        files = {
            n: pd.DataFrame(np.column_stack(p), columns=["y", *names]) for n, p in parts.items()
        }
    lines = [f"Condition {condition}, replicate {replicate}, method {method}", ""]
    if public_key(spec["method"]):
        function: Any = method_of(spec["method"])
        arguments = function.arguments(task_of(data, spec), seed_of(spec, replicate))
        lines += [f"The call is {function.call_with(arguments)}", ""]
    if fit and fit.predictions is not None:
        files["test"].insert(1, "prediction", fit.predictions, allow_duplicates=True)
    if fit is None:
        if shown := traceback_behind(error):
            lines.append(shown)
        lines.append(f"The fit fails: {redone['error']}")
    elif fit.estimates:
        table = pd.DataFrame(redone["terms"], columns=["name", *Term._fields]).set_index("name")
        contrasts = spec.get("contrasts", {})
        table.insert(0, "truth", [truth_of(name, data.truth, contrasts) for name in table.index])
        files["summary"] = table.rename_axis("parameter").reset_index()
        lines += [text_table(table.rename_axis("parameter")), ""]
    elif fit.predictions is None:
        table = pd.DataFrame({"estimate": fit.coefficients})
        parameters = ["Intercept", *names]
        if fit.posterior is not None:
            draws = fit.posterior.stacked
            parameters += fit.posterior.auxiliary
            table = summarise_draws(draws, 0.95)
            files["draws"] = pd.DataFrame(draws.reshape(len(draws), -1).T, columns=parameters)
            files["draws"].insert(0, "chain", np.repeat(np.arange(draws.shape[1]), draws.shape[2]))
        if data.beta is not None:
            truth = [data.intercept, *data.beta, spec["design"].get("dispersion", data.sigma)]
            table.insert(0, "truth", np.array(truth[: len(table)], float))
        table.index = pd.Index(parameters, name="parameter")
        files["summary"] = table.reset_index()
        lines += [text_table(table, {"mcse": ".2g", "ess": ".0f", "rhat": ".3f"}), ""]
    if "pmse" in redone:
        error_of_pmse = "" if np.isnan(redone["pmse_mcse"]) else f" ± {redone['pmse_mcse']:.2g}"
        lines.append(f"PMSE {redone['pmse']:.10g}{error_of_pmse}, {redone['status']}")
    # A measure of the user's own would need their trust.
    wanted = measuring(audit.config_of(manifest))
    wanted["measures"] = dict.fromkeys(filter(applied, wanted["measures"]))
    refit = Refit(spec, outcome, own.home, audit.config_of(manifest), wanted)
    finding = refit.compare({n: stored[n] for n in (*_COMPARED, *wanted["measures"])}, manifest, 1)
    lines += [f"Against the study: {finding.text}", *notes]
    if target:
        with target.replaced() as new:
            for name, frame in files.items():
                write_csv(frame, new / f"{name}.csv", digits=17)
            write_json({"format_version": 1, "replayed": checksums(new)}, new / _INDEX)
        lines.append(f"Wrote {', '.join(f'{name}.csv' for name in files)} to {out}")
    return audit.Finding(finding.passed, "\n".join(lines))


def _of_today(config: str, stored: dict[str, Any]) -> tuple[dict[str, Any], OwnFiles]:
    selection = select(config, [stored["method"]], [stored["condition"]])
    return audit.spec_of(selection.config, stored), selection.files


def _on_kept_files(home: Path, manifest: Manifest) -> list[str]:
    """Say that the study's copies ran, and which of their originals are no longer the same."""
    names, origins = own_facts(manifest["config"], "files"), origins_of(home)
    if not names:
        return []
    notes = [f"Code: the study's own copy, in {home}."]
    changed = [
        original(name, origins)
        for name in names
        if content_digest(original(name, origins)) not in (None, content_digest(home / name))
    ]
    if changed:
        notes.append(
            f"Changed since the run, and NOT used here: {listing(map(str, changed), 4)}. "
            "To run today's version, add --config and the study's config file."
        )
    return notes

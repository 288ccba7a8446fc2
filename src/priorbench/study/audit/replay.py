"""Regenerate one replicate's data and fit, for inspection."""

from pathlib import Path

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError, unknown
from priorbench.files.csv_text import write_csv
from priorbench.files.writing import Target, checksums, write_json
from priorbench.numerics.summary import summarise_draws
from priorbench.report.text_table import text_table
from priorbench.study.audit import checks as audit
from priorbench.study.audit.trust import check_trust, needs_trust
from priorbench.study.run.manifest import read_manifest
from priorbench.study.simulation.fitting.plan import fit_digest
from priorbench.study.simulation.fitting.replicate import fit_replicate

_INDEX = "replay.json"
_FILES = ("train.csv", "test.csv", "draws.csv", "summary.csv")


def replay(
    folder: Path,
    condition: str,
    replicate: int,
    method: str,
    out: Path | None,
    trust: bool,
    data_folder: Path | None = None,
) -> audit.Finding:
    target = out and Target(out, _INDEX, lambda index: index["replayed"], _FILES)
    manifest = read_manifest(folder)
    rows = audit.stored_fits(folder, manifest)
    for key, wanted in (("condition", condition), ("method", method)):
        known = dict.fromkeys(row[key] for row in rows)
        if wanted not in known:
            raise unknown(key, wanted, known)
        rows = [row for row in rows if row[key] == wanted]
    stored = next((row for row in rows if row["replicate"] == replicate), None)
    if stored is None:
        raise InputError(f"The replicates run from 1 to {len(rows)}; there is no {replicate}.")
    spec = audit.spec_of(audit.config_of(manifest), stored)
    check_trust(needs_trust([spec["method"]], [spec["design"]]), trust)
    own = audit.own_copy(folder, manifest, data_folder)
    redone, data, fit, _ = fit_replicate(spec, replicate, own.home)
    if data is None:
        raise InputError(f"There are no data to replay: {redone['error']}")
    names = [f"x{j + 1}" for j in range(data.x.shape[1])]
    files = {
        name: pd.DataFrame(np.column_stack(part), columns=["y", *names])
        for name, part in (("train", (data.y, data.x)), ("test", (data.y_test, data.x_test)))
    }
    lines = [f"Condition {condition}, replicate {replicate}, method {method}", ""]
    if fit is None:
        lines.append(f"The fit fails: {redone['error']}")
    elif fit.predictions is not None:
        files["test"].insert(1, "prediction", fit.predictions)
    else:
        table = pd.DataFrame({"estimate": fit.coefficients})
        parameters = ["Intercept", *names]
        if fit.posterior is not None:
            draws = fit.posterior.values
            parameters += filter(None, [fit.posterior.dispersion])
            table = summarise_draws(draws, 0.95)
            files["draws"] = pd.DataFrame(draws.reshape(len(draws), -1).T, columns=parameters)
            files["draws"].insert(0, "chain", np.repeat(np.arange(draws.shape[1]), draws.shape[2]))
        if data.beta is not None:
            truth = [data.intercept, *data.beta, spec["design"].get("dispersion", data.sigma)]
            table.insert(0, "truth", np.array(truth[: len(table)], float))
        table.index = pd.Index(parameters, name="parameter")
        files["summary"] = table.reset_index()
        lines += [text_table(table, {"mcse": ".2g", "ess": ".0f", "rhat": ".3f"}), ""]
    if fit is not None:
        lines.append(f"PMSE {redone['pmse']:.10g} ± {redone['pmse_mcse']:.2g}, {redone['status']}")
    finding = audit.compare_fit(stored, redone, fit_digest(spec), manifest, 1)
    lines.append(f"Against the study: {finding.text}")
    if target:
        with target.replaced() as new:
            for name, frame in files.items():
                write_csv(frame, new / f"{name}.csv", digits=17)
            write_json({"format_version": 1, "replayed": checksums(new)}, new / _INDEX)
        lines.append(f"Wrote {', '.join(f'{name}.csv' for name in files)} to {out}")
    return audit.Finding(finding.passed, "\n".join(lines))

"""Whether two runs of one study agree, such as a fresh one and the published copy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from priorbench.assess.summaries import ROUNDING
from priorbench.assess.verdicts import INCONCLUSIVE, UNTESTABLE
from priorbench.study.audit.changes import Run, at_most, config_changes, measure_shifts, verdicts
from priorbench.study.audit.checks import FITS, Finding
from priorbench.study.audit.shifts import as_lines, joined_fits
from priorbench.study.config.own_files import own_facts
from priorbench.user_code.workspace import CODE

_MOST_LINES = 20


def compare_runs(folder: Path, other: Path) -> Iterator[Finding]:
    runs = Run(folder), Run(other)
    for run in runs:
        if fault := run.fault:
            yield Finding(False, fault)
            return
    # To say that a value is real changes no data, and the data sets are compared below.
    changes = [line for line in config_changes(*runs) if ".missing: " not in line]
    files = [own_facts(run.manifest["config"], "files") for run in runs]
    edited = [name for name in files[0] | files[1] if files[0].get(name) != files[1].get(name)]
    # The user's code is judged as ours is: by whether its results agree.
    code = [name for name in edited if name.lower().endswith(CODE)]
    changes += [f"your file {name}" for name in edited if name not in code]
    if changes:
        lines = [f"{other} was run with a different config:", *at_most(changes, _MOST_LINES)]
        yield Finding(False, "\n".join(lines))
        return
    if code:
        yield Finding(True, f"Your code differs between the runs: {', '.join(code)}.")
    ours, theirs = (run.manifest["outputs"] for run in runs)
    shared = ours.keys() & theirs.keys()
    different = {name for name in shared if ours[name]["sha256"] != theirs[name]["sha256"]}
    yield Finding(True, f"{len(shared) - len(different)} of {len(shared)} files are identical.")
    # Other processors round differently, and their chains then part.
    if FITS in different:
        same = joined_fits(runs[0].fits, runs[1].fits)["same_data"]
        yield Finding(bool(same.all()), f"{same.sum():,} of {len(same):,} fits saw the same data.")
        yield _same_means(*runs)
    if "tables/claims.csv" in different:
        yield _same_verdicts(*runs)


def _same_means(ours: Run, theirs: Run) -> Finding:
    both = measure_shifts(ours, theirs)
    both = both[both["measure"].isin({*ours.measures} & {*theirs.measures})]
    allowed = np.hypot(both["se_1"], both["se_2"]).fillna(0) + ROUNDING * both["mean_1"].abs()
    apart = both[~(both["change"].abs() <= allowed)]
    text = f"{len(both) - len(apart)} of {len(both)} means agree within one combined SE."
    if len(apart):
        text += " These do not, with this run first:"
        text += "".join(f"\n  {line}" for line in as_lines(apart, _MOST_LINES))
    return Finding(apart.empty, text)


def _same_verdicts(ours: Run, theirs: Run) -> Finding:
    """An interval that ends near a margin may cross it by chance, but a verdict may not reverse."""
    here, there = verdicts(ours), verdicts(theirs)
    shared = [claim for claim in here if claim in there]
    changed = [claim for claim in shared if here[claim] != there[claim]]
    text = f"{len(shared) - len(changed)} of {len(shared)} verdicts are the same."
    text += "".join(f"\n  {claim}: {here[claim]} here, {there[claim]} there" for claim in changed)
    slight = all({here[claim], there[claim]} & {INCONCLUSIVE, UNTESTABLE} for claim in changed)
    return Finding(slight, text)

"""`priorbench verify`: the checks in their order, and an account of what they covered."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.study.audit.checks import FITS, Finding, check_files, config_of, stored_tables
from priorbench.study.audit.completeness import missing_files, missing_fits
from priorbench.study.audit.rebuild import Rebuilder
from priorbench.study.run.manifest import FORMAT, Manifest

_MOST_NAMED = 10


def check_study(folder: Path, manifest: Manifest) -> Iterator[Finding]:
    """The checks that fit nothing. Each needs those before it to have passed."""
    files = check_files(folder, manifest)
    yield from files
    if not files[-1].passed:
        return
    config = config_of(manifest)
    faults = list(missing_files(folder, manifest, config))
    try:
        tables = stored_tables(folder, manifest)
        if not faults and "simulation" in config:
            faults = [
                f"{FITS}: {fault}"
                for fault in islice(
                    missing_fits(tables, config, manifest["format_version"]), _MOST_NAMED
                )
            ]
        yield from (Finding(False, fault) for fault in faults)
        if not faults:
            yield from Rebuilder(folder, manifest, config, tables).findings()
    except (
        InputError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        NotImplementedError,
    ) as error:
        # The tables are a stranger's, and may hold anything.
        yield Finding(False, f"The tables are not as a study writes them: {error!r:.300}")


def last_line(
    manifest: Manifest, findings: Sequence[Finding], further: Sequence[str], refitted: bool
) -> str:
    """`further` names the checks beyond those of `check_study`."""
    if failed := sum(not finding.passed for finding in findings):
        return (
            f"NOT verified. Checks that failed: {failed} of {len(findings)}, named above. "
            "Nothing that rests on those is checked."
        )
    checked = {file for finding in findings for file in finding.checked}
    listed = [
        name
        for name, facts in manifest["outputs"].items()
        if name.startswith("tables/") and facts.get("rule") != "own"
    ]
    csv, tex = ([name for name in listed if name.endswith(end)] for end in (".csv", ".tex"))
    done = [f"the checksums of {len(manifest['outputs']):,} files"]
    if FITS in listed:
        done.append("that no fit is missing")
    made = f"{len(checked.intersection(csv))} of {len(csv)} CSV tables"
    made += f" and {len(checked.intersection(tex))} of {len(tex)} LaTeX tables, made again"
    if "tables/claims.csv" in checked:
        made += ", with the verdicts"
    done += [made, *further]

    left = []
    if FITS in listed and FITS not in checked:
        left.append("the other fits" if refitted else "the fits themselves (--recompute N)")
    if names := [Path(name).stem for name in csv if name not in {*checked, FITS}]:
        left.append(f"the tables {', '.join(names)}")
    left += dict.fromkeys(part for finding in findings for part in finding.unchecked)
    if manifest["format_version"] < FORMAT:
        left.append(f"the last digits of format {manifest['format_version']}'s bootstrap errors")
    if unlike := [Path(name).name for name in tex if name not in checked]:
        which = "the LaTeX tables" if len(unlike) == len(tex) else ", ".join(unlike)
        left.append(f"{which}, which other code set")
    left.append("what report.html and the figures show")
    return f"Verified. Checked: {'; '.join(done)}. Not checked: {'; '.join(left)}."

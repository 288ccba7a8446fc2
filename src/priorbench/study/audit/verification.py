"""`priorbench verify`: the checks in their order, and an account of what they covered."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.study.audit.checks import FITS, Finding, check_files, config_of, stored_tables
from priorbench.study.audit.completeness import missing_files, missing_fits
from priorbench.study.audit.copy_files import check_copy, check_own_files
from priorbench.study.audit.inheritance import check_inheritance
from priorbench.study.audit.presentation import REPORT, Presentation
from priorbench.study.audit.rebuild import Rebuilder
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import Manifest

_MOST_NAMED = 10


def check_study(folder: Path, manifest: Manifest, with_pages: bool = True) -> Iterator[Finding]:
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
            absent = missing_fits(tables, config, format_of(manifest))
            faults = [f"{FITS}: {fault}" for fault in islice(absent, _MOST_NAMED)]
        yield from (Finding(False, fault) for fault in faults)
        if faults:
            return
        tables = format_of(manifest).up_to_date(tables, config)
        found = [*check_own_files(folder, manifest)]
        found += check_copy(folder, manifest) if manifest.get("published") else []
        if "inherited" in config.get("simulation", {}):
            found += check_inheritance(folder, manifest, config, tables["fits"])
        found += Rebuilder(folder, manifest, config, tables).findings()
        yield from found
        if with_pages and all(finding.passed for finding in found):
            yield from Presentation(folder, manifest, config, tables).findings()
    except (
        InputError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        NotImplementedError,
    ) as error:
        # The tables are a stranger's, and may hold anything.
        yield Finding(False, f"The files are not as a study writes them: {error!r:.300}")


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
    figures = [name for name in manifest["outputs"] if name.startswith("figures/")]
    done += [
        made,
        f"{len(checked.intersection(figures))} of {len(figures)} files of figures, drawn again",
    ]
    done += [REPORT] if REPORT in checked else []
    # Whatever else a reader is given is named on one side or the other, so that none slips past.
    others = [name for name in _for_readers(manifest) if name not in {*csv, *tex, *figures, REPORT}]
    if agreeing := _by_folder(name for name in others if name in checked):
        done.append(f"{agreeing}, against the rest")
    done += further

    left = []
    if FITS in listed and FITS not in checked:
        left.append("the other fits" if refitted else "the fits themselves (--recompute N)")
    if names := [Path(name).stem for name in csv if name not in {*checked, FITS}]:
        left.append(f"the tables {', '.join(names)}")
    left += dict.fromkeys(part for finding in findings for part in finding.unchecked)
    if not format_of(manifest).has_todays_bootstrap:
        left.append(f"the last digits of format {manifest['format_version']}'s bootstrap errors")
    if not checked.issuperset(figures):
        left.append("the figures that other code, or another environment, drew")
    if rest := _by_folder(name for name in [*tex, *others] if name not in checked):
        left.append(rest)
    return f"Verified. Checked: {'; '.join(done)}. Not checked: {'; '.join(left)}."


def _for_readers(manifest: Manifest) -> list[str]:
    """All the files of a copy. A study's own folder also has those that its rules pass on."""
    inner = ("fits/", "packs/", "growth/", "calibration/", "inputs.json")
    return [
        name
        for name in manifest["outputs"]
        if manifest.get("published") or not name.startswith(inner)
    ]


def _by_folder(names: Iterable[str]) -> str:
    shown = (name if name.startswith("tables/") else re.sub("/.*", "/", name) for name in names)
    return ", ".join(dict.fromkeys(shown))

"""Commands that run and audit a study."""

import re
import secrets
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

Folder = Annotated[Path, Argument(help="A study's folder.")]
Trust = Annotated[bool, Option("--trust", help="Allow the study's own code to run.")]
Data = Annotated[
    Path | None,
    Option(exists=True, file_okay=False, help="A folder with the data that a copy leaves out."),
]


def run(
    context: Context,
    study: Annotated[
        str,
        Argument(
            help="A config file, a finished study's folder, or one of quick, smoke, paper, noise, "
            "noise-quick, real, real-quick and calibration."
        ),
    ] = "quick",
    out: Annotated[Path | None, Option(help="The study's folder; results/NAME by default.")] = None,
    cores: Annotated[
        str | None, Option("--cores", "-c", help="Cores to use; all by default.")
    ] = None,
    profile: Annotated[str | None, Option(help="slurm, or any Snakemake profile.")] = None,
    max_jobs: Annotated[int, Option(min=1, help="The most cluster jobs the fits may take.")] = 100,
    show_log: Annotated[bool, Option("--show-log", help="Print Snakemake's own output.")] = False,
) -> None:
    """Run a study and write its report. Other options, such as --dry-run, go to Snakemake."""
    from priorbench.study.config.locations import BUILT_IN_STUDIES
    from priorbench.study.run.launch import launch

    extra = context.args
    if study.startswith("-"):
        # An option for Snakemake came first, and was taken for the study.
        extra = [study, *extra]
        named = [
            word for word in extra if word in BUILT_IN_STUDIES or word.endswith((".yaml", ".yml"))
        ]
        study = extra.pop(extra.index(named[0])) if named else "quick"
    raise Exit(launch(study, out, cores, profile, max_jobs, show_log, extra))


def init(path: Annotated[Path, Argument(help="The file to write.")] = Path("study.yaml")) -> None:
    """Write a small working study to start from: a config, and a file of Python beside it."""
    from priorbench.files.writing import create_files
    from priorbench.study.config.locations import ROOT

    parts = path.parent / (re.sub(r"[^\w-]", "_", path.stem) + "_parts.py")
    config, code = (
        (ROOT / "workflow/studies" / name).read_text("utf-8")
        for name in ("template.yaml", "template_parts.py")
    )
    create_files({path: config.replace("PARTS", parts.name), parts: code})
    print(f"Wrote {path} and {parts}. Edit them, then: priorbench run {shlex.quote(str(path))}")


def verify(
    folder: Folder,
    recompute: Annotated[int, Option(min=0, help="Also redo this many fits, at random.")] = 0,
    seed: Annotated[int | None, Option(help="Repeat an earlier choice of fits.")] = None,
    against: Annotated[Path | None, Option(help="Also compare with this other run of it.")] = None,
    trust: Trust = False,
    data: Data = None,
) -> None:
    """Check a study's files against its manifest. Exits 1 if anything differs."""
    from priorbench.study.audit import checks as audit
    from priorbench.study.run.manifest import read_manifest

    manifest = read_manifest(folder)
    findings = audit.check_files(folder, manifest)
    print(*(finding.text for finding in findings), sep="\n", flush=True)
    if against:
        from priorbench.study.audit.agreement import compare_runs

        compared = list(compare_runs(folder, against))
        print(f"Against {against}:", *(finding.text for finding in compared), sep="\n", flush=True)
        findings += compared
    if recompute:
        seed = secrets.randbelow(10**6) if seed is None else seed
        print(f"Redoing fits chosen with --seed {seed}:")
        for finding in audit.recompute(folder, manifest, recompute, seed, trust, data):
            findings.append(finding)
            print(finding.text, flush=True)
    passed = all(finding.passed for finding in findings)
    print("Verified." if passed else "NOT verified.")
    raise Exit(0 if passed else 1)


def replay(
    folder: Folder,
    condition: Annotated[str, Option()],
    replicate: Annotated[int, Option(help="Counted from 1.")],
    method: Annotated[str, Option()],
    out: Annotated[Path | None, Option(help="A folder for the data and the draws, as CSV.")] = None,
    trust: Trust = False,
    data: Data = None,
) -> None:
    """Regenerate one replicate's data and fit. Exits 1 if it differs from the study's."""
    from priorbench.study.audit import replay

    finding = replay.replay(folder, condition, replicate, method, out, trust, data)
    print(finding.text)
    raise Exit(0 if finding.passed else 1)


def publish(
    folder: Folder,
    target: Annotated[Path, Argument(help="The copy to make.")],
    with_data: Annotated[bool, Option("--with-data", help="Copy your data files too.")] = False,
) -> None:
    """Copy a study's report, figures, tables and code to a folder that can be verified."""
    from priorbench.study.audit import publish

    lines = publish.publish(folder, target, with_data)
    print(f"Published {folder} as {target}", *lines, sep="\n")

"""Commands that run and audit a study."""

import re
import secrets
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from priorbench.core.errors import InputError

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
            "noise-quick, real, real-quick and calibration. With -, a config is read from standard "
            "input, as JSON."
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
    from priorbench.study.run.launch import STANDARD_INPUT, launch

    extra = context.args
    if study.startswith("-") and study != STANDARD_INPUT:
        # An option for Snakemake came first, and was taken for the study.
        extra = [study, *extra]
        named = [
            word for word in extra if word in BUILT_IN_STUDIES or word.endswith((".yaml", ".yml"))
        ]
        study = extra.pop(extra.index(named[0])) if named else "quick"
    raise Exit(launch(study, out, cores, profile, max_jobs, show_log, extra))


def try_study(
    study: Annotated[str, Argument(help="A config file, or the name of a built-in study.")],
    method: Annotated[
        list[str] | None, Option(help="A method, or one variant of it. May be repeated.")
    ] = None,
    condition: Annotated[
        list[str] | None, Option(help="A condition, or one cell of it. May be repeated.")
    ] = None,
    replicates: Annotated[int, Option(min=1, help="How many of the first to fit.")] = 20,
    pdb: Annotated[bool, Option("--pdb", help="Debug the first error in your code.")] = False,
) -> None:
    """Fit a few replicates and print their summary, writing nothing. Exits 1 if a fit fails."""
    from priorbench.study.develop.account import fault_lines, summary_lines
    from priorbench.study.develop.attempt import attempt
    from priorbench.study.develop.selection import select
    from priorbench.user_code.process import debugging

    # The debugger shows the traceback as it opens.
    with _own_errors(with_traceback=not pdb), debugging(pdb):
        selection = select(study, method or [], condition or [])
        fits, faults = attempt(selection, replicates, stop_at_fault=pdb)
    if not (pdb and faults):
        print(*summary_lines(selection, fits), sep="\n", flush=True)
    for line in fault_lines(faults, with_tracebacks=not pdb):
        print(line, file=sys.stderr)
    raise Exit(1 if faults else 0)


@contextmanager
def _own_errors(with_traceback: bool = True) -> Iterator[None]:
    """An error that the user's code raised is no bad input: its author needs to see where."""
    from priorbench.user_code.tracebacks import traceback_behind

    try:
        yield
    except InputError as error:
        if not (shown := traceback_behind(error)):
            raise
        if with_traceback:
            print(shown, file=sys.stderr)
        print(f"Error: {error}", file=sys.stderr)
        raise Exit(1) from None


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
    word = shlex.quote(str(path))
    print(f"Wrote {path} and {parts}. Edit them, then:")
    print(f"  priorbench try {word}    # a few replicates, with nothing written")
    print(f"  priorbench run {word}    # the whole study, and its report")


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
    config: Annotated[
        str | None, Option(help="Use this config and its code as they are today.")
    ] = None,
) -> None:
    """Regenerate one replicate's data and fit. Exits 1 if it differs from the study's."""
    from priorbench.study.audit import replay

    with _own_errors():
        finding = replay.replay(folder, condition, replicate, method, out, trust, data, config)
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

"""Commands that start, try and audit a study."""

import re
import secrets
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option
from typer.core import TyperCommand

from priorbench.core.errors import InputError, unknown

Folder = Annotated[Path, Argument(help="A study's folder.")]
Trust = Annotated[bool, Option("--trust", help="Allow the study's own code to run.")]
Data = Annotated[
    Path | None,
    Option(exists=True, file_okay=False, help="A folder with the data that a copy leaves out."),
]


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
    stages: Annotated[
        bool,
        Option("--stages", help="Also redo the aircraft fit, consistency, the criteria and more."),
    ] = False,
    against: Annotated[Path | None, Option(help="Also compare with this other run of it.")] = None,
    trust: Trust = False,
    data: Data = None,
) -> None:
    """Check a study's files, and make its tables again from its fits. Exits 1 if any differs."""
    from priorbench.study.audit.checks import Finding
    from priorbench.study.audit.verification import check_study, last_line
    from priorbench.study.run.manifest import read_manifest

    manifest = read_manifest(folder)
    findings: list[Finding] = []
    further = []

    def tell(found: Iterable[Finding]) -> int:
        before = len(findings)
        for finding in found:
            findings.append(finding)
            if finding.text:
                print(finding.text, flush=True)
        return len(findings) - before

    tell(check_study(folder, manifest))
    if against:
        from priorbench.study.audit.agreement import compare_runs

        print(f"Against {against}:")
        tell(compare_runs(folder, against))
        further.append("agreement with the other run")
    if recompute:
        from priorbench.study.audit import recompute as redo

        seed = secrets.randbelow(10**6) if seed is None else seed
        print(f"Redoing fits chosen with --seed {seed}:")
        count = tell(redo.recompute(folder, manifest, recompute, seed, trust, data)) - 1
        further.append(f"every measure of {count:,} fits, redone")
    if stages:
        from priorbench.study.audit.other_stages import redo_stages, stages_to_redo

        names = ", ".join(stages_to_redo(manifest))
        print(f"Redoing the stages {names}:" if names else "This study has no stage to redo.")
        if tell(redo_stages(folder, manifest)):
            further.append(f"the stages {names}, redone")
    print(last_line(manifest, findings, further, bool(recompute)))
    raise Exit(0 if all(finding.passed for finding in findings) else 1)


def diff(
    first: Folder,
    second: Folder,
    rows: Annotated[int, Option(min=1, help="The most lines to print for each part.")] = 20,
) -> None:
    """Say what changed between two runs: the config, the code, the environment and each measure."""
    from priorbench.study.audit.changes import describe_changes

    print(*describe_changes(first, second, rows), sep="\n")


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


def unpack(
    folder: Annotated[Path, Argument(help="A published copy.")],
    out: Annotated[Path, Argument(help="The folder to write.")],
) -> None:
    """Write every table and figure of a copy as a plain file, those that it left out included."""
    from priorbench.study.audit import unpack

    print(unpack.unpack(folder, out))


def challenge(
    copy: Annotated[Path, Argument(help="A published copy, or a finished study's folder.")],
    out: Annotated[Path, Option(help="The folder of the new study.")],
    method: Annotated[
        list[str] | None,
        Option(
            help="FILE.py:NAME of a function or an estimator, one of our names, or a config's "
            "entry such as '{name: t3, prior: student_t, options: {nu: 3}}'. May be repeated."
        ),
    ] = None,
    command: Annotated[
        list[str] | None, Option(help="A program, as in 'Rscript mine.R'. May be repeated.")
    ] = None,
    replicates: Annotated[int | None, Option(min=1, help="Only so many of the first.")] = None,
    condition: Annotated[
        list[str] | None, Option(help="Only this condition, or cell of it. May be repeated.")
    ] = None,
    measure: Annotated[
        list[str] | None, Option(help="A built-in measure besides the study's. May be repeated.")
    ] = None,
    cores: Annotated[int | None, Option("--cores", "-c", min=1, help="All by default.")] = None,
    profile: Annotated[str | None, Option(help="slurm, or any Snakemake profile.")] = None,
    trust: Trust = False,
    data: Data = None,
) -> None:
    """Add your methods to someone's study, fitting only yours. Exits 1 if theirs fails a check."""
    from priorbench.report.text_table import text_table
    from priorbench.study.challenge.newcomers import newcomers_of
    from priorbench.study.challenge.parent import Parent
    from priorbench.study.challenge.prepare import Challenge, ParentFails
    from priorbench.study.results import load_study
    from priorbench.study.run.launch import launch
    from priorbench.study.simulation.report.challenge import by_rival

    newcomers = newcomers_of(method or [], command or [])
    planned = Challenge(Parent(copy, data), newcomers, condition or [], replicates, measure or [])
    try:
        config = planned.prepare(out, trust, lambda line: print(line, file=sys.stderr, flush=True))
    except ParentFails as error:
        print(f"Error: {error}", file=sys.stderr)
        raise Exit(1) from None
    folder = out.absolute()
    status = launch(
        str(config), folder, str(cores) if cores else None, profile, None, None, False, []
    )
    if not status and len(scores := by_rival(load_study(folder).tables)):
        print("Conditions in which it wins, ties and loses, on the same data:")
        print(text_table(scores.set_index("Newcomer")))
    raise Exit(status)


class Variadic(TyperCommand):
    """A command in which `--measures a b` stands for `--measures a --measures b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = word if word in ("--measures", "--methods", "--where") else ""
            elif option and words[-1] != option:
                words.append(option)
            words.append(word)
        return super().parse_args(ctx, words)


def table(
    folder: Folder,
    measures: Annotated[
        list[str], Option(help="Such as pmse, an extra, mse(arm), or bias for the main estimands.")
    ],
    methods: Annotated[list[str] | None, Option(help="Only these, in this order.")] = None,
    where: Annotated[
        list[str] | None,
        Option(help="Only these levels: snr=1,4 or condition=wide or estimand=arm."),
    ] = None,
    form: Annotated[
        str | None,
        Option("--format", help="markdown, latex or csv. By default that of --out, or markdown."),
    ] = None,
    out: Annotated[Path | None, Option(help="A new file to write, in place of printing.")] = None,
) -> None:
    """Make one table for a paper, with Monte Carlo errors in brackets."""
    from priorbench.files.writing import create_files
    from priorbench.study.audit.checks import config_of
    from priorbench.study.paper_table import WRITERS, paper_table, split_list
    from priorbench.study.results import load_study
    from priorbench.study.run.manifest import read_manifest

    usual = {".tex": "latex", ".csv": "csv"}.get(out.suffix.lower() if out else "", "markdown")
    if (form := (form or usual).lower()) not in WRITERS:
        raise unknown("format", form, WRITERS)
    config = config_of(read_manifest(folder))
    if "simulation" not in config:
        raise InputError(f"{folder} has no simulation to make a table of.")
    measures, methods = (
        [name for words in given or [] for name in split_list(words)]
        for given in (measures, methods)
    )
    text = WRITERS[form](*paper_table(load_study(folder), config, measures, methods, where or []))
    if out:
        create_files({out: text})
    print(f"Wrote {out}" if out else text.rstrip())

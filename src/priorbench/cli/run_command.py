"""The command that runs a study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option


def run(
    context: Context,
    study: Annotated[
        str,
        Argument(
            help="A config file, a finished study's folder, or one of quick, smoke, paper, noise, "
            "sparsity, real, effects, each of those four with -quick, and calibration. With -, a "
            "config is read from standard input, as JSON."
        ),
    ] = "quick",
    out: Annotated[Path | None, Option(help="The study's folder; results/NAME by default.")] = None,
    cores: Annotated[
        str | None, Option("--cores", "-c", help="Cores to use; all by default.")
    ] = None,
    profile: Annotated[str | None, Option(help="slurm, or any Snakemake profile.")] = None,
    max_jobs: Annotated[
        int | None,
        Option(min=1, help="How many cluster jobs share the fits and run at once; 100 by default."),
    ] = None,
    max_runtime: Annotated[
        str | None,
        Option(help="The cluster's limit on a job's time: 90 (minutes), 4h, 2d or 1-12:00:00."),
    ] = None,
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
    raise Exit(launch(study, out, cores, profile, max_jobs, max_runtime, show_log, extra))

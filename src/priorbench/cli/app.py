"""The `priorbench` command."""

import gc
import os
import sys
import warnings

import typer

from priorbench.cli import data_commands, result_commands, run_command, study_commands
from priorbench.core.errors import DataWarning, InputError

app = typer.Typer(
    help="Bayesian shrinkage priors and model choice: rerun the study, or use your own data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    run_command.run
)
app.command("try")(study_commands.try_study)
app.command(cls=study_commands.Variadic)(study_commands.table)
for command in (
    study_commands.init,
    study_commands.verify,
    study_commands.diff,
    study_commands.replay,
    study_commands.publish,
    study_commands.unpack,
    study_commands.challenge,
    data_commands.fit,
    data_commands.predict,
    result_commands.effect,
    result_commands.validate,
    data_commands.compare,
    data_commands.select,
    data_commands.project,
):
    app.command()(command)


def main() -> None:
    # BLAS starts its threads on import, and none of the work here gains from them.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Importing Numba and pandas makes a million objects that the collector need not keep visiting.
    gc.set_threshold(200_000, 50, 50)
    # The commands print the notes on the data themselves.
    warnings.simplefilter("ignore", DataWarning)
    try:
        app(prog_name="priorbench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()

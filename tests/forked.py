"""Run a command in a fork of this process, and each job of a study in a fork of that.

Most of a small study's time goes on starting interpreters. A fork has its imports and its compiled
code already, and still has a directory, descriptors, signals and an exit status of its own. The
tests of what a new interpreter loads, and of interrupts, start real ones.
"""

import atexit
import gc
import importlib
import logging
import os
import runpy
import subprocess
import sys
import tempfile
import traceback
import warnings
from functools import cache
from pathlib import Path

import priorbench
from priorbench.files.code_digest import imported_by
from priorbench.user_code import process, usage

_LIBRARIES = (
    *("snakemake.cli", "snakemake.workflow", "snakemake.script", "snakemake.executors.local"),
    *("matplotlib.backends.backend_pdf", "matplotlib.backends.backend_agg", "pyarrow.parquet"),
)
_OURS = (
    *("cli.app", "study.run.drawing", "study.run.presentation", "study.run.job"),
    *("study.simulation.report.figures", "study.simulation.summaries.summarise"),
)


@cache
def _warm_up():
    from matplotlib.figure import Figure
    from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

    from priorbench.study.run.environment import describe_environment

    ours = imported_by(f"priorbench.{name}" for name in _OURS)
    for name in [*_LIBRARIES, *sorted(ours)]:
        importlib.import_module(name)
    ExecutorPluginRegistry()
    describe_environment()
    Figure().text(0, 0, "Fonts").figure.draw_without_rendering()
    for prior in ("adaptive", "lasso"):
        priorbench.fit([[1], [2], [4], [3], [7], [5]], [1, 3, 4, 2, 8, 4], prior=prior)


def _in_fork(work):
    """Returns the exit status, as a shell would see it."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 1
    try:
        # What the parent has started or noted is not the child's.
        gc.freeze()
        atexit._clear()
        logging.root.handlers.clear()
        process._workers.clear()
        usage.USAGES.clear()
        work()
        status = 0
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
        status = 1 if isinstance(end.code, str) else end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def _execute_script(script, file, edit=False):
    if status := _in_fork(lambda: runpy.run_path(file, run_name="__main__")):
        raise subprocess.CalledProcessError(status, file)


def run_forked(program, arguments, cwd=None):
    """`python -m PROGRAM ARGUMENTS`, with what `subprocess.run` would give."""
    _warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        out, err = Path(scratch, "out"), Path(scratch, "err")

        def work():
            from snakemake.script import PythonScript

            PythonScript.execute_script = _execute_script
            for descriptor, file in enumerate([os.devnull, out, err]):
                os.dup2(os.open(file, os.O_RDWR | os.O_CREAT | os.O_APPEND), descriptor)
            sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
            sys.argv, tempfile.tempdir = [program, *arguments], scratch
            warnings.resetwarnings()
            for category in (DeprecationWarning, ResourceWarning):
                warnings.simplefilter("ignore", category)
            warnings._showwarnmsg_impl = lambda said: print(said.message, file=sys.stderr)
            os.chdir(cwd or ".")
            runpy.run_module(program, run_name="__main__")

        status = _in_fork(work)
        return subprocess.CompletedProcess(arguments, status, out.read_text(), err.read_text())

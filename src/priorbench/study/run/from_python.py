"""`priorbench.run_study`."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.study.config.file import validated
from priorbench.study.config.locations import BUILT_IN_STUDIES
from priorbench.study.config.python_values import plain
from priorbench.study.results import StudyResults, load_study
from priorbench.study.run.folder import default_folder
from priorbench.study.run.launch import STANDARD_INPUT, read_source
from priorbench.user_code.usage import is_in_own_code

_MOST_LINES = 20  # of a failed run's output, in its error


def run_study(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    cores: int | None = None,
) -> StudyResults:
    """Run a study through Snakemake, as `priorbench run` does, and open its results.

    It runs in a process of its own, and prints its progress. After an interrupt or an edit, the
    same call does only what is left to do. See docs/studies.md#try-a-few-replicates.

    Parameters
    ----------
    config : str, path or dict
        A config file, a built-in study's name, or the config itself. In a dict, files are relative
        to the working directory, and a function that is defined in a file may stand for its name.
    out : str or path, optional
        The study's folder; `results/NAME` by default.
    cores : int, optional
        The cores to use; all by default.

    Returns
    -------
    StudyResults
        What `load_study` gives, with the study's own code trusted.

    Examples
    --------
    >>> priorbench.run_study("mine.yaml").summary  # doctest: +SKIP
    """
    if is_in_own_code():
        raise InputError(
            "Loading this file starts a study. Put the call of run_study under "
            "`if __name__ == '__main__':`, or move your functions to a file of their own."
        )
    if isinstance(config, Mapping):
        source, raw = STANDARD_INPUT, plain(config)
    elif isinstance(config, str | os.PathLike):
        source = str(config if config in BUILT_IN_STUDIES else Path(config).absolute())
        raw, _ = read_source(os.fspath(config) if isinstance(config, str) else source)
    else:
        raise InputError(f"config must be a path, a name or a dict, not a {type(config).__name__}.")
    name = validated(raw)["name"]
    folder = Path(default_folder(name) if out is None else out).absolute()
    words = ["run", source, "--out", str(folder)]
    if cores is not None:
        words.append(f"--cores={cores}")
    _run_command(words, json.dumps(raw))
    return load_study(folder, trust=True)


@contextlib.contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """By default these signals end Python at once, which would leave the run going."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGHUP) if is_main else ()
    usual = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in usual:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in usual:
            signal.signal(number, signal.SIG_DFL)


def _run_command(words: list[str], given: str) -> None:
    """A notebook shows only what passes through `sys.stderr`, so the output is relayed."""
    said = []
    with tempfile.TemporaryFile() as standard_input:
        standard_input.write(given.encode())
        standard_input.seek(0)
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "priorbench", *words],
            stdin=standard_input,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            # It is then interrupted once, by us, whether or not the caller has a terminal.
            start_new_session=True,
        )
    with child, _exiting_on_signals():
        try:
            for line in child.stdout or ():
                said.append(line.removeprefix("Error: "))
                print(line, end="", file=sys.stderr, flush=True)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGINT)
            child.communicate()
            print("Stopped. Finished work is kept: call it again to resume.", file=sys.stderr)
            raise
    if child.returncode:
        cause = "".join(said[-_MOST_LINES:]).strip()
        raise InputError(cause or f"The run ended with status {child.returncode}.")

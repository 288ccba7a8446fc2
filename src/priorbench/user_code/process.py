"""A process for each of a user's functions. It keeps their imports apart, and a crash or a hang
costs only the one call."""

import multiprocessing
import os
import signal
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from priorbench.core.errors import InputError, OwnCodeError, is_machine_fault
from priorbench.user_code.usage import USAGES, package_state
from priorbench.user_code.workspace import fill_workspace

# These come from outside: a cluster's limits, the kernel's want of memory, or the user.
_STOPPED = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


class _Worker(NamedTuple):
    process: int
    line: Connection


class _Failure(NamedTuple):
    """An exception may not survive the journey between processes, and its cause never does."""

    kind: type[InputError]
    message: str
    of_machine: bool
    traceback: str


_workers: dict[tuple[str, Path], _Worker] = {}


def in_own_process(
    reference: str,
    home: Path,
    function: Callable[..., Any],
    *arguments: Any,
    timeout: float | None = None,
) -> Any:
    """Call a function of ours in the process that belongs to this piece of the user's code."""
    key = reference, home.absolute()
    if key not in _workers:
        _workers[key] = _start(*key)
    line = _workers[key].line
    try:
        line.send((function, arguments))
        if not line.poll(timeout):
            _end(key)
            raise OwnCodeError(f"{reference} ran past its timeout of {timeout:g} seconds.")
        result, failure, usage = line.recv()
    except (EOFError, ConnectionError):
        code = _end(key)
        if -code in _STOPPED:
            raise OSError(f"{reference} was killed, perhaps for want of memory.") from None
        cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
        raise OwnCodeError(f"{reference} crashed its process, with {cause}.") from None
    except KeyboardInterrupt:
        _end(key)
        raise
    if usage:
        USAGES[key] = usage
        # Read them now, before an edit can make them differ from what was loaded.
        for package, location in usage.packages.items():
            package_state(package, location)
    if failure:
        error = failure.kind(failure.message)
        error.add_note(failure.traceback)
        raise error from (OSError() if failure.of_machine else None)
    return result


def _start(reference: str, home: Path) -> _Worker:
    """Forked, so that it need not import NumPy and the rest again."""
    fill_workspace(home)
    ours, theirs = multiprocessing.Pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process = os.fork()
    if process:
        theirs.close()
        return _Worker(process, ours)
    try:
        # A worker ends when its line closes, so no other may hold that line open.
        for line in (ours, *(worker.line for worker in _workers.values())):
            line.close()
        _workers.clear()
        _serve((reference, home), theirs)
    finally:
        # The parent's exit handlers would remove the parent's scratch folders.
        os._exit(0)


def _serve(key: tuple[str, Path], line: Connection) -> None:
    os.dup2(2, 1)  # what the user's code prints belongs in the log
    while True:
        function, arguments = line.recv()
        result, failure = None, None
        try:
            result = function(*arguments)
        except Exception as error:
            kind = type(error) if isinstance(error, InputError) else OwnCodeError
            failure = _Failure(kind, str(error), is_machine_fault(error), traceback.format_exc())
        line.send((result, failure, USAGES.get(key)))


def _end(key: tuple[str, Path]) -> int:
    """Returns the worker's exit code, which is negative for a signal."""
    process, line = _workers.pop(key)
    os.kill(process, signal.SIGKILL)
    line.close()
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def end_processes() -> None:
    for key in list(_workers):
        _end(key)

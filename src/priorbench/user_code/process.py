"""A process for each of a user's files. It keeps their imports apart, and a crash or a hang costs
only the one call."""

import multiprocessing
import os
import signal
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from priorbench.core.errors import InputError, OwnCodeError, is_machine_fault
from priorbench.user_code.tracebacks import OwnTraceback, format_own, post_mortem
from priorbench.user_code.usage import USAGES, package_state, unit_of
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
    own_traceback: str  # empty if the error is our verdict on what the user's code gave


_workers: dict[tuple[str, Path], _Worker] = {}
_debugs = ContextVar("debugs", default=False)


@contextmanager
def debugging(wanted: bool) -> Iterator[None]:
    """The first error that the user's code raises opens the debugger, in that code's process."""
    token = _debugs.set(wanted)
    try:
        yield
    finally:
        _debugs.reset(token)


def in_own_process(
    reference: str,
    home: Path,
    function: Callable[..., Any],
    *arguments: Any,
    timeout: float | None = None,
) -> Any:
    """Call a function of ours in the process that belongs to the file of this reference."""
    key = unit_of(reference), home.absolute()
    if key not in _workers:
        _workers[key] = _start(*key)
    line = _workers[key].line
    try:
        line.send((function, arguments, _debugs.get()))
        if not line.poll(None if _debugs.get() else timeout):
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
        fault = OSError() if failure.of_machine else None
        if failure.own_traceback:
            _debugs.set(False)
            raised = OwnTraceback(failure.own_traceback)
            raised.__cause__ = fault
            raise error from raised
        error.add_note(failure.traceback)
        raise error from fault
    return result


def _start(unit: str, home: Path) -> _Worker:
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
        _serve((unit, home), theirs)
    finally:
        # The parent's exit handlers would remove the parent's scratch folders.
        os._exit(0)


def _serve(key: tuple[str, Path], line: Connection) -> None:
    os.dup2(2, 1)  # what the user's code prints belongs in the log
    while True:
        function, arguments, debugs = line.recv()
        result, failure = None, None
        try:
            result = function(*arguments)
        except Exception as error:
            failure = _failure_of(error, key[1], debugs)
        line.send((result, failure, USAGES.get(key)))


def _failure_of(error: Exception, home: Path, debugs: bool) -> _Failure:
    # `calling.running` raises ours while it handles the user's.
    raised = error.__context__ if isinstance(error, OwnCodeError) else None
    if raised and debugs:
        post_mortem(raised, home)
    return _Failure(
        kind=type(error) if isinstance(error, InputError) else OwnCodeError,
        message=str(error),
        of_machine=is_machine_fault(error),
        traceback=traceback.format_exc(),
        own_traceback=format_own(raised, home) if raised else "",
    )


def _end(key: tuple[str, Path]) -> int:
    """Returns the worker's exit code, which is negative for a signal."""
    process, line = _workers.pop(key)
    os.kill(process, signal.SIGKILL)
    line.close()
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def end_processes() -> None:
    for key in list(_workers):
        _end(key)

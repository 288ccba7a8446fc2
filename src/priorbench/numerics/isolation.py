"""A second process for code that may crash or hang, so that it costs only the one call."""

import multiprocessing
import os
import signal
import warnings
from collections.abc import Callable
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

from priorbench.core.errors import InputError, OwnCodeError, is_machine_fault

# These come from outside: a cluster's limits, the kernel's want of memory, or the user.
_STOPPED = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def _serve(line: Connection, other_end: Connection) -> None:
    other_end.close()
    # What own code prints belongs in the log.
    os.dup2(2, 1)
    try:
        while True:
            function, arguments = line.recv()
            try:
                answer: Any = function(*arguments), None
            except Exception as error:
                # A cause would not survive the journey.
                kind: Any = type(error) if isinstance(error, InputError) else OwnCodeError
                answer = None, (OSError if is_machine_fault(error) else kind)(str(error))
            line.send(answer)
    except (EOFError, BrokenPipeError, KeyboardInterrupt):
        return


@cache
def _worker() -> tuple[int, Connection]:
    """Forked, so that it imports nothing again, and kept for as long as it lives."""
    ours, theirs = multiprocessing.Pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process = os.fork()
    if not process:
        try:
            _serve(theirs, ours)
        finally:
            os._exit(0)
    theirs.close()
    return process, ours


def end_worker() -> int:
    """Returns its exit code, which is negative for a signal."""
    if not _worker.cache_info().currsize:
        return 0
    process, line = _worker()
    _worker.cache_clear()
    os.kill(process, signal.SIGKILL)
    line.close()
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def isolated(
    name: str, timeout: float | None, function: Callable[..., Any], *arguments: Any
) -> Any:
    line = _worker()[1]
    try:
        line.send((function, arguments))
        if not line.poll(timeout):
            end_worker()
            raise OwnCodeError(f"{name} ran past its timeout of {timeout:g} seconds.")
        result, error = line.recv()
    except (EOFError, ConnectionError):
        code = end_worker()
        if -code in _STOPPED:
            raise OSError(f"{name} was killed, perhaps for want of memory.") from None
        cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
        raise OwnCodeError(f"{name} crashed its process, with {cause}.") from None
    except KeyboardInterrupt:
        end_worker()
        raise
    if error:
        raise error
    return result

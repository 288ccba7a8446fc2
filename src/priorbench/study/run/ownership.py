"""One run at a time owns a study's folder, even where `flock` reaches only one node."""

import os
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import filelock

from priorbench.core.errors import InputError

# The owner touches its file at each heartbeat. After a whole lease without one, it counts as dead.
HEARTBEAT_SECONDS, LEASE_SECONDS = 2.0, 60.0
_ADVICE = "Wait for it to end, stop it, or choose another --out."


def own_folder(folder: Path, lock_file: Path) -> ExitStack:
    """Raises InputError if another run has it. Closing the result gives the folder up."""
    with ExitStack() as held:
        # This also turns away a run on the same machine while the owner is suspended.
        lock = filelock.FileLock(lock_file, thread_local=False)
        try:
            held.enter_context(lock.acquire(blocking=False))
        except filelock.Timeout:
            raise InputError(f"Another run is using {folder}. {_ADVICE}") from None
        held.callback(_take_lease(folder, lock_file.with_suffix(".owner")).release)
        return held.pop_all()


def _take_lease(folder: Path, file: Path) -> filelock.SoftFileLease:
    lease = filelock.SoftFileLease(
        file,
        lease_duration=LEASE_SECONDS,
        heartbeat_interval=HEARTBEAT_SECONDS,
        on_compromise=_stop_run,
        thread_local=False,
    )
    first_seen, has_said = _last_heartbeat(file), False
    while True:
        with suppress(filelock.Timeout):
            lease.acquire(timeout=2 * HEARTBEAT_SECONDS)
            return lease
        owner = lease.owner
        who = f"process {owner.pid} on {owner.hostname}" if owner else "an unknown process"
        # Only a change is looked for, so the nodes' clocks need not agree.
        if _last_heartbeat(file) not in (first_seen, None):
            raise InputError(f"Another run is using {folder}: {who}. {_ADVICE}")
        if not has_said:
            print(
                f"The last run here, {who}, gives no sign of life. This one takes over if that "
                f"lasts {LEASE_SECONDS:.0f} s.",
                file=sys.stderr,
                flush=True,
            )
            has_said = True


def _last_heartbeat(file: Path) -> int | None:
    try:
        # NFS reads a file's time afresh when the file is opened.
        with file.open("rb"):
            return file.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def _stop_run(_: object) -> None:
    """A run that was suspended for longer than its lease may wake to find another in its place."""
    print("Error: this run no longer owns its folder, and stops.", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGINT)

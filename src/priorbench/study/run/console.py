"""The terminal during a study: Snakemake writes to a log, and one line shows the progress."""

import os
import re
import shutil
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from priorbench.study.run.session import Session
from priorbench.study.run.streams import diverted

_MOST_ERROR_LINES, _MOST_PROGRESS_LINES = 12, 12
# The time left is guessed only after this many changes, and with at most this share still to do.
_FEWEST_STEPS, _MOST_LEFT = 5, 0.9


class Console:
    """Without a log, Snakemake keeps the terminal."""

    def __init__(self, log: Path | None, dry_run: bool, session: Session) -> None:
        self._session = session
        self._log, self._ended = log, threading.Event()
        # A dry run logs to standard output, which otherwise holds only what was asked for.
        self._descriptors, self._diversion = (1, 2) if dry_run else (2,), ExitStack()
        self._terminal = os.fdopen(os.dup(2), "w", errors="backslashreplace")
        self._live = self._terminal.isatty() and log is not None
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Console":
        if self._log:
            self._log.parent.mkdir(exist_ok=True)
            stream = self._diversion.enter_context(self._log.open("ab"))
            self._diversion.enter_context(diverted(stream, self._descriptors))
            self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._log:
            self._watcher.join()
        self._diversion.close()

    def say(self, line: str, end: str = "\n") -> None:
        print(f"\r\x1b[K{line}" if self._live else line, end=end, file=self._terminal, flush=True)

    def _logged(self) -> str:
        return self._log.read_text(errors="replace") if self._log else ""

    def explain_failure(self) -> None:
        lines = self._logged().splitlines()
        ours = [f"Error: {line}" for line in lines if re.match(r"Rule \w+ failed: ", line)]
        for line in list(dict.fromkeys(ours))[:_MOST_ERROR_LINES] or lines[-_MOST_ERROR_LINES:]:
            self.say(line)
        if self._log and not shutil.disk_usage(self._log).free:
            self.say(f"Error: No space left on the disk of {self._log.parents[2]}.")
        if self._session.is_running:
            self.say("Finished work is kept: once the fault is mended, run the same command again.")

    def say_where_the_log_is(self) -> None:
        if self._logged():
            self.say(f"The full log is {self._log}")

    def _watch(self) -> None:
        started, printed = time.monotonic(), 0
        history: list[tuple[float, float]] = []
        pause = 1.0
        while not self._ended.wait(pause):
            now, (fits, cost) = time.monotonic(), self._session.progress()
            # Each look asks the file system about every block, so a large study is watched less.
            pause = max(1.0, 200 * (time.monotonic() - now))
            if not history or cost != history[-1][1]:
                history.append((now, cost))
            parts = [f"{fits:,} fits to do"] if fits else []
            # The guessed costs only weigh the fits. The pace is the one seen, but not at the start,
            # which includes compiling.
            if fits and len(history) > _FEWEST_STEPS and cost < _MOST_LEFT * history[0][1]:
                then, before = history[len(history) // 3]
                pace = (now - then) / (before - cost)
                parts.append(f"about {_duration(pace * cost)} of fitting left")
            line = f"{_duration(now - started)}: {', '.join(parts) or 'working'}"
            if self._live:
                self.say(line, end="")
            elif printed < _MOST_PROGRESS_LINES and now - started > 10 * 2**printed:
                self.say(line)
                printed += 1


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"

"""Results go to standard output; progress and warnings to standard error."""

import json
import shlex
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from priorbench.core.errors import SamplingWarning

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


@contextmanager
def working() -> Iterator[Callable[[str, float], None]]:
    """Yields a progress callback: one changing line on a terminal, a line now and then in a log.

    It gives no time left, as nobody can tell beforehand how long chains will take to converge.
    """
    live, next_report = sys.stderr.isatty(), time.monotonic() + _QUIET_SECONDS

    def report(status: str, share: float) -> None:
        nonlocal next_report
        now = time.monotonic()
        if now < next_report or share >= 1:
            return
        line = f"{status}, {share:.0%} done"
        print(
            f"\r\x1b[K{line}" if live else line,
            end="" if live else "\n",
            file=sys.stderr,
            flush=True,
        )
        next_report = now + (0.2 if live else _SECONDS_BETWEEN_LOG_LINES)

    try:
        with warnings.catch_warnings():
            # `show` prints these from the result.
            warnings.simplefilter("ignore", SamplingWarning)
            yield report
    finally:
        if live:
            print("\r\x1b[K", end="", file=sys.stderr)


def command_line() -> str:
    """For a page that is to be sent, so without the folders of its paths."""
    words = (Path(word).name if Path(word).is_absolute() else word for word in sys.argv[1:])
    return shlex.join(["priorbench", *words])


def warn(messages: list[str]) -> None:
    for message in messages:
        print(f"Warning: {message}", file=sys.stderr)


def show(
    result: Any, as_json: bool, extra: Mapping[str, Any] | None = None, **presentation: Any
) -> None:
    from priorbench.report.text_table import json_ready

    extra = extra or {}
    if as_json:
        print(
            json.dumps(
                result.to_dict(**presentation) | json_ready(extra), indent=1, allow_nan=False
            )
        )
    else:
        sections = (_extra_text(name, value) for name, value in extra.items())
        print(result.to_text(**presentation), *sections, sep="\n\n")
    warn(result.warnings)


def _extra_text(name: str, value: Any) -> str:
    from priorbench.api.results.fit_output import intercepts_text, performance_text

    if name == "performance":
        return performance_text(value)
    if name == "intercepts":
        return intercepts_text(value)
    return f"{name.replace('_', ' ')}: {value:.6g}"

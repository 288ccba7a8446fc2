"""An error in a user's code as its author would see it: their frames, at their files' paths."""

import contextlib
import sys
import traceback
from pathlib import Path
from types import TracebackType

from priorbench.files.code_digest import PACKAGE
from priorbench.user_code.workspace import origins_of, workspace_of


class OwnTraceback(Exception):
    """Its text stands, as a cause, for an exception that stayed in the user's process."""


def traceback_behind(error: BaseException | None) -> str:
    """Empty unless the user's code raised the error, or one that led to it."""
    if error is None:
        return ""
    return str(error) if isinstance(error, OwnTraceback) else traceback_behind(error.__cause__)


def format_own(error: BaseException, home: Path) -> str:
    found = traceback.TracebackException.from_exception(error)
    found.stack[:] = [frame for frame in found.stack if not _is_plumbing(frame.filename)]
    return _with_real_paths("".join(found.format()), home).rstrip()


def post_mortem(error: BaseException, home: Path) -> None:
    """Show the traceback, and open the debugger where the error was raised."""
    import pdb

    class Debugger(pdb.Pdb):
        def canonic(self, filename: str) -> str:
            return _with_real_paths(super().canonic(filename), home)

    print(format_own(error, home), file=sys.stderr, flush=True)
    frames: TracebackType | None = error.__traceback__
    while frames and _is_plumbing(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    # A syntax error has no frame of the user's.
    if frames:
        debugger = Debugger()
        debugger.reset()
        debugger.interaction(None, frames)
        sys.stdout.flush()


def _is_plumbing(file: str) -> bool:
    is_ours = Path(file).is_relative_to(PACKAGE)
    return is_ours or file == contextlib.__file__ or file.startswith("<frozen importlib")


def _with_real_paths(text: str, home: Path) -> str:
    for folder, origin in origins_of(home).items():
        text = text.replace(f"{workspace_of(home) / folder}/", f"{origin}/")
    return text

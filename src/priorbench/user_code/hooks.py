"""How Python is made to tell what a user's code imports, opens, looks for and runs."""

import builtins
import os
import re
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol

# The words of a command line, and of any script that it has in a word.
WORDS = re.compile(r"""(?<=['"‘`])[^'"’`\n]+(?=['"’`])|[^\s'"‘’`:,()<>|;&=]+""")
_LOOKS = ("stat", "lstat", "access")
_SUPPORT = (
    os.supports_dir_fd,
    os.supports_fd,
    os.supports_follow_symlinks,
    os.supports_effective_ids,
)


class Listener(Protocol):
    def imports(self, module: str) -> None: ...
    def fails_to_import(self, module: str) -> None: ...
    def reads(self, path: str, may_change: bool = False) -> None: ...
    def writes(self, path: str) -> None: ...
    def looks_for(self, path: str) -> None: ...
    def runs(self, words: list[str], folder: str) -> None: ...


def install(current: Callable[[], Listener | None]) -> None:
    """Once in a process. Nothing is told while `current` gives no listener."""
    usual_import, usual_expanduser = builtins.__import__, os.path.expanduser

    def noting_import(name: str, *more: Any, **named: Any) -> Any:
        # A package that priorbench has loaded already leaves no other trace.
        try:
            module = usual_import(name, *more, **named)
        except ModuleNotFoundError as error:
            if (listener := current()) and error.name:
                listener.fails_to_import(error.name)
            raise
        if listener := current():
            listener.imports(getattr(module, "__name__", name))
        return module

    def noting_expanduser(path: Any) -> Any:
        # Arrow, Polars and ReadStat open files in compiled code, but pass the path here first.
        expanded = usual_expanduser(path)
        if (listener := current()) and os.path.isfile(expanded):  # noqa: PTH113
            listener.reads(_absolute(expanded))
        return expanded

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and (listener := current()):
            _EVENTS[event](listener, *arguments)

    builtins.__import__, os.path.expanduser = noting_import, noting_expanduser
    for name in _LOOKS:
        setattr(os, name, _noting_look(getattr(os, name), current))
    sys.addaudithook(audit)


def _noting_look(usual: Any, current: Callable[[], Listener | None]) -> Any:
    """Asking whether a file exists raises no audit event."""

    @wraps(usual)
    def noting(path: Any, *more: Any, **named: Any) -> Any:
        if (listener := current()) and _is_path(path) and named.get("dir_fd") is None:
            listener.looks_for(_absolute(path))
        return usual(path, *more, **named)

    # shutil asks these sets what a function can do.
    for able in _SUPPORT:
        if usual in able:
            able.add(noting)
    return noting


def _is_path(value: Any) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))  # noqa: PTH100 - resolve() would follow the links


def _opened(listener: Listener, path: Any, _mode: Any, flags: int) -> None:
    if not _is_path(path):
        return
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        listener.writes(_absolute(path))
    else:
        listener.reads(_absolute(path), may_change=bool(flags & os.O_RDWR))


def _listed(listener: Listener, path: Any) -> None:
    # Python lists folders to import, and what it finds there is noted as it is loaded.
    is_importing = "importlib" in sys._getframe(2).f_code.co_filename
    if (path is None or _is_path(path)) and not is_importing:
        listener.reads(_absolute(path or "."))


def _connected(listener: Listener, path: Any) -> None:
    if _is_path(path):
        listener.reads(_absolute(path), may_change=True)


def _made(listener: Listener, path: Any, *_: Any) -> None:
    if _is_path(path):
        listener.writes(_absolute(path))


def _renamed(listener: Listener, _source: Any, target: Any, *_: Any) -> None:
    _made(listener, target)


def _started(listener: Listener, program: Any, words: Any, folder: Any, _: Any) -> None:
    given = [os.fsdecode(word) for word in ([words] if _is_path(words) else words)]
    listener.runs([os.fsdecode(program), *given[1:]], _absolute(folder or "."))


def _run_in_shell(listener: Listener, command: Any) -> None:
    listener.runs(["sh", "-c", os.fsdecode(command)], _absolute("."))


_EVENTS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "os.listdir": _listed,
    "os.scandir": _listed,
    "sqlite3.connect": _connected,
    "os.mkdir": _made,
    "os.rename": _renamed,
    "subprocess.Popen": _started,
    "os.system": _run_in_shell,
}

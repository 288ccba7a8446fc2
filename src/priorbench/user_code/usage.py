"""What a user's Python really loads, opens, looks for and runs. A result is reused only while all
of it stays the same: files by their content, and packages by their version and their modules'."""

import hashlib
import importlib.metadata
import importlib.util
import os
import re
import shutil
import site
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import Any

import platformdirs

from priorbench.files.cache_folder import cache_folder
from priorbench.files.code_digest import PACKAGE, syntax_digest
from priorbench.files.digests import file_digest, value_digest
from priorbench.user_code import hooks
from priorbench.user_code.workspace import (
    CODE,
    is_workspace,
    name_in_study,
    original,
    origins_of,
    workspace_of,
)

Record = dict[str, dict[str, Any]]  # the fields of a `Usage`, as stored with a result
# What such a program opens is up to the code that it is given.
_INTERPRETER = re.compile(
    r"(python|pypy|perl|ruby|node|java|julia|octave|matlab|stata)[\w.-]*|R(script)?|make|(ba|da|z)?sh"
)


@dataclass
class Usage:
    files: dict[str, str] = field(default_factory=dict)  # a digest for each name in the study
    packages: dict[str, str] = field(default_factory=dict)  # where each was loaded from
    written: set[str] = field(default_factory=set)  # the code's own output is no input
    sought: dict[str, bool] = field(default_factory=dict)  # whether each name that it tried exists
    # Why the above may not be all, so that the result is not to be reused.
    untold: dict[str, str] = field(default_factory=dict)


USAGES: dict[tuple[str, Path], Usage] = {}  # in this process, by `unit_of` and home
_watched: list["_Watch"] = []


def unit_of(reference: str) -> str:
    """The file or module of FILE.py:NAME; a command stands for itself. A file's functions share
    its globals, so what one of them has read may reach any other."""
    source, _, name = reference.rpartition(":")
    return source if source and name.isidentifier() else reference


def usage_of(reference: str, home: Path) -> Usage:
    return USAGES.setdefault((unit_of(reference), home.absolute()), Usage())


def is_in_own_code() -> bool:
    return bool(_watched)


@contextmanager
def watching(reference: str, home: Path) -> Iterator[None]:
    _install_hooks()
    watch = _Watch(usage_of(reference, home), home.absolute())
    # The data arrive as NumPy's arrays.
    watch.usage.packages.setdefault("numpy", _location_of("numpy"))
    count = len(sys.modules)
    _watched.append(watch)
    try:
        yield
    finally:
        _watched.pop()
        for module in list(sys.modules)[count:] if len(sys.modules) > count else ():
            watch.imports(module)
        watch.note_changes()


@cache
def _install_hooks() -> None:
    hooks.install(lambda: _watched[-1] if _watched else None)


@contextmanager
def _unwatched() -> Iterator[None]:
    """Taking note of a file opens it too."""
    paused = _watched.copy()
    _watched.clear()
    try:
        yield
    finally:
        _watched.extend(paused)


def _may_be_input(path: str) -> bool:
    """Not the machine's own state, our cache, or what Python looks through to import."""
    if path.startswith(_machine_folders()) and not path.startswith("/dev/shm/"):
        return False
    if any(part in path for part in ("__pycache__", ".dist-info", ".egg-info")):
        return False
    in_library = path.startswith(_libraries())
    return not (in_library and (path.endswith(".py") or Path(path).is_dir()))


@cache
def _libraries() -> tuple[str, ...]:
    installed = (site.getusersitepackages(), *site.getsitepackages())
    return tuple(f"{folder}/" for folder in (Path(os.__file__).parent, PACKAGE, *installed))


@cache
def _machine_folders() -> tuple[str, ...]:
    caches = (platformdirs.user_cache_path(name) for name in ("matplotlib", "fontconfig"))
    folders = ("/proc", "/sys", "/dev", "/etc", cache_folder(), *caches)
    return tuple(f"{folder}/" for folder in folders)


@dataclass
class _Watch:
    """Takes note of one call of the user's code."""

    usage: Usage
    home: Path
    _stamps: dict[str, tuple[int, int]] = field(default_factory=dict)  # of files opened to change

    def _name_of(self, path: str) -> str | None:
        if not _may_be_input(path):
            return None
        # An environment often lies beside the config, and is no part of the study.
        name = path if path.startswith(_libraries()) else name_in_study(path, self.home)
        # Another home's is on Python's path, which a library may list. It lasts only for one run.
        if is_workspace(Path(name)):
            return None
        places = map(str, (name, *Path(name).parents))
        return name if self.usage.written.isdisjoint(places) else None

    @_unwatched()
    def reads(self, path: str, may_change: bool = False) -> None:
        if not (name := self._name_of(path)):
            return
        if not os.path.exists(path):  # noqa: PTH110 - any text may be tried
            note = self.writes if may_change else self.looks_for
            note(path)
            return
        if may_change:
            self._stamps.setdefault(path, _stamp(path))
        if name not in self.usage.files:
            digest = (
                digest_in(name, origins_of(self.home))
                if name == "."
                else content_digest(Path(path))
            )
            if digest:
                self.usage.files[name] = digest

    @_unwatched()
    def writes(self, path: str) -> None:
        # Code often makes sure of a folder that is there already.
        if (name := self._name_of(path)) and not Path(path).is_dir():
            self.usage.written.add(name)
            self.usage.sought.pop(name, None)
            if self.usage.files.pop(name, None):
                self.usage.untold[name] = "it was read and then changed"

    @_unwatched()
    def looks_for(self, path: str) -> None:
        # Python itself tries every folder of its path, and some of those last only for one run.
        if path.startswith(_libraries()) or path in map(os.path.abspath, sys.path):
            return
        # So may those above the workspace, as on a cluster that gives each job its own TMPDIR.
        if Path(path) in workspace_of(self.home).parents:
            return
        if name := self._name_of(path):
            self.usage.sought.setdefault(name, _exists(name, origins_of(self.home)))

    @_unwatched()
    def runs(self, words: list[str], folder: str) -> None:
        program, named = Path(words[0]), [*words[1:], *hooks.WORDS.findall(" ".join(words[1:]))]
        file = Path(folder, program) if os.sep in words[0] else Path(shutil.which(program) or "")
        for word in named:
            if os.path.isfile(path := os.path.join(folder, word)):  # noqa: PTH113, PTH118
                self.reads(os.path.normpath(path), may_change=True)
        is_own = not name_in_study(str(file), self.home).startswith("/") and file.is_file()
        if is_own and not file.is_symlink():
            self.reads(str(file))
        if is_own or _INTERPRETER.fullmatch(program.name) or program.suffix.lower() in CODE:
            self.usage.untold[program.name] = "it runs code whose files cannot be seen"

    def note_changes(self) -> None:
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                self.writes(path)

    def imports(self, module: str) -> None:
        top = module.partition(".")[0]
        if top in self.usage.packages:
            return
        # Asking a lazy module for an attribute could load it.
        file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
        if not isinstance(file, str):
            return
        if Path(file).is_relative_to(workspace_of(self.home)):
            self.reads(file)
        elif not _is_standard(top, file) and (location := _location_of(top)):
            self.usage.packages[top] = location

    def fails_to_import(self, module: str) -> None:
        for folder in sys.path:
            if Path(folder).is_relative_to(workspace_of(self.home)):
                stem = Path(folder, *module.split("."))
                self.looks_for(str(stem))
                self.looks_for(f"{stem}.py")


def _stamp(path: str) -> tuple[int, int]:
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_mtime_ns, status.st_size
    return 0, 0


def _exists(name: str, origins: Mapping[str, Path]) -> bool:
    return os.path.exists(original(name, origins))  # noqa: PTH110 - any text may be tried


def digest_in(name: str, origins: Mapping[str, Path]) -> str | None:
    """The config's own folder counts by its files alone, as it may hold the results."""
    path = original(name, origins)
    if name != ".":
        return content_digest(path)
    return value_digest(sorted(file.name for file in path.glob("[!.]*") if file.is_file()))


def _is_standard(top: str, file: str) -> bool:
    return top in sys.stdlib_module_names or Path(file).parent == Path(os.__file__).parent


def _location_of(package: str) -> str:
    """Its folder, or its one file. Empty if it cannot be found."""
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return ""
    if spec is None:
        return ""
    return next(iter(spec.submodule_search_locations or [spec.origin or ""]))


def content_digest(path: Path) -> str | None:
    """Python counts without its comments, and a folder by the names in it."""
    try:
        if path.is_dir():
            return value_digest(sorted({entry.name for entry in path.iterdir()} - {"__pycache__"}))
        if path.suffix == ".py":
            with suppress(SyntaxError, ValueError, RecursionError):
                return syntax_digest(path.read_bytes())
        return file_digest(path) if path.is_file() else None
    except (OSError, ValueError):
        return None


@cache
def _distributions() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()


@cache
def package_state(package: str, location: str) -> dict[str, Any]:
    """The modules count too: a package under development keeps its version through many edits."""
    place, suffixes = Path(location), tuple(set(all_suffixes()) - {".pyc"})
    files = sorted(place.rglob("*")) if place.is_dir() else [place]
    digest = hashlib.sha256()
    for file in files:
        if file.name.endswith(suffixes) and file.is_file():
            digest.update(file.read_bytes())
    state = {"name": package, "version": None, "digest": digest.hexdigest()[:16]}
    for name in _distributions().get(package, [package]):
        with suppress(importlib.metadata.PackageNotFoundError):
            state |= {"name": name, "version": importlib.metadata.version(name)}
    return state | {"location": location}


def record_of(
    home: Path, references: Collection[str] | None = None, earlier: Iterable[Record] = ()
) -> Record:
    """What these references, or else all, have used in this process, and the earlier records."""
    record: Record = {"files": {}, "packages": {}, "sought": {}, "untold": {}}
    units = None if references is None else set(map(unit_of, references))
    for (unit, place), usage in USAGES.items():
        if place == home.absolute() and (units is None or unit in units):
            record["files"] |= usage.files
            record["sought"] |= usage.sought
            record["untold"] |= usage.untold
            for package, location in usage.packages.items():
                record["packages"][package] = package_state(package, location)
    for other in earlier:
        for kind in record:
            record[kind] |= other.get(kind, {})
    return {kind: dict(sorted(part.items())) for kind, part in record.items() if part}


class Changes:
    """Tells which of the things in a record are no longer as they were. Each is read once."""

    def __init__(self, origins: Mapping[str, Path]) -> None:
        self._digest = cache(lambda name: digest_in(name, origins))
        self._exists = cache(lambda name: _exists(name, origins))

    def since(self, record: Record) -> list[str]:
        files = record.get("files", {})
        changed = [name for name, digest in files.items() if self._digest(name) != digest]
        sought = record.get("sought", {})
        changed += [name for name, exists in sought.items() if self._exists(name) != exists]
        for package, then in record.get("packages", {}).items():
            # The user's code may have put it on the path itself.
            now = package_state(package, _location_of(package) or then["location"])
            if (now["version"], now["digest"]) != (then["version"], then["digest"]):
                changed.append(then["name"])
        return changed

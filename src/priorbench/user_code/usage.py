"""What a user's Python really loads and opens. A result is reused only while all of it stays the
same: files by their content, and packages by their version and their modules' content."""

import builtins
import hashlib
import importlib.metadata
import importlib.util
import os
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
from priorbench.user_code.workspace import name_in_study, original, workspace_of

Record = dict[str, dict[str, Any]]  # "files" and "packages", as stored with a result


@dataclass
class Usage:
    files: dict[str, str] = field(default_factory=dict)  # a digest for each name in the study
    packages: dict[str, str] = field(default_factory=dict)  # where each was loaded from
    written: set[str] = field(default_factory=set)  # the code's own output is no input


USAGES: dict[tuple[str, Path], Usage] = {}  # in this process, by reference and home
_watched: list[tuple[Usage, Path]] = []  # the usage being noted, and its home


def usage_of(reference: str, home: Path) -> Usage:
    return USAGES.setdefault((reference, home.absolute()), Usage())


def is_in_own_code() -> bool:
    return bool(_watched)


@contextmanager
def watching(reference: str, home: Path) -> Iterator[None]:
    _install_hooks()
    usage, home = usage_of(reference, home), home.absolute()
    # The data arrive as NumPy's arrays.
    usage.packages.setdefault("numpy", _location_of("numpy"))
    count = len(sys.modules)
    _watched.append((usage, home))
    try:
        yield
    finally:
        _watched.pop()
        if len(sys.modules) > count:
            for module in list(sys.modules)[count:]:
                _note_module(module, usage, home)


@cache
def _install_hooks() -> None:
    usual_import, usual_expanduser = builtins.__import__, os.path.expanduser

    def noting_import(name: str, *more: Any, **named: Any) -> Any:
        # A package that priorbench has loaded already leaves no other trace.
        module = usual_import(name, *more, **named)
        if _watched:
            _note_module(getattr(module, "__name__", name), *_watched[-1])
        return module

    def noting_expanduser(path: Any) -> Any:
        # Arrow, Polars and ReadStat open files in compiled code, but pass the path here first.
        expanded = usual_expanduser(path)
        if _watched and os.path.isfile(expanded):  # noqa: PTH113
            _audit("open", (expanded, "r", os.O_RDONLY))
        return expanded

    builtins.__import__, os.path.expanduser = noting_import, noting_expanduser
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watched or event not in ("open", "os.listdir", "os.scandir", "sqlite3.connect"):
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    usage, home = _watched[-1]
    path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
    writes = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    _note_file(path, usage, home, writes)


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
    """Not the machine's own state, a cache, or what Python looks through to import."""
    if path.startswith(_machine_folders()) or path in sys.path:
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
    folders = ("/proc", "/sys", "/dev", "/etc", platformdirs.user_cache_path(), cache_folder())
    return tuple(f"{folder}/" for folder in folders)


@_unwatched()
def _note_file(path: str, usage: Usage, home: Path, writes: bool = False) -> None:
    if not _may_be_input(path):
        return
    # An environment often lies beside the config, and is no part of the study.
    name = path if path.startswith(_libraries()) else name_in_study(path, home)
    if writes:
        usage.written.add(name)
        usage.files.pop(name, None)
    # The config's folder may hold the results, and so change with every run.
    elif name not in {*usage.files, *usage.written, "."} and (digest := content_digest(Path(path))):
        usage.files[name] = digest


def _note_module(name: str, usage: Usage, home: Path) -> None:
    top = name.partition(".")[0]
    if top in usage.packages:
        return
    # Asking a lazy module for an attribute could load it.
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    if not isinstance(file, str):
        return
    if Path(file).is_relative_to(workspace_of(home)):
        _note_file(file, usage, home)
    elif not _is_standard(top, file) and (location := _location_of(top)):
        usage.packages[top] = location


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
    record: Record = {"files": {}, "packages": {}}
    for (reference, place), usage in USAGES.items():
        if place == home.absolute() and (references is None or reference in references):
            record["files"] |= usage.files
            for package, location in usage.packages.items():
                record["packages"][package] = package_state(package, location)
    for other in earlier:
        for kind in record:
            record[kind] |= other.get(kind, {})
    return {kind: dict(sorted(part.items())) for kind, part in record.items() if part}


class Changes:
    """Tells which of the things in a record are no longer as they were. Each is read once."""

    def __init__(self, origins: Mapping[str, Path]) -> None:
        self._digest = cache(lambda name: content_digest(original(name, origins)))

    def since(self, record: Record) -> list[str]:
        files = record.get("files", {})
        changed = [name for name, digest in files.items() if self._digest(name) != digest]
        for package, then in record.get("packages", {}).items():
            # The user's code may have put it on the path itself.
            now = package_state(package, _location_of(package) or then["location"])
            if (now["version"], now["digest"]) != (then["version"], then["digest"]):
                changed.append(then["name"])
        return changed

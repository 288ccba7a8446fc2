"""The folder in which a user's Python runs.

A study keeps a copy of the user's files, its *home*, so that an edit during a run changes nothing.
What a fit will open is not known beforehand, so the code runs in a scratch *workspace*: the files
of the home, and beside them links to everything else in the folders that they came from.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from priorbench.files.writing import write_text

CODE = (".py", ".r", ".jl", ".m", ".sh", ".stan", ".c", ".cpp", ".h")
ORIGINS = ".origins.json"  # in a home: for each of its folders, the user's folder behind it
_PREFIX = "priorbench-"


def origins_of(home: Path) -> dict[str, Path]:
    """The most specific folder comes first."""
    file = home / ORIGINS
    origins = json.loads(file.read_bytes()) if file.exists() else {".": home}
    return {name: Path(origins[name]) for name in sorted(origins, key=len, reverse=True)}


def write_origins(origins: Mapping[str, Path], home: Path) -> None:
    write_text(home / ORIGINS, json.dumps({name: str(place) for name, place in origins.items()}))


def original(name: str, origins: Mapping[str, Path]) -> Path:
    """The user's own file behind a name in the study. An absolute name is that file."""
    for folder in sorted(origins, key=len, reverse=True):
        if Path(name).is_relative_to(folder):
            return origins[folder] / Path(name).relative_to(folder)
    return Path(name)


@cache
def _scratch(home: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)


def workspace_of(home: Path) -> Path:
    return Path(_scratch(home.absolute()).name).resolve()


def is_workspace(path: Path) -> bool:
    """Of any home."""
    return path.name.startswith(_PREFIX) and path.parent == Path(tempfile.gettempdir()).resolve()


def fill_workspace(home: Path) -> None:
    home, workspace = home.absolute(), workspace_of(home)
    for folder, _, files in os.walk(home):
        name = Path(folder).relative_to(home)
        if (workspace / name).resolve() != workspace / name:
            continue  # it is a link to the user's folder already
        (workspace / name).mkdir(exist_ok=True)
        origin = original(str(name), origins_of(home))
        others = origin.iterdir() if origin.is_dir() else []
        for source in [*(Path(folder, file) for file in files), *others]:
            target = workspace / name / source.name
            if os.path.lexists(target) or source.name in (ORIGINS, "__pycache__"):
                continue
            if source.suffix == ".py" and source.is_relative_to(home):
                # Code often looks beside its own resolved path.
                shutil.copy(source, target)
            elif not (home / name / source.name).is_dir():
                target.symlink_to(source)


def name_in_study(path: str, home: Path) -> str:
    """Relative for a file of the workspace or the folders behind it, and otherwise absolute."""
    file = Path(os.path.abspath(path))  # noqa: PTH100 - resolve() would follow the links
    places = [(".", workspace_of(home)), (".", home), *origins_of(home).items()]
    for folder, place in places:
        if file.is_relative_to(place):
            return (folder / file.relative_to(place)).as_posix()
    return str(file)

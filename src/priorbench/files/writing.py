"""All writing goes through here, under one rule.

A path is resolved first. A file is replaced or removed only if our own record says that we wrote
it, and it is still as we wrote it. Anything else is refused, before the work starts. Files appear
whole or not at all.
"""

import json
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, listing
from priorbench.files.digests import file_digest

Location = str | os.PathLike[str]
Record = Mapping[str, str | None]  # each file's SHA-256, or None if its format kept none
_PARTIAL = re.compile(r"\.partial-[0-9a-f]{8}(\.\w+)?")
_FINDER_LITTER = ".DS_Store"


def writable_folder(location: Location) -> Path:
    """The folder that a path leads to. It need not exist yet, and is not made."""
    try:
        folder = Path(os.path.realpath(location))
        nearest = next(place for place in (folder, *folder.parents) if _is_there(place))
        tempfile.TemporaryFile(dir=nearest).close()
    except NotADirectoryError:
        raise InputError(f"{location} is a file, or lies under one; name a folder.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot write to {location}: {reason}.") from None
    return folder


def _is_there(path: Path) -> bool:
    """Unlike `exists`, this sees a broken link, and raises if the path is impossible."""
    try:
        path.lstat()
    except FileNotFoundError:
        return False
    return True


def is_intact(path: Path, checksum: str | None) -> bool:
    # We never write links.
    return path.is_file() and not path.is_symlink() and checksum in (None, file_digest(path))


def refuse_to_replace(folder: Path, names: Iterable[str], ours: Collection[str] = ()) -> None:
    """Stop if writing these names would destroy something that is not ours."""
    taken = set()
    for name in set(names) - set(ours):
        if os.path.lexists(folder / name):
            taken.add(name)
        blocked = (folder / parent for parent in Path(name).parents[:-1])
        taken |= {p.name for p in blocked if os.path.lexists(p) and not p.is_dir()}
    if taken:
        raise InputError(
            f"{folder} holds other files ({listing(sorted(taken), 3)}), which priorbench did not "
            "write or which were changed since. Move them away, or choose another folder."
        )


def _partial_name(suffix: str = "") -> str:
    return f".partial-{secrets.token_hex(4)}{suffix}"


def _put_in_place(new: Path, path: Path) -> None:
    with new.open("r+b") as stream:
        os.fsync(stream.fileno())
    with suppress(FileNotFoundError):
        shutil.copymode(path, new)
    path.parent.mkdir(parents=True, exist_ok=True)
    new.replace(path)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """For a path that is known to be ours: a file to fill, which then takes its place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(_partial_name(path.suffix))
    try:
        yield temporary
        _put_in_place(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as temporary:
        temporary.write_bytes(text.encode())


def create_files(texts: Mapping[Path, str]) -> None:
    targets = {path: writable_folder(path.parent) / path.name for path in texts}
    for path, target in targets.items():
        if os.path.lexists(target):
            raise InputError(f"{path} already exists; name another file.")
    for path, target in targets.items():
        write_text(target, texts[path])


def remove_partial_files(folder: Path) -> None:
    """What a killed `atomic_file` left in this folder."""
    for leftover in folder.glob(".partial-*"):
        if _PARTIAL.fullmatch(leftover.name) and leftover.is_file():
            leftover.unlink(missing_ok=True)


def checksums(folder: Path) -> dict[str, str]:
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {file.relative_to(folder).as_posix(): file_digest(file) for file in files}


def write_json(content: object, path: Path) -> None:
    path.write_bytes((json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode())


class Target:
    """A folder that is written as a whole, with an index in JSON that records its files.

    `listed` takes the record from the index, and raises if that index is not ours. Given `names`,
    the files that may be written, the folder can hold others too; without, it must be all ours.
    """

    def __init__(
        self,
        location: Location,
        index: str,
        listed: Callable[[Any], Record],
        names: Iterable[str] | None = None,
    ) -> None:
        self.path, self._index, self._listed = writable_folder(location), index, listed
        if names is None:
            present = {entry.name for entry in self.path.glob("*")} - {_FINDER_LITTER}
            names = [name for name in present if not _PARTIAL.fullmatch(name)]
        refuse_to_replace(self.path, [*names, index], self._ours())

    def _ours(self) -> set[str]:
        ours = set()
        # A run that was killed while it moved its files in has left their index behind.
        for index in (self.path / self._index, *self.path.glob(f".partial-*/{self._index}")):
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                record = {**self._listed(json.loads(index.read_bytes()))}
                if index.parent == self.path:
                    record[self._index] = None
                ours |= {
                    name
                    for name, checksum in record.items()
                    if (self.path / name).resolve().is_relative_to(self.path)
                    and is_intact(self.path / name, checksum)
                }
        return ours

    @contextmanager
    def replaced(self) -> Iterator[Path]:
        """An empty folder to fill. If that goes well, its files take the place of the old ones."""
        staging = self.path / _partial_name()
        staging.mkdir(parents=True)
        try:
            yield staging
            files = (file for file in staging.rglob("*") if file.is_file())
            new, old = {file.relative_to(staging).as_posix() for file in files}, self._ours()
            refuse_to_replace(self.path, new, old)
            for name in old - new:
                (self.path / name).unlink()
            for name in [*new - {self._index}, self._index]:
                _put_in_place(staging / name, self.path / name)
            # A run that was killed has left its files, which may hold rows that this one does not.
            for leftover in self.path.glob(".partial-*"):
                if _PARTIAL.fullmatch(leftover.name) and leftover.is_dir():
                    shutil.rmtree(leftover, ignore_errors=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

"""The user's files that a config names. They are copied as they are found, so that the digests,
the trial and the study all see one version, under names that mean the same on any machine."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.code_digest import tree_digest
from priorbench.files.digests import file_digest, value_digest
from priorbench.files.own_code import file_of
from priorbench.files.own_source import files_named, parsed, statements_behind

OWN = Path("own")  # where a study's folder keeps them
CODE = (".py", ".r", ".jl", ".m", ".sh", ".stan")
_FOLLOWED = (*CODE, ".csv", ".tsv", ".xlsx", ".parquet", ".npy", ".npz", ".rds", ".rda", ".rdata")
_MOST_BYTES, _MOST_LISTED = 500_000_000, 1000


class OwnFiles:
    def __init__(self, folder: Path = Path()) -> None:
        self.folder = Path(os.path.abspath(folder))
        self.listed: list[str] = []  # under `files`, for all own code
        self.shapes: dict[str, Any] = {}  # of the conditions whose data must be seen to be known
        self._sources: dict[str, Path] = {}
        self._checksums: dict[str, str] = {}
        self._digests: dict[str, str] = {}

    @cached_property
    def _copy(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="priorbench-", ignore_cleanup_errors=True)

    @property
    def home(self) -> Path:
        return Path(self._copy.name)

    def discard(self) -> None:
        self._copy.cleanup()

    @property
    def facts(self) -> dict[str, Any]:
        """What lets a study be planned without the files."""
        found = {"files": self._checksums, "digests": self._digests, "shapes": self.shapes}
        return {key: dict(sorted(part.items())) for key, part in found.items() if part}

    def _source(self, path: str) -> Path:
        return self._sources.get(path) or Path(
            os.path.normpath(self.folder / os.path.expanduser(path))
        )

    def add(self, path: str) -> str:
        """Returns the name that the file has in the study."""
        source = self._source(path)
        name = next(n for n in self._names_for(source) if self._sources.get(n, source) == source)
        if name not in self._sources:
            try:
                if source.stat().st_size > _MOST_BYTES:
                    raise InputError(
                        f"{path} is larger than the limit of {_MOST_BYTES // 10**6} MB."
                    )
                (self.home / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, self.home / name)
            except OSError as error:
                cause = f"Cannot read {path}: {error.strerror or error}"
                raise InputError(f"{cause}. Paths are relative to the config.") from None
            self._sources[name], self._checksums[name] = source, file_digest(self.home / name)
        return name

    def add_listed(self, paths: Iterable[str]) -> list[str]:
        """A folder stands for its files, but for hidden and compiled ones."""
        for path in paths:
            source = self._source(path)
            inside = (f for f in source.rglob("*") if f.is_file() and f.suffix != ".pyc")
            shown = (str(f) for f in inside if "/." not in f"/{f.relative_to(source)}")
            found = sorted(islice(shown, _MOST_LISTED + 1)) if source.is_dir() else [path]
            if len(self.listed) + len(found) > _MOST_LISTED:
                raise InputError(
                    f"with {path} there are over {_MOST_LISTED:,}, which is the limit."
                )
            self.listed += map(self.add, found)
        return self.listed

    def add_options(self, options: Any) -> None:
        """An option of own code may name a file."""
        for text in filter(_is_inward, _texts_in(options)):
            if os.path.isfile(self.folder / text):
                self._digests[text] = value_digest(self._used([self.add(text)]))

    def _names_for(self, source: Path) -> Iterable[str]:
        if source.is_relative_to(self.folder):
            yield source.relative_to(self.folder).as_posix()
        for number in count(1):
            yield f"outside/{source.parent.name}{f'-{number}' * (number > 1)}/{source.name}"

    def add_code(self, reference: str) -> str:
        """For FILE.py:NAME, or the same with a module, which may be such a file."""
        source, _, function = reference.rpartition(":")
        if not source or not function.isidentifier():
            raise InputError(f"Write FILE.py:NAME or MODULE:NAME, not {reference!r}.")
        if not file_of(reference):
            source = source.replace(".", "/") + ".py"
            if not os.path.isfile(self._source(source)):
                return reference
        name = self.add(source)
        reference = f"{name}:{function}"
        if reference not in self._digests:
            statements = statements_behind((self.home / name).read_bytes(), reference)
            # The whole file must load, though only part of it counts.
            self._used([name])
            used = self._used(self._beside(name, files_named(statements)))
            self._digests[reference] = value_digest([tree_digest(statements), used])
        return reference

    def add_command(self, words: Sequence[str]) -> list[str]:
        """Each word that names a file is one of the user's, but for an installed program."""
        program, *rest = words
        installed = shutil.which(program) and (os.sep not in program or Path(program).is_absolute())
        if not installed and not os.access(self._source(program), os.X_OK):
            raise InputError(f"The program {program!r} is not installed, or may not be run.")
        files = {} if installed else {0: self.add(program)}
        for place, word in enumerate(rest, 1):
            is_script = " " not in word and word.lower().endswith(CODE) and "=" not in word
            if is_script or os.path.isfile(self._source(word)):
                files[place] = self.add(word)
        words = ["./" * (n == 0) + files[n] if n in files else w for n, w in enumerate(words)]
        self._digests[" ".join(words)] = value_digest(self._used(files.values()))
        return words

    def _beside(self, name: str, words: Iterable[str]) -> list[str]:
        """The files of code or data that these words in a file of code may mean. A path may be
        put together, so each is also looked for in the folders that the words name."""
        paths = [*filter(_is_inward, {word.strip("/"): None for word in words})]
        places = [self._sources[name].parent, self.folder]
        places += [
            place / path for path in paths for place in places if os.path.isdir(place / path)
        ]
        files = [path for path in paths if path.lower().endswith(_FOLLOWED)]
        found = (str(place / path) for path in files for place in places)
        return [self.add(path) for path in found if os.path.isfile(path)]

    def _used(self, names: Iterable[str]) -> dict[str, str]:
        """The digests of these files, of the listed ones, and of all that they name in turn."""
        used, waiting = {}, [*names, *self.listed]
        while waiting:
            if (name := waiting.pop()) in used:
                continue
            used[name], file = self._checksums[name], self.home / name
            if name.endswith(".py"):
                statements = parsed(file.read_bytes(), name)
                used[name] = tree_digest(statements)
                waiting += self._beside(name, files_named(statements))
            elif name.lower().endswith(CODE):
                text = file.read_text(errors="replace")
                quoted = re.findall(r"""["']([^"'\n]+)["']""", text)
                bare = re.findall(r"(?:\$\w+)?([\w./-]+)", text) if name.endswith(".sh") else []
                waiting += self._beside(name, [*quoted, *bare])
        return used


def _is_inward(path: str) -> bool:
    return bool(path) and not os.path.isabs(path) and ".." not in Path(path).parts


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


def own_facts(config: Mapping[str, Any], kind: str) -> dict[str, Any]:
    return dict(config.get("own", {}).get(kind, {}))


def digest_of(
    config: Mapping[str, Any], source: str | list[str], options: Any = None
) -> str | None:
    """Of a file, a reference or a command, and any files that its options name. None for what is
    installed."""
    own, key = config.get("own", {}), source if isinstance(source, str) else " ".join(source)
    found: str | None = own.get("digests", {}).get(key) or own.get("files", {}).get(key)
    named = [own["digests"][text] for text in _texts_in(options) if text in own.get("digests", {})]
    return value_digest([found, named]) if named else found

"""The user's files that a config names, and those that loading its code opens.

They are copied as they are found, so that the digests, the trial and the study all see one version,
under names that mean the same on any machine. What only a fit opens is noted as the fit runs: see
`priorbench.user_code.usage`.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest, value_digest
from priorbench.user_code.calling import check_definition, file_of
from priorbench.user_code.command_folder import is_inward, possible_files
from priorbench.user_code.process import in_own_process
from priorbench.user_code.usage import content_digest, usage_of
from priorbench.user_code.workspace import CODE, original, write_origins

_MOST_BYTES, _MOST_LISTED = 500_000_000, 1000


class OwnFiles:
    def __init__(self, folder: Path = Path()) -> None:
        self.folder = Path(os.path.abspath(folder))
        self.listed: list[str] = []  # under `files`, for all own code
        self.shapes: dict[str, Any] = {}  # of the conditions whose data must be seen to be known
        self.origins = {".": self.folder}  # the user's folder behind each of ours
        self.sources: dict[str, Path] = {}
        self._checksums: dict[str, str] = {}
        self._digests: dict[str, str] = {}

    @cached_property
    def _copy(self) -> tempfile.TemporaryDirectory[str]:
        copy = tempfile.TemporaryDirectory(prefix="priorbench-", ignore_cleanup_errors=True)
        write_origins(self.origins, Path(copy.name))
        return copy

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
        if "\0" in path:
            raise InputError(f"{path!r} is not a file's name.")
        return self.sources.get(path) or Path(
            os.path.normpath(self.folder / os.path.expanduser(path))
        )

    def add(self, path: str) -> str:
        """Returns the name that the file has in the study."""
        source = self._source(path)
        name = next(n for n in self._names_for(source) if self.sources.get(n, source) == source)
        if name not in self.sources:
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
            self.sources[name], self._checksums[name] = source, file_digest(self.home / name)
            if not source.is_relative_to(self.folder):
                self.origins.setdefault(str(Path(*Path(name).parts[:2])), source.parent)
                write_origins(self.origins, self.home)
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

    def _names_for(self, source: Path) -> Iterator[str]:
        for name, folder in self.origins.items():
            if source.is_relative_to(folder):
                yield (name / source.relative_to(folder)).as_posix()
        for number in count(1):
            name = f"outside/{source.parent.name}" + (f"-{number}" if number > 1 else "")
            # A challenge has such folders already, from its parent.
            if name not in self.origins and not (self.folder / name).exists():
                yield f"{name}/{source.name}"

    def add_code(self, reference: str) -> str:
        """For FILE.py:NAME, or the same with a module, which may be such a file."""
        source, _, function = reference.rpartition(":")
        if not source or not function.isidentifier():
            raise InputError(f"Write FILE.py:NAME or MODULE:NAME, not {reference!r}.")
        file = source if file_of(reference) else source.replace(".", "/") + ".py"
        if file_of(reference) or os.path.isfile(self._source(file)):
            reference = f"{self.add(file)}:{function}"
        if reference not in self._digests:
            in_own_process(reference, self.home, check_definition, reference, self.home)
            loaded = [name for name in usage_of(reference, self.home).files if is_inward(name)]
            paths = [original(name, self.origins) for name in loaded]
            self._note_digest(reference, [self.add(str(path)) for path in paths if path.is_file()])
        return reference

    def add_command(self, words: Sequence[str]) -> list[str]:
        """Returns the words, with each of the user's files under its name in the study."""
        program, *arguments = words
        installed = None
        if os.sep not in program or Path(program).is_absolute():
            installed = shutil.which(program.replace("\0", ""))
        if not installed and not os.access(self._source(program), os.X_OK):
            raise InputError(f"The program {program!r} is not installed, or may not be run.")
        words = [program if installed else f"./{self.add(program)}"]
        words += map(self._add_argument, arguments)
        texts = filter(is_inward, possible_files(words, None))
        named = [self.add(text) for text in texts if os.path.isfile(self._source(text))]
        self._note_digest(" ".join(words), named, installed and file_digest(Path(installed)))
        return words

    def _add_argument(self, word: str) -> str:
        is_script = word.lower().endswith(CODE) and " " not in word and "=" not in word
        if is_script or os.path.isfile(self._source(word)):
            return self.add(word)
        flag, _, value = word.partition("=")
        return f"{flag}={self.add(value)}" if os.path.isfile(self._source(value)) else word

    def _note_digest(self, key: str, names: Iterable[str], more: object = None) -> None:
        digests = {name: content_digest(self.home / name) for name in [*names, *self.listed]}
        self._digests[key] = value_digest([sorted(digests.items()), more])


def own_facts(config: Mapping[str, Any], kind: str) -> dict[str, Any]:
    return dict(config.get("own", {}).get(kind, {}))


def digest_of(config: Mapping[str, Any], source: str | list[str]) -> str | None:
    """Of a table, a reference to Python or a command."""
    own, key = config.get("own", {}), source if isinstance(source, str) else " ".join(source)
    found: str | None = own.get("digests", {}).get(key) or own.get("files", {}).get(key)
    return found

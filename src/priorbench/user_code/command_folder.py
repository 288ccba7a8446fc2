"""The folder in which a user's command runs.

What another program opens cannot be watched. So its folder holds only the files that it is known to
need: those that its words and options name, those listed under `files`, and those that it asks for,
by failing with their name. It cannot then depend on a file that we know nothing of, unless by an
absolute path.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from priorbench.user_code.usage import content_digest, usage_of
from priorbench.user_code.workspace import CODE, original, origins_of

_LACKS_A_FILE = re.compile(
    r"no such file|not found|not exist|cannot open|can.t open|no module", re.IGNORECASE
)
_QUOTED_OR_BARE = re.compile(r"""(?<=['"‘`])[^'"’`\n]+(?=['"’`])|[^\s'"‘’`:,()]+""")


def possible_files(words: Iterable[str], options: Any) -> Iterator[str]:
    """Each word, each value of a `--flag=value`, and each text among the options."""
    for word in words:
        yield word
        if "=" in word:
            yield word.partition("=")[2]
    if isinstance(options, str):
        yield options
    elif isinstance(options, dict | list):
        for part in options.values() if isinstance(options, dict) else options:
            yield from possible_files([], part)


def is_inward(path: str) -> bool:
    return bool(path) and not Path(path).is_absolute() and ".." not in Path(path).parts


class CommandFolder:
    def __init__(self, reference: str, home: Path, names: Iterable[str]) -> None:
        self._scratch = tempfile.TemporaryDirectory(
            prefix="priorbench-", ignore_cleanup_errors=True
        )
        self.path = Path(self._scratch.name).resolve()
        self._home, self._usage = home, usage_of(reference, home)
        for name in names:
            self._supply(name)

    def supply_missing(self, output: str) -> bool:
        """Add the user's files that a failed command says it lacks. False if there are none."""
        lines = [line for line in output.splitlines() if _LACKS_A_FILE.search(line)]
        words: list[str] = _QUOTED_OR_BARE.findall("\n".join(lines).replace(f"{self.path}/", ""))
        # Python names a module, which it looks for beside the script.
        folders = {file.parent.relative_to(self.path) for file in self.path.rglob("*.py")}
        modules = re.findall(r"No module named '([\w.]+)'", output)
        has_grown = False
        for module in modules:
            for folder in folders:
                stem = folder / module.replace(".", "/")
                words += [f"{stem}.py", f"{stem}/__init__.py"]
                # A package needs no __init__.py.
                is_package = original(str(stem), origins_of(self._home)).is_dir()
                if is_package and not (self.path / stem).exists():
                    (self.path / stem).mkdir(parents=True)
                    has_grown = True
        supplied = [word for word in filter(is_inward, words) if self._supply(word)]
        return has_grown or bool(supplied)

    def _supply(self, name: str) -> bool:
        name = os.path.normpath(name)
        if Path(name).is_absolute() and os.path.isfile(name):  # noqa: PTH113
            self._usage.files[name] = str(content_digest(Path(name)))
        if not is_inward(name) or os.path.lexists(self.path / name):
            return False
        sources = (self._home / name, original(name, origins_of(self._home)))
        source = next((file for file in sources if os.path.isfile(file)), None)  # noqa: PTH113
        if source is None:
            return False
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.lower().endswith(CODE) or os.access(source, os.X_OK):
            # Code often looks beside its own resolved path.
            shutil.copy(source, self.path / name)
        else:
            (self.path / name).symlink_to(source)
        self._usage.files[name] = str(content_digest(source))
        return True


@cache
def folder_for(reference: str, home: Path, names: tuple[str, ...]) -> CommandFolder:
    return CommandFolder(reference, home, names)

"""From the words of a command line to the entries of a challenge's new methods."""

import inspect
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, errors_at
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.config.yaml_file import parse_yaml
from priorbench.user_code.calling import file_of, own_definition
from priorbench.user_code.process import end_processes, in_own_process
from priorbench.user_code.workspace import CODE

Entry = dict[str, Any]


def newcomers_of(methods: Sequence[str], commands: Sequence[str]) -> list[Entry]:
    """Their files have absolute paths, as the challenge's config lies elsewhere."""
    if not methods and not commands:
        raise InputError("Name a new method, with --method or --command.")
    entries = []
    for given in methods:
        with errors_at(f"--method {given}"):
            entries.append(_method(given))
    for given in commands:
        with errors_at(f"--command {given}"):
            entries.append(_command(given))
    return [_with_absolute_paths(entry) for entry in entries]


def _method(given: str) -> Entry:
    if given.lstrip().startswith("{"):
        entry = parse_yaml(given)
        if "name" not in entry:
            raise InputError("give it a name, as in {name: mine, function: 'mine.py:fit'}.")
        if "inherited" in entry:
            raise InputError("a new method is not inherited.")
        return dict(entry)
    if ":" not in given:
        return {"name": given}
    files = OwnFiles()
    try:
        reference = files.add_code(given)
        key = in_own_process(reference, files.home, _key_of, reference, files.home)
    finally:
        end_processes()
        files.discard()
    return {"name": given.rpartition(":")[2], key: given}


def _key_of(reference: str, home: Path) -> str:
    """A class is an estimator, and so is what a function gives that needs no data."""
    found = own_definition(reference, home)
    if inspect.isclass(found):
        return "estimator"
    try:
        inspect.signature(found).bind()
    except TypeError:
        return "function"
    return "estimator"


def _command(given: str) -> Entry:
    try:
        words = shlex.split(given)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    if not words:
        raise InputError("it is empty.")
    script = next((word for word in words if word.lower().endswith(CODE)), words[0])
    return {"name": Path(script).stem, "command": words}


def _with_absolute_paths(entry: Entry) -> Entry:
    entry = dict(entry)
    for key in entry.keys() & {"function", "estimator", "prior"}:
        source, _, name = str(entry[key]).rpartition(":")
        file = Path(file_of(str(entry[key])) or source.replace(".", "/") + ".py").expanduser()
        if source and (file_of(str(entry[key])) or file.is_file()):
            entry[key] = f"{file.absolute()}:{name}"
    if isinstance(entry.get("command"), list):
        entry["command"] = [_absolute(str(word)) for word in entry["command"]]
    return entry


def _absolute(word: str) -> str:
    flag, equals, value = word.rpartition("=")
    return f"{flag}{equals}{Path(value).absolute()}" if os.path.isfile(value) else word  # noqa: PTH113

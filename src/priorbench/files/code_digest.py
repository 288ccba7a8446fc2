"""Digests of code, which decide what is refitted and recompiled.

The digest of our code covers the syntax trees of whole modules: those that are named, and all that
they import from this package. Comments, docstrings and the wording of errors and of `Words(...)`
are left out. A module that is loaded by name cannot be seen, and must be among those named.
"""

import ast
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.cache_folder import cache_folder
from priorbench.files.digests import file_digest, value_digest
from priorbench.files.writing import write_text

PACKAGE = Path(__file__).parents[1]
_OWN_CHECKSUM = file_digest(Path(__file__))
# This and the package itself import everything, to look it up by name. What is looked up is named
# by its user. The registry's own code counts, since it hands out the options.
_REGISTRY = "priorbench.methods.registry"


def code_digest(references: Iterable[str], wording: bool = False) -> str:
    """A reference is a module, or "module:name". `wording` is for code whose words are output."""
    modules = sorted(imported_by(references))
    return value_digest([(module, _module_digest(module, wording)) for module in modules])


def syntax_digest(source: str | bytes, wording: bool = True) -> str:
    return value_digest(_outline(ast.parse(source), wording))


def imported_by(references: Iterable[str]) -> set[str]:
    """These modules, and all of ours that they import, at any depth and inside functions too."""
    found: set[str] = set()
    waiting = [reference.partition(":")[0] for reference in references]
    while waiting:
        module = waiting.pop()
        if module not in found and module != "priorbench":
            found.add(module)
            waiting += [
                module.rpartition(".")[0],
                *([] if module == _REGISTRY else _imports(module)),
            ]
    return found


def _file_of(module: str) -> Path:
    place = PACKAGE.parent.joinpath(*module.split("."))
    return place / "__init__.py" if place.is_dir() else place.with_suffix(".py")


@cache
def _tree(source: str) -> ast.Module:
    return ast.parse(source)


def _remembered(module: str, what: str, compute: Callable[[ast.Module], Any]) -> Any:
    """Every job needs these, and parsing is slow. So they are kept, under the checksums of the
    module's source and of this file, which are all that they depend on."""
    source = _file_of(module).read_text("utf-8")
    key = value_digest([module, what, source, _OWN_CHECKSUM])
    file = cache_folder() / "digests" / f"{key}.json"
    with suppress(OSError, ValueError):
        return json.loads(file.read_bytes())
    value = compute(_tree(source))
    # A full disk costs only the next start.
    with suppress(OSError, InputError):
        write_text(file, json.dumps(value))
    return value


@cache
def _module_digest(module: str, wording: bool) -> str:
    what = "digest with wording" if wording else "digest"
    return str(_remembered(module, what, lambda tree: value_digest(_outline(tree, wording))))


@cache
def _imports(module: str) -> list[str]:
    names = _remembered(module, "imports", lambda tree: list(_imported_names(module, tree)))
    return [name for name in names if name.startswith("priorbench.") and _file_of(name).is_file()]


def _imported_names(module: str, tree: ast.Module) -> Iterator[str]:
    package = module if _file_of(module).stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)


def _outline(node: Any, wording: bool) -> Any:
    """A tree as plain lists, which unlike `ast.dump` are the same under any Python."""
    if isinstance(node, list):
        return [_outline(part, wording) for part in node if not _is_docstring(part)]
    if not isinstance(node, ast.AST):
        return repr(node)
    if not wording and isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return ["Raise", _outline(node.exc.func, wording)]
    if not wording and isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Words":
        return "Words"
    fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
    return [type(node).__name__, *([name, _outline(value, wording)] for name, value in fields)]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

"""A digest of code that changes when, and only when, what the code computes could.

It covers the syntax trees of the top-level definitions that are reached from some roots, and the
other statements of their modules and packages. Comments, docstrings and the wording of errors
never count. What is loaded by name cannot be seen, and must be among the roots.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from priorbench.files.digests import value_digest

PACKAGE = Path(__file__).parents[1]
# These keep, find or word things, and compute no number.
_PLUMBING = (
    *("priorbench.core.errors", "priorbench.files.writing", "priorbench.files.code_digest"),
    *("priorbench.numerics.compile_cache", "priorbench.methods.registry"),
)
_UNREAD_FIELDS = {"annotation", "returns", "type_comment", "kind", "ctx"}
_ON_IMPORT = ""  # the name for a module's statements that define nothing
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def code_digest(roots: Iterable[str], wording: bool = False) -> str:
    """A root is "module:name", or a module. Without `wording`, prose is left out too."""
    return value_digest(sorted(_summary(found, wording)[0] for found in reached(roots, wording)))


def tree_digest(statements: list[ast.stmt]) -> str:
    """Of a user's own code: all of it but its comments and docstrings."""
    return value_digest(_outline(statements, wording=True, errors=True))


def reached(roots: Iterable[str], wording: bool = False) -> set[str]:
    found: set[str] = set()
    waiting = [found for root in roots for found in ([root] if ":" in root else _locate(root))]
    while waiting:
        reference = waiting.pop()
        if reference not in found and not reference.startswith(_PLUMBING):
            found.add(reference)
            waiting += _summary(reference, wording)[1]
    return found


def _file_of(module: str) -> Path | None:
    first, *rest = module.split(".")
    place = PACKAGE.joinpath(*rest)
    files = (place / "__init__.py", place.with_suffix(".py")) if first == "priorbench" else ()
    return next((file for file in files if file.is_file()), None)


@cache
def _index(module: str) -> tuple[dict[str, list[ast.stmt]], dict[str, set[str]]]:
    """A module's statements by the name they define, and what each imported name stands for."""
    file = _file_of(module)
    assert file, module
    tree = ast.parse(file.read_bytes())
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    defined, imported = defaultdict(list), defaultdict(set)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                imported[alias.asname or alias.name].add(f"{source}.{alias.name}")
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                imported[alias.asname or top].add(alias.name if alias.asname else top)
    for statement in tree.body:
        target = statement.targets[0] if isinstance(statement, ast.Assign) else None
        target = statement.target if isinstance(statement, ast.AnnAssign) else target
        name = statement.name if isinstance(statement, _Definition) else getattr(target, "id", "")
        defined[name].append(statement)
    return dict(defined), dict(imported)


@cache
def _summary(reference: str, wording: bool) -> tuple[str, list[str]]:
    """A definition's own digest, and the definitions that it refers to."""
    module, _, name = reference.partition(":")
    defined, imported = _index(module)
    used = {name} & imported.keys()
    outline = _outline(defined.get(name, []), wording, used=used)
    if not outline and not used and name != _ON_IMPORT:
        raise LookupError(f"There is no {reference}.")
    targets = set()
    for dotted in used:
        first, dot, rest = dotted.partition(".")
        if first in defined:
            targets.add(f"{module}:{first}")
        for origin in imported.get(first, ()):
            targets.update(_locate(origin + dot + rest))
    outer = module if name else module.rpartition(".")[0]
    ours = [target for target in targets if ":" in target] + [f"{outer}:"] * bool(outer)
    return value_digest([reference, outline, sorted(targets)]), ours


def _locate(dotted: str) -> Iterator[str]:
    """The definitions behind a dotted name. Another library's name stands for itself."""
    module, *rest = dotted.split(".")
    while rest and _file_of(f"{module}.{rest[0]}"):
        module += f".{rest.pop(0)}"
    if not _file_of(module):
        yield dotted
        return
    defined, imported = _index(module)
    named = [name for name in rest[:1] if name in defined or name in imported]
    # A module that is handed on whole may be used for anything in it.
    yield from (f"{module}:{name}" for name in named or defined)


def _outline(node: Any, wording: bool, errors: bool = False, used: set[str] | None = None) -> Any:
    """A tree as plain lists, the same under any Python. The names it reads are added to `used`."""
    if isinstance(node, list):
        parts = (_outline(part, wording, errors, used) for part in node)
        return [part for part in parts if part is not None]
    if not isinstance(node, ast.AST):
        return repr(node)
    if used is not None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return None
        if dotted := _dotted(node):
            used.add(dotted)
            return dotted
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return None
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call) and not errors:
        return ["raise", _dotted(node.exc.func)]
    if not wording and _is_wording(node):
        return "words"
    # Text that is compared, looked up or hashed into a seed is more than wording.
    seeds = isinstance(node, ast.Call) and _dotted(node.func).startswith("named_")
    wording = wording or seeds or isinstance(node, ast.Compare | ast.Subscript)
    fields = (pair for pair in ast.iter_fields(node) if pair[0] not in _UNREAD_FIELDS)
    parts = (
        [field, _outline(value, wording or field == "keys", errors, used)]
        for field, value in fields
        if value is not None
    )
    return [type(node).__name__, *(part for part in parts if part[1] != [])]


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _is_wording(node: ast.AST) -> bool:
    """Text with a space in it, a `Words(...)`, or a function whose name begins with describe."""
    if isinstance(node, ast.JoinedStr):
        return any(map(_is_wording, node.values))
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and " " in node.value
    if isinstance(node, ast.Call):
        return _dotted(node.func) == "Words"
    return isinstance(node, ast.FunctionDef) and node.name.lstrip("_").startswith("describe")

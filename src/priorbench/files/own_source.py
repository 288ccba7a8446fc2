"""What part of a user's own file a function may run. In doubt, a statement counts."""

import ast
from collections.abc import Iterator

from priorbench.core.errors import InputError, unknown

_DEFINITION = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SEES_EVERYTHING = {"globals", "vars", "eval", "exec", "__name__"}


def parsed(source: str | bytes, file: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from None


def statements_behind(source: str | bytes, reference: str) -> list[ast.stmt]:
    """For FILE.py:NAME: the file, less the definitions and imports that NAME does not lead to."""
    file, _, name = reference.rpartition(":")
    body = [part for whole in parsed(source, file) for part in _parts(whole)]
    bound = {id(statement): _binds(statement) for statement in body}
    if name not in {
        word for statement in body for word in (*bound[id(statement)], *_words(statement))
    }:
        defined = (node.name for node in body if isinstance(node, _DEFINITION))
        raise unknown(f"function in {file}", name, defined)
    wanted = {name}
    while True:
        kept = [s for s in body if not bound[id(s)] or bound[id(s)] & wanted]
        mentioned = wanted.union(*map(_words, kept))
        if mentioned & _SEES_EVERYTHING:
            return body
        if mentioned == wanted:
            return kept
        wanted = mentioned


def _parts(statement: ast.stmt) -> Iterator[ast.stmt]:
    """An import of several names is one for each, and a script's main block never runs."""
    if isinstance(statement, ast.ImportFrom):
        for alias in statement.names:
            yield ast.ImportFrom(statement.module, [alias], statement.level)
    elif isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'":
        yield from statement.orelse
    else:
        yield statement


def _binds(statement: ast.stmt) -> set[str]:
    """The names that it only defines. Empty if it may do more, as a decorator may."""
    if isinstance(statement, _DEFINITION):
        return set() if statement.decorator_list else {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(a.asname or a.name).partition(".")[0] for a in statement.names} - {"*"}
    if isinstance(statement, ast.Assign) and all(
        isinstance(t, ast.Name) for t in statement.targets
    ):
        calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
        return set() if calls else {ast.unparse(target) for target in statement.targets}
    return set()


def _words(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names | {node.name for node in nodes if isinstance(node, _DEFINITION)}


def files_named(statements: list[ast.stmt]) -> Iterator[str]:
    """Every relative path that these may import or open. Most will not exist."""
    for node in (node for statement in statements for node in ast.walk(statement)):
        modules = []
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        for parts in (module.strip(".").split(".") for module in modules):
            for path in ("/".join(parts[: depth + 1]) for depth in range(len(parts))):
                yield from (f"{path}.py", f"{path}/__init__.py")

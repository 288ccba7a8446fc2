"""Read a config as YAML 1.2, with limits on its size."""

import io
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from priorbench.core.errors import InputError

_MOST_BYTES = 1_000_000
_MOST_VALUES = 5_000_000
MOST_DEPTH = 10
TOO_DEEP = f"A config may be nested at most {MOST_DEPTH} levels deep."
# The values of these keys are names, paths or words: 007 and 1.10 stay as they were typed.
TEXT_KEYS = {
    *("name", "label", "title", "question", "about", "caption", "source", "differs", "by"),
    *("reference", "conditions", "methods", "priors", "tested_by", "grid", "measure", "x"),
    *("command", "files", "path", "response", "formula", "drop", "factors", "missing"),
    *("sheet", "encoding", "separator"),
}
_TAG = "tag:yaml.org,2002:"
_NOT_IN_THE_CORE_SCHEMA = (f"{_TAG}timestamp", f"{_TAG}value")


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError("A config may be at most 1 MB.")
        return parse_yaml(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the config: {error.strerror}.") from error


def read_values(given: Any, key: str = "") -> Any:
    """Snakemake hands over the values of --config as text."""
    if isinstance(given, dict):
        return {name: read_values(value, name) for name, value in given.items()}
    if isinstance(given, list):
        return [read_values(value, key) for value in given]
    if isinstance(given, str) and key not in TEXT_KEYS and re.fullmatch(r"[\w.+-]+", given):
        return parse_yaml(given)
    return given


def parse_yaml(text: bytes | str) -> Any:
    reader = YAML(typ="safe", pure=True)
    reader.max_depth = 3 * MOST_DEPTH
    try:
        root = reader.compose(text)
        if root is None:
            return None
        check_size(root, _parts_of_node)
        _keep_text(root, "", set())
        return reader.constructor.construct_document(root)
    except (RecursionError, MaxDepthExceededError):
        raise InputError(TOO_DEEP) from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"Line {line} is not valid YAML: {error.problem}.") from error
    except (YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("This is not a YAML file in UTF-8.") from error


def _keep_text(node: Node, key: str, seen: set[tuple[int, str]]) -> None:
    """Mark as text all keys, and the values of TEXT_KEYS, but for those among `options`."""
    if (id(node), key) in seen:
        return
    seen.add((id(node), key))
    if isinstance(node, ScalarNode):
        if (key in TEXT_KEYS and node.value) or node.tag in _NOT_IN_THE_CORE_SCHEMA:
            node.tag = f"{_TAG}str"
    elif isinstance(node, SequenceNode):
        for item in node.value:
            _keep_text(item, key, seen)
    else:
        names = set()
        for name, value in node.value:
            if not isinstance(name, ScalarNode) or name.value in names:
                problem = (
                    f"the key {name.value!r} appears twice"
                    if isinstance(name, ScalarNode)
                    else "a key must be a word"
                )
                raise MarkedYAMLError(problem=problem, problem_mark=name.start_mark)
            names.add(name.value)
            if name.value != "<<":
                name.tag = f"{_TAG}str"
            # The keys of these are the user's own names.
            in_options = key in ("options", "factors", "contrasts")
            in_options |= name.value.startswith(("options", "factors."))
            _keep_text(value, "options" if in_options else name.value.rpartition(".")[2], seen)


def _parts_of_node(node: Node) -> list[Any]:
    if isinstance(node, MappingNode):
        return [part for pair in node.value for part in pair]
    return node.value if isinstance(node, SequenceNode) else []


def check_size(root: Any, parts_of: Callable[[Any], list[Any]]) -> None:
    """Anchors and `times` repeat a part without copying it, so each part is sized only once."""
    sizes: dict[int, int] = {}

    def size(item: Any, depth: int) -> int:
        if depth > 3 * MOST_DEPTH:
            raise InputError(TOO_DEEP)
        if id(item) not in sizes:
            sizes[id(item)] = 1 + sum(size(part, depth + 1) for part in parts_of(item))
        if sizes[id(item)] > _MOST_VALUES:
            raise InputError(
                f"Anchors and `times` may expand a config to at most {_MOST_VALUES:,} values."
            )
        return sizes[id(item)]

    size(root, 0)


def as_yaml(config: Any) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.width = sys.maxsize  # ruamel would break a line inside a key, which is no longer YAML
    writer.dump(config, text)
    return text.getvalue()

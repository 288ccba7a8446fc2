"""Read a study's YAML and check it against the schema, naming the key at fault."""

import copy
import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from priorbench.core.errors import InputError, unknown
from priorbench.study import stages
from priorbench.study.config.locations import ROOT

_MOST_BYTES = 1_000_000
_MOST_ENTRIES = 20_000
_MOST_VALUES = 5_000_000
_MOST_DEPTH = 10
_TOO_DEEP = f"A config may be nested at most {_MOST_DEPTH} levels deep."
# These arrive as text when quoted or given with --config, and YAML 1.1 never reads 1e-3.
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")
_TRUTHS = {"true": True, "false": False}
_TEXT_KEYS = {"name", "reference", "conditions", "methods", "source", "differs", "label", "title"}
_TEXT_KEYS |= {"command", "path", "response", "formula", "drop", "factors", "sheet", "grid"}
_TEXT_KEYS |= {"priors", "missing", "about", "by", "tested_by"}


class _Loader(yaml.SafeLoader):
    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        """PyYAML takes quadratic time over nested brackets."""
        if self.flow_level > 3 * _MOST_DEPTH:
            raise InputError(_TOO_DEEP)
        super().fetch_flow_collection_start(TokenClass)

    def construct_document(self, node: Any) -> Any:
        _check_size(node, _parts_of_node)
        return super().construct_document(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Keys are kept as typed, and may not repeat: PyYAML would let the last one win."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} appears twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_number(self, node: Any) -> Any:
        """Decimal even with a leading zero, which YAML 1.1 takes for octal."""
        digits = node.value.replace("_", "")
        return int(digits) if re.fullmatch(r"[+-]?\d+", digits) else node.value


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)


def _parts_of_node(node: Any) -> list[Any]:
    if isinstance(node, yaml.MappingNode):
        return [part for pair in node.value for part in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _parts_of_value(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _check_size(root: Any, parts_of: Callable[[Any], list[Any]]) -> None:
    """Anchors and `times` repeat a part without copying it, so each part is sized only once."""
    sizes: dict[int, int] = {}

    def size(item: Any, depth: int) -> int:
        if depth > 3 * _MOST_DEPTH:
            raise InputError(_TOO_DEEP)
        if id(item) not in sizes:
            sizes[id(item)] = 1 + sum(size(part, depth + 1) for part in parts_of(item))
        if sizes[id(item)] > _MOST_VALUES:
            raise InputError(
                f"Anchors and `times` may expand a config to at most {_MOST_VALUES:,} values."
            )
        return sizes[id(item)]

    size(root, 0)


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError("A config may be at most 1 MB.")
        return yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"Cannot read the config: {error.strerror}.") from error
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"Line {line} is not valid YAML: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise InputError("This is not a YAML file in UTF-8.") from error


def validated(raw: Any) -> dict[str, Any]:
    """The config with its shorthands expanded, its defaults filled in, and nothing computed."""
    if not isinstance(raw, dict):
        raise InputError("A config must be a mapping with at least the keys name and seed.")
    _check_size(raw, _parts_of_value)
    config: dict[str, Any] = _expand({key: raw[key] for key in raw if key != "own"}, ())
    _check_size(config, _parts_of_value)
    for stage in schema()["properties"]:
        if stage in config and config[stage] is None:
            config[stage] = {}
    check_against(schema(), config)
    _fill_defaults(config, schema())
    return config


def check_against(part: dict[str, Any], value: Any, place: tuple[str, ...] = ()) -> None:
    validator = jsonschema.Draft202012Validator({"$defs": schema()["$defs"], **part})
    # A mistyped key also makes a required one go missing; the first is the better message.
    errors = validator.iter_errors(value)
    error = min(errors, key=lambda e: e.validator != "additionalProperties", default=None)
    if error is not None:
        raise InputError(f"{_place([*place, *error.absolute_path])}: {_describe(error)}")


@cache
def schema() -> dict[str, Any]:
    whole = dict(yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_bytes()))
    for name in stages.NAMES:
        section = yaml.safe_load(Path(stages.FOLDER, name, "schema.yaml").read_bytes())
        whole["$defs"] |= section.pop("$defs", {})
        whole["properties"][name] = section
    return whole


def _expand(value: Any, path: tuple[Any, ...]) -> Any:
    key = next((part for part in reversed(path) if isinstance(part, str)), None)
    if len(path) > _MOST_DEPTH:
        raise InputError(f"{_place(path)}: {_TOO_DEEP}")
    if isinstance(value, dict):
        return {str(name): _expand(item, (*path, str(name))) for name, item in value.items()}
    if isinstance(value, list):
        entries = []
        for index, item in enumerate(value):
            item = _expand(item, (*path, index))
            if isinstance(item, dict) and set(item) == {"value", "times"}:
                if not isinstance(item["times"], int) or not 0 < item["times"] <= _MOST_ENTRIES:
                    raise InputError(f"{_place((*path, index))}: times must be from 1 to 20000.")
                entries += [item["value"]] * item["times"]
                if len(entries) > _MOST_ENTRIES:
                    raise InputError(f"{_place(path)}: at most 20000 entries are allowed.")
            elif path == ("simulation", "methods") and isinstance(item, str):
                entries.append({"name": item})
            else:
                entries.append(item)
        return entries
    # Own code may tell 1.0 from 1, as scikit-learn's max_features does.
    of_code = any(str(part).partition(".")[0] == "options" for part in path[2:])
    of_code |= path[:2] == ("simulation", "methods") and "vary" in path
    if of_code and isinstance(value, float) and math.isfinite(value):
        return value
    if key in _TEXT_KEYS and not of_code:
        return str(value) if isinstance(value, int | float) else value
    if isinstance(value, str) and "groups" not in path[3:]:
        if value.lower() in _TRUTHS:
            return _TRUTHS[value.lower()]
        if _NUMBER.fullmatch(value):
            value = int(value) if value.isdigit() and len(value) < 100 else float(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{_place(path)}: {value} is not a finite number.")
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15
        else value
    )


def _place(path: Iterable[Any]) -> str:
    parts = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path]
    return "".join(parts).removeprefix(".") or "top level"


def _describe(error: Any) -> str:
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        return str(unknown("key", next(key for key in error.instance if key not in known), known))
    if error.validator in ("maxItems", "maxProperties"):
        return f"at most {error.validator_value} entries are allowed."
    if error.validator == "maxLength":
        return f"at most {error.validator_value} characters are allowed."
    if error.validator_value == "array" and isinstance(error.instance, str):
        return f"write a list, as in [{', '.join(error.instance.split()[:6])}]."
    message = error.message if len(error.message) < 200 else f"… {error.message[-200:]}"
    return f"{message}."


def _fill_defaults(value: Any, part: Any) -> None:
    if not isinstance(part, dict):
        return
    if "$ref" in part:
        part = schema()["$defs"][part["$ref"].rpartition("/")[2]]
    if isinstance(value, list):
        for item in value:
            _fill_defaults(item, part.get("items"))
    elif isinstance(value, dict):
        properties = part.get("properties", {})
        for key, described in properties.items():
            if "default" in described:
                value.setdefault(key, copy.deepcopy(described["default"]))
        for key, item in value.items():
            _fill_defaults(item, properties.get(key, part.get("additionalProperties")))

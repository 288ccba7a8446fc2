"""Check a config against the schema, naming the key at fault."""

import copy
import math
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import jsonschema
import yaml

from priorbench.core.errors import InputError, unknown
from priorbench.study.config.locations import ROOT
from priorbench.study.config.migration import migrated
from priorbench.study.config.yaml_file import MOST_DEPTH, TEXT_KEYS, TOO_DEEP, check_size
from priorbench.study.methods import PUBLIC_FUNCTIONS
from priorbench.study.stage import STAGE_NAMES, Stage

_MOST_ENTRIES = 20_000
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_OF_OWN_CODE = {"function", "estimator", "command", "generator"}
# Arguments of `fit` that name a column or a value, which may be "yes" or "007".
_OF_THE_TABLE = {"keep", "event", "exposure", "trials", "weights", "impute_with", "of", "values"}


def _parts_of_value(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def validated(raw: Any) -> dict[str, Any]:
    """The config with its shorthands expanded, its defaults filled in, and nothing computed."""
    if not isinstance(raw, dict):
        raise InputError("A config must be a mapping with at least the keys name and seed.")
    check_size(raw, _parts_of_value)
    config: dict[str, Any] = _expand({key: raw[key] for key in raw if key != "own"}, ())
    check_size(config, _parts_of_value)
    config = {key: {} if value is None else value for key, value in config.items()}
    check_against(schema(), config)
    config = migrated(config)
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
    for name in STAGE_NAMES:
        section = yaml.safe_load(Stage(name, {}).files["schema.yaml"].read_bytes())
        whole["$defs"] |= section.pop("$defs", {})
        whole["properties"][name] = section
    return whole


def _expand(value: Any, path: tuple[Any, ...], has_own_code: bool = False) -> Any:
    """Spell out `times` and bare names of methods, and give each value its type."""
    if len(path) > MOST_DEPTH:
        raise InputError(f"{_place(path)}: {TOO_DEEP}")
    if isinstance(value, dict):
        has_own_code |= bool(_OF_OWN_CODE & value.keys()) or ".py:" in str(
            value.get("prior", value.get("name"))
        )
        return {
            str(name): _expand(item, (*path, str(name)), has_own_code)
            for name, item in value.items()
        }
    if isinstance(value, list):
        entries = []
        for index, item in enumerate(value):
            item = _expand(item, (*path, index), has_own_code)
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
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{_place(path)}: {value} is not a finite number.")
    keys = [part for part in path if isinstance(part, str)]
    is_option = any(key.partition(".")[0] == "options" for key in keys[1:])
    is_option |= keys[1:2] != ["conditions"] and "vary" in keys
    if is_option and (has_own_code or isinstance(value, float)):
        # Own code may tell 1.0 from 1, as scikit-learn's max_features does, and "007" from 7.
        return value
    if set(keys[2:3]) & set(PUBLIC_FUNCTIONS) and keys[-1] in _OF_THE_TABLE:
        return value
    is_text = keys[-1].rpartition(".")[2] in TEXT_KEYS or keys == ["simulation", "estimands"]
    if is_text and not is_option and not _is_named_number(keys):
        return str(value) if isinstance(value, int | float) else value
    if isinstance(value, str) and "groups" not in keys[2:]:
        value = _as_spelt(value, truths="where" not in keys)
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value


def _is_named_number(keys: list[str]) -> bool:
    """A factor or an estimand may have the name of one of our keys, such as x."""
    return keys[1:2] == ["contrasts"] or ".".join(keys).split(".")[-2:-1] == ["factors"]


def _as_spelt(text: str, truths: bool) -> Any:
    """For a key of ours that takes no text, `yes` is true and a quoted number is a number."""
    if truths and text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    if _NUMBER.fullmatch(text):
        return int(text) if text.isdigit() and len(text) < 100 else float(text)
    return text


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
    if error.validator == "pattern" and "links" in error.absolute_path:
        return "write a relative address, or one that starts with http:// or https://."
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

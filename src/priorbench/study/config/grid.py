"""`vary`, which crosses the keys of a condition or the options of a method."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from priorbench.core.errors import InputError
from priorbench.files.digests import value_digest

_LONGEST_LEVEL = 40


class Level(NamedTuple):
    shown: Any  # in the results' column
    changes: Mapping[str, Any]  # by dotted key


def factors_of(vary: Mapping[str, Any], is_key: Callable[[str], bool]) -> dict[str, list[Level]]:
    """A list of values, or named ones. Under a name that is no key, each sets several keys."""
    factors = {}
    for key, given in vary.items():
        if isinstance(given, list):
            levels = [Level(in_short(value), {key: value}) for value in given]
        elif is_key(key) or not all(isinstance(value, dict) for value in given.values()):
            levels = [Level(name, {key: value}) for name, value in given.items()]
        else:
            levels = [Level(name, changes) for name, changes in given.items()]
        if len({str(level.shown) for level in levels}) < len(levels):
            raise InputError(f"vary.{key}: a level is listed twice.")
        factors[key] = levels
    return factors


def in_short(value: Any) -> Any:
    if isinstance(value, dict):
        named = ("kind", "pattern")
        parts = (f"{in_short(v)}" if k in named else f"{k} {in_short(v)}" for k, v in value.items())
    elif isinstance(value, list):
        parts = (str(in_short(item)) for item in value)
    else:
        return "none" if value is None else value
    text = ", ".join(parts)
    return text if len(text) <= _LONGEST_LEVEL else f"{text[:30]}… {value_digest(value)[:6]}"


def size_of(vary: Mapping[str, Any]) -> int:
    return math.prod(map(len, vary.values()))


def crossed(
    name: str, base: Mapping[str, Any], factors: Mapping[str, list[Level]]
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each combination's name, levels and keys. With no factor, the base is the only one."""
    for levels in product(*factors.values()):
        shown = {key: level.shown for key, level in zip(factors, levels, strict=True)}
        inside = ",".join(f"{key}={value}" for key, value in shown.items())
        yield f"{name}[{inside}]" if shown else name, shown, changed(base, *levels)


def changed(base: Mapping[str, Any], *levels: Level) -> dict[str, Any]:
    changes = [change for level in levels for change in level.changes.items()]
    if len(dict(changes)) < len(changes):
        raise InputError("vary: two factors set the same key.")
    merged = dict(base)
    # A part of a key is set after the whole, whichever was typed first.
    for dotted, value in sorted(changes, key=lambda change: change[0].count(".")):
        merged = _with(merged, dotted.split("."), value, dotted)
    return merged


def _with(whole: Any, path: list[str], value: Any, dotted: str) -> Any:
    if not path:
        return value
    whole = {"kind": whole} if isinstance(whole, str) else whole
    if not isinstance(whole, dict):
        raise InputError(f"vary.{dotted}: what comes before {path[0]!r} has no keys.")
    return whole | {path[0]: _with(whole.get(path[0], {}), path[1:], value, dotted)}

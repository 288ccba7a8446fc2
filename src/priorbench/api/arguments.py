"""The types of the public functions' arguments, checked before any work is done."""

import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.errors import InputError


class _Kind(NamedTuple):
    accepts: Callable[[Any], bool]
    description: str


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not _is_flag(value)


def _is_name(value: Any) -> bool:
    """A frame's columns may be labelled by numbers."""
    return isinstance(value, str) or _is_whole(value)


def _is_list(value: Any) -> bool:
    is_collection = isinstance(value, Collection) and not isinstance(value, str | bytes)
    return is_collection and getattr(value, "ndim", 1) == 1


def _is_names(value: Any) -> bool:
    return _is_name(value) or (_is_list(value) and all(map(_is_name, value)))


def _is_labels(value: Any) -> bool:
    is_ordered = _is_list(value) and not isinstance(value, set | Mapping)
    return is_ordered and all(map(np.isscalar, value))


def _is_chances(value: Any) -> bool:
    return _is_list(value) and all(isinstance(one, Real) and 0 < float(one) < 1 for one in value)


def _is_options(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(key, str) for key in value)


def _or_none(kind: _Kind) -> _Kind:
    return kind._replace(accepts=lambda value: value is None or kind.accepts(value))


_TEXT = _Kind(lambda value: isinstance(value, str), "text")
_FLAG = _Kind(_is_flag, "True or False")
_WHOLE = _Kind(_is_whole, "a whole number")
_NUMBER = _Kind(lambda value: isinstance(value, Real) and not _is_flag(value), "a number")
_COLUMN = _or_none(_Kind(_is_name, "the name of a column of the data"))
_NAMES = _or_none(_Kind(_is_names, "a name or a list of names"))
_OPTIONS = _or_none(_Kind(_is_options, "a dict of names and values, such as {'nu': 3}"))

# An argument's name means one thing wherever it is used. The rest are checked where they are used.
_KINDS = {
    **dict.fromkeys(("response", "exposure", "trials", "weights"), _COLUMN),
    **dict.fromkeys(("keep", "drop", "factors", "impute_with"), _NAMES),
    **dict.fromkeys(("model", "against"), _Kind(_is_names, "a name or a list of names")),
    **dict.fromkeys(("formula", "family", "link", "engine", "search"), _or_none(_TEXT)),
    **dict.fromkeys(("by", "heredity", "model_prior", "rule", "kind", "units"), _TEXT),
    **dict.fromkeys(("standardize", "guard", "drop_missing", "impute", "curves", "refit"), _FLAG),
    **dict.fromkeys(("exponentiate", "rows", "intercepts"), _FLAG),
    **dict.fromkeys(("cores", "max_iterations", "max_size", "folds"), _or_none(_WHOLE)),
    **dict.fromkeys(("level", "threshold", "k"), _NUMBER),
    "seed": _WHOLE,
    "of": _Kind(_is_name, "the name of a column of the data"),
    "values": _or_none(_Kind(_is_labels, "a list of the column's values")),
    "thresholds": _Kind(_is_chances, "a list of chances between 0 and 1"),
    **dict.fromkeys(("inclusion", "at"), _or_none(_NUMBER)),
    "options": _OPTIONS,
    "event": _or_none(_Kind(np.isscalar, "one of the response's two values")),
    "groups": _or_none(_Kind(_is_labels, "a list with a label for each predictor")),
    "priors": _or_none(_Kind(lambda v: isinstance(v, str) or _is_list(v), "a list of priors")),
    "progress": _or_none(_Kind(callable, "a function")),
    "folder": _Kind(lambda value: isinstance(value, str | os.PathLike), "a path"),
}


def check_types(arguments: Mapping[str, Any]) -> None:
    """Refuse an argument of the wrong type. A function passes its `locals()` on entry."""
    for name, value in arguments.items():
        kind = _KINDS.get(name)
        if kind and not kind.accepts(value):
            shown = " ".join(reprlib.repr(value).split())
            raise InputError(f"{name} must be {kind.description}, not {shown}.")


def name_of(column: str | int | None) -> str | None:
    return None if column is None else str(column)


def names_of(given: str | int | Iterable[str | int] | None) -> list[str]:
    """No name, one or several, as a list."""
    if given is None:
        return []
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [str(given)]
    return [str(name) for name in given]

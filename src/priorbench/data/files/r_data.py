"""Data frames in R's .rds and .RData files. rdata parses them, and runs nothing."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rdata.conversion import DEFAULT_CLASS_MAP, convert
from rdata.parser import RObject, RObjectType, parse_data

from priorbench.core.errors import InputError, listing, unknown
from priorbench.data.frames import from_frame
from priorbench.data.table import Table, duplicate_names


class _Labelled(NamedTuple):
    codes: Any
    labels: dict[Any, str]


class _Frame(NamedTuple):
    names: list[str]
    columns: Mapping[str, Any]  # of those that share a name, rdata keeps one
    rows: int


def read(file: Path, name: str | None, encoding: str | None) -> Table:
    """`name` chooses among several data frames."""
    content = file.read_bytes()
    try:
        # rdata warns of each class that it does not know, such as a tibble's.
        with warnings.catch_warnings(action="ignore"):
            parsed = parse_data(content)
            chosen = _choose(_data_frames(parsed.object, file.stem), name)
            encoding = encoding or parsed.extra.encoding or "utf-8"
            frame = convert(chosen, _CONSTRUCTORS, default_encoding=encoding)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # rdata's errors have no nearer base in common
        raise InputError(f"This is not a readable {file.suffix} file ({error}).") from error
    return _to_table(frame)


def _data_frames(top: RObject, stem: str) -> dict[str, RObject]:
    """saveRDS writes one object, and save a linked list of named ones."""
    objects = {stem: top}
    while top.info.type is RObjectType.LIST:
        assert top.tag is not None
        objects[str(convert(top.tag, default_encoding="utf-8"))], top = top.value
    return {name: found for name, found in objects.items() if "data.frame" in _classes(found)}


def _classes(found: RObject) -> list[str]:
    attribute = found.attributes
    while attribute is not None and attribute.info.type is RObjectType.LIST:
        if attribute.tag and convert(attribute.tag) == "class":
            return list(convert(attribute.value[0]))
        attribute = attribute.value[1]
    return []


def _choose(frames: dict[str, RObject], name: str | None) -> RObject:
    if not frames:
        raise InputError("It holds no data frame. In R, save as.data.frame() of the table.")
    if name is None and len(frames) > 1:
        raise InputError(f"It holds the data frames {listing(frames)}. Choose one with --sheet.")
    if name is not None and name not in frames:
        raise unknown("data frame", name, frames)
    return frames[name or next(iter(frames))]


def _to_table(frame: _Frame) -> Table:
    columns, labels, faults = {}, {}, duplicate_names(frame.names)
    for name, values in frame.columns.items():
        if isinstance(values, _Labelled):
            values, labels[name] = values
        column = _as_column(values, frame.rows)
        if column is None:
            faults[name] = f"Column {name!r} holds a list or a matrix, not one value a row."
        columns[name] = np.full(frame.rows, np.nan) if column is None else column
    table = from_frame(pd.DataFrame(columns, index=range(1, frame.rows + 1)), labels)
    return replace(table, faults=faults)


def _as_column(values: Any, rows: int) -> Any:
    if isinstance(values, pd.Categorical):
        return values
    if not hasattr(values, "shape") or values.shape not in ((rows,), (rows, 1)):
        return None
    plain = np.asarray(values).ravel()  # scale() gives a matrix of one column
    if plain.dtype.kind in "OS":
        _refuse_bytes(plain)
    absent = np.ma.getmaskarray(values).ravel() if np.ma.isMaskedArray(values) else False
    if plain.dtype.kind == "b":
        return pd.arrays.BooleanArray(plain, np.zeros(rows, bool) | absent)
    if plain.dtype.kind == "f":
        absent = np.isnan(plain)  # R's NA is a signalling NaN, on which arithmetic would warn
    return np.where(absent, np.nan, plain) if plain.dtype.kind in "if" else plain


def _refuse_bytes(texts: Any) -> None:
    """rdata leaves as bytes what it cannot decode."""
    if any(isinstance(text, bytes) for text in texts):
        raise InputError(
            "Its text is not UTF-8. Name its encoding; for Latin-1, use --encoding windows-1252"
        )


def _frame(columns: Any, attributes: Mapping[str, Any]) -> _Frame:
    row_names = attributes["row.names"]
    # R stores the row names 1 to n as the pair (NA, -n).
    rows = abs(int(row_names[1])) if np.ma.is_masked(row_names) else len(row_names)
    return _Frame([str(name) for name in attributes["names"]], columns or {}, rows)


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    _refuse_bytes(attributes["levels"])
    levels = ["NA" if level is None else str(level) for level in attributes["levels"]]
    return pd.Categorical.from_codes(np.asarray(np.ma.filled(codes, 0)) - 1, levels)


def _labelled(codes: Any, attributes: Mapping[str, Any]) -> _Labelled:
    """haven's column from SPSS or Stata, with the codes that SPSS declares missing."""
    if np.asarray(codes).dtype.kind in "if":
        codes = np.ma.filled(np.ma.asarray(codes, float), np.nan)
        low, high = attributes.get("na_range", (np.inf, -np.inf))
        declared = np.isin(codes, attributes.get("na_values", ()))
        codes = np.where(declared | ((low <= codes) & (codes <= high)), np.nan, codes)
    named: Any = attributes.get("labels")
    if not hasattr(named, "coords"):  # rdata drops the names of text
        return _Labelled(codes, {})
    labels = named.coords[named.dims[0]].to_numpy().tolist()
    return _Labelled(codes, dict(zip(named.to_numpy().tolist(), labels, strict=True)))


def _times(values: Any, unit: str) -> Any:
    """R counts days or seconds, which must not pass for measurements."""
    return pd.to_datetime(np.ma.filled(np.ma.asarray(values, float), np.nan), unit=unit).to_numpy()


def _integer64(values: Any, _: Mapping[str, Any]) -> Any:
    """bit64 keeps whole numbers in the bits of doubles."""
    whole = np.asarray(values, np.float64).view(np.int64)
    return np.where(whole == np.iinfo(np.int64).min, np.nan, whole)


_CONSTRUCTORS: Mapping[Any, Any] = {
    **{name: build for name, build in DEFAULT_CLASS_MAP.items() if name != "ts"},
    "data.frame": _frame,
    "factor": _factor,
    "ordered": _factor,
    "haven_labelled": _labelled,
    "Date": lambda values, _: _times(values, "D"),
    "POSIXct": lambda values, _: _times(values, "s"),
    "integer64": _integer64,
}

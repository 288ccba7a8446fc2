"""Tables from data frames and arrays, with one order of levels whatever the library."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from scipy import sparse

from priorbench.core.errors import InputError
from priorbench.data.codebook import in_order
from priorbench.data.numbers import as_cell, label_of
from priorbench.data.table import Table, check_shape, duplicate_names, named_columns

_MOST_EXACT = 2**53
_TRUTH_LABELS = {"0": "False", "1": "True"}


def from_memory(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    data = as_pandas(data)
    return from_frame(data) if isinstance(data, pd.DataFrame) else _from_array(data)


def as_pandas(data: Any) -> Any:
    """Any library's frame or series as pandas has it, and masked values as missing ones."""
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float if data.dtype.kind in "biuf" else object), np.nan)
    if sparse.issparse(data):
        check_shape(data.shape[-1], data.shape[0])
        return data.toarray()
    if data is None or isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list | str):
        return data
    if isinstance(data, pyarrow.Array):
        data = pyarrow.chunked_array([data])
    import narwhals

    frame: Any = narwhals.from_native(data, pass_through=True, allow_series=True)
    if frame is data:
        return data
    if isinstance(frame, narwhals.Series):
        return as_pandas(frame.to_frame().to_native()).iloc[:, 0].rename(frame.name or None)
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    return from_arrow(frame.to_arrow())


def from_arrow(table: pyarrow.Table) -> pd.DataFrame:
    """An unordered dictionary is in the order that its values were met, unless pandas made it."""
    frame = table.to_pandas(use_threads=False)
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    of_pandas = {entry["name"] for entry in described if entry["pandas_type"] == "categorical"}
    for position, (name, column) in enumerate(frame.items()):
        if not isinstance(column.dtype, pd.CategoricalDtype):
            if name in of_pandas:  # Parquet restores only categories of text
                frame.isetitem(position, column.astype("category"))
        elif not column.cat.ordered and name not in of_pandas:
            values = {label_of(value): value for value in column.cat.categories}
            levels = [values[level] for level in in_order(values)]
            frame.isetitem(position, column.cat.reorder_categories(levels))
    return frame


def from_frame(frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]] | None = None) -> Table:
    """`labels` gives, for some columns, the labels of their codes."""
    names = [str(name).strip() for name in frame.columns]
    check_shape(len(names), len(frame))
    labelled = {
        name: {label_of(as_cell(code)): label_of(label).strip() for code, label in pairs.items()}
        for name, pairs in (labels or {}).items()
        if pairs
    }
    columns = []
    for name, (_, series) in zip(names, frame.items(), strict=True):
        columns.append(_cells_of(series))
        if series.dtype.kind == "b":
            labelled[name] = _TRUTH_LABELS
    notes: list[str] = []
    named = named_columns(names, columns, notes)
    return Table(named, frame.index, labels=labelled, faults=duplicate_names(names), notes=notes)


def _cells_of(series: pd.Series) -> Any:
    kind = series.dtype
    if isinstance(kind, pd.ArrowDtype) and pyarrow.types.is_dictionary(kind.pyarrow_dtype):
        series = from_arrow(pyarrow.table({"values": pyarrow.array(series)}))["values"]
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array
    # As a float, a long number that names someone would lose its last digits.
    is_long = kind.kind in "iu" and bool((series.dropna().abs() > _MOST_EXACT).any())
    if kind.kind in "biuf" and not is_long:
        is_single = kind.kind == "f" and kind.itemsize == 4
        return series.to_numpy(np.float32 if is_single else float, na_value=np.nan)
    return np.where(series.isna(), "", np.array([*map(as_cell, series)], object))


def _from_array(values: Any) -> Table:
    """Columns are named x1, x2, and so on."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("The rows of the predictors differ in length.") from error
    if array.ndim not in (1, 2):
        raise InputError(f"The predictors must be a table, not of {array.ndim} dimensions.")
    frame = pd.DataFrame(array.astype(float) if array.dtype == bool else array)
    return from_frame(frame.set_axis([f"x{j + 1}" for j in range(frame.shape[1])], axis=1))

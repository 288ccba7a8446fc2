"""Files whose columns have types: Parquet, SPSS, Stata and SAS."""

import codecs
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.core.errors import InputError
from priorbench.data.frames import from_arrow, from_frame
from priorbench.data.table import Table, check_shape

_READSTAT = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
SUFFIXES = (".parquet", ".pq", *_READSTAT)


def read(file: Path, encoding: str | None) -> Table:
    kind = file.suffix.lower()
    labels: dict[str, Any] = {}
    try:
        if kind in _READSTAT:
            frame, labels = _read_labelled(file, _READSTAT[kind], encoding)
        else:
            frame = _read_parquet(file)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the libraries' errors have no nearer base in common
        message = f"This is not a readable {kind} file ({error})."
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            message += " Name its encoding; for Latin-1, use --encoding windows-1252"
        raise InputError(message) from error
    return from_frame(frame.set_axis(range(1, len(frame) + 1)), labels)


def _read_parquet(file: Path) -> pd.DataFrame:
    import pyarrow.parquet

    stored = pyarrow.parquet.ParquetFile(file)
    check_shape(len(stored.schema_arrow.names), stored.metadata.num_rows)
    frame = from_arrow(stored.read(use_threads=False))
    return frame.reset_index([name for name in frame.index.names if name and name not in frame])


def _read_labelled(
    file: Path, function: str, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    import pyreadstat

    reader = getattr(pyreadstat, function)
    encoding = _iconv_name(encoding) if encoding else None
    _, facts = reader(file, metadataonly=True, encoding=encoding)
    if facts.number_rows:  # not every file states it
        check_shape(facts.number_columns, facts.number_rows)
    frame, facts = reader(file, encoding=encoding)
    single = [name for name, kind in facts.readstat_variable_types.items() if kind == "float"]
    return frame.astype(dict.fromkeys(single, "float32")), facts.variable_value_labels


def _iconv_name(encoding: str) -> str:
    """ReadStat decodes with iconv, which lacks Python's aliases, such as latin-1."""
    try:
        return codecs.lookup(encoding).name.replace("euc_", "euc-")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}.") from None

"""Files whose columns have types: Parquet, SPSS, Stata and SAS."""

import codecs
import re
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
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
_SPSS_DATES, _SPSS_SECONDS_TO_1970 = ("QYR", "MOYR", "WKYR"), 12_219_379_200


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
    for name, form in facts.original_variable_types.items():
        # pyreadstat knows a date only by the commonest ways of displaying one.
        if (
            frame[name].dtype.kind in "if"
            and (dates := _as_dates(frame[name], form or "")) is not None
        ):
            frame[name] = dates
    single = [
        name
        for name, kind in facts.readstat_variable_types.items()
        if kind == "float" and frame[name].dtype.kind == "f"
    ]
    return frame.astype(dict.fromkeys(single, "float32")), facts.variable_value_labels


def _as_dates(counts: pd.Series, form: str) -> pd.Series | None:
    """Stata counts its own unit from 1960, and SPSS seconds from 1582."""
    if form.startswith(_SPSS_DATES):
        return pd.to_datetime(counts - _SPSS_SECONDS_TO_1970, unit="s", errors="coerce")
    if not (match := _STATA_DATE.match(form)):
        return None
    unit = match[1] or "d"
    if unit in "dcC":
        return pd.to_datetime(
            counts, unit="D" if unit == "d" else "ms", origin="1960-01-01", errors="coerce"
        )
    years, periods = divmod(counts, _PERIODS_A_YEAR[unit])
    months, days = (0, 7 * periods) if unit == "w" else (periods * 12 // _PERIODS_A_YEAR[unit], 0)
    firsts = pd.DataFrame({"year": 1960 + years, "month": 1 + months, "day": 1})
    return pd.Series(pd.to_datetime(firsts, errors="coerce") + pd.to_timedelta(days, unit="D"))


def _iconv_name(encoding: str) -> str:
    """ReadStat decodes with iconv, which lacks Python's aliases, such as latin-1."""
    try:
        return codecs.lookup(encoding).name.replace("euc_", "euc-")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}.") from None

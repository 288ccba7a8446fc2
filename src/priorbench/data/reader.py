"""Read a user's file into a table. Every command reads through here."""

import csv
import io
import os
import re
from collections.abc import Iterator
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import pyarrow.parquet
import webencodings

from priorbench.core.errors import InputError, unknown
from priorbench.data.header import Row, to_table
from priorbench.data.numbers import as_cell, looks_numeric
from priorbench.data.table import Codes, Table, check_shape, from_frame

MOST_BYTES = 500_000_000


def read_table(
    path: str | os.PathLike[str],
    *,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing: Codes | None = None,
) -> Table:
    """Read a table for `fit`, `select`, `compare` or `predict`.

    >>> table.to_csv("table.csv", sep=";", decimal=",", index=False)
    >>> priorbench.read_table("table.csv")
    <priorbench table: 80 rows; 'a', 'b', 'c', 'y'>
    """
    file, kind = Path(path), Path(path).suffix.lower()
    try:
        if file.stat().st_size > MOST_BYTES:
            raise InputError(f"The file is larger than the limit of {MOST_BYTES // 10**6} MB.")
        if kind in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
            table = _read_spreadsheet(file, sheet, header_row)
        elif sheet is not None:
            raise InputError("A sheet was named, but this is not a spreadsheet.")
        elif kind in (".parquet", ".pq", ".sav", ".zsav", ".dta"):
            table = _read_typed(file, kind)
        else:
            table = _read_text(
                _decode(file, encoding).encode(errors="surrogatepass"), separator, header_row
            )
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return table.stating(decimal=decimal, missing=missing)


def _read_typed(file: Path, kind: str) -> Table:
    try:
        if kind in (".parquet", ".pq"):
            stored = pyarrow.parquet.ParquetFile(file)
            check_shape(stored.schema_arrow.names, stored.metadata.num_rows)
            frame = stored.read().to_pandas()
        else:
            from pyreadstat import read_dta, read_sav

            read: Any = read_dta if kind == ".dta" else read_sav
            frame, _ = read(file, apply_value_formats=True, formats_as_category=False)
    except Exception as error:  # the libraries' errors have no nearer base in common
        raise InputError(f"This is not a readable {kind} file ({error}).") from error
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    return from_frame(frame.set_axis(range(1, len(frame) + 1)))


def _read_spreadsheet(file: Path, sheet: str | None, header_row: int | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_path(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        filled = [name for name in shown if book.get_sheet_by_name(name).height]
        name = sheet or (filled or shown or book.sheet_names)[0]
        grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"This is not a readable spreadsheet ({error}).") from error
    table = to_table(enumerate(([*map(as_cell, row)] for row in grid), 1), len(grid), header_row)
    if sheet is None and len(filled) > 1:
        table.notes.append(f"Read the sheet {name!r}; choose another with --sheet.")
    return table


def _decode(file: Path, encoding: str) -> str:
    with pyarrow.input_stream(file, compression="detect") as stream:
        content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(f"It unpacks to more than the limit of {MOST_BYTES // 10**6} MB.")
    try:
        if webencodings.lookup(encoding):
            return webencodings.decode(content, encoding, errors="strict")[0]
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        advice = "Name its encoding; for Latin-1, use --encoding windows-1252"
        raise InputError(f"Line {line} is not {encoding} text. {advice}") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {encoding!r}.") from error


def _read_text(content: bytes, separator: str | None, header_row: int | None) -> Table:
    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8", "surrogatepass")

    separator = re.sub(r"^(tab|\\t)$", "\t", separator or _sniff([*islice(lines(), 200)]))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"The separator must be one character, or tab, not {separator!r}.")
    source = (line.strip() + "\n" for line in lines()) if separator == " " else lines()
    # A cell too many in each row is R's row name, or else an unquoted decimal comma.
    named, most = separator != "," or b'\n"' in content, sum(1 for _ in lines())
    return to_table(_records(source, separator, most), most, header_row, separator, named)


def _records(lines: Iterator[str], separator: str, last: int) -> Iterator[Row]:
    parsed, seen = tee(chain(lines, ["\n"]))
    reader, start = csv.reader(parsed, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            # An open quote takes in the empty line that was added, or lines that look like rows.
            inner = [
                line.split(separator) for line in [*islice(seen, reader.line_num - start + 1)][1:]
            ]
            taken = any(len(row) == len(cells) and any(map(looks_numeric, row)) for row in inner)
            if taken or (cells and reader.line_num > last):
                raise csv.Error("a quote is left open, and takes in the rows below")
            yield start, [*map(str.strip, cells)]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {start}: {error}. Check its quotes.") from error


def _sniff(lines: list[str]) -> str:
    from clevercsv import consistency, dialect

    sample = [re.sub("[ \\0]+", " ", line).strip(" \n") for line in lines if line.strip()]
    marks = [dialect.SimpleDialect(mark, '"', "") for mark in "\t;|, "]  # a tie goes to the first
    score = consistency.ConsistencyDetector(skip=False).compute_consistency_scores
    # The lower half is free of titles. Spaces split any prose, so they count for less.
    parts = [score("\n".join(s)[:20_000], marks) for s in (sample, sample[len(sample) // 2 :])]
    totals = {mark.delimiter: sum(part[mark].Q or 0 for part in parts) for mark in marks}
    return str(max(totals, key=lambda mark: totals[mark] * (0.5 if mark == " " else 1)))

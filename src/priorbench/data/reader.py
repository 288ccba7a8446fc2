"""Read a delimited text file, a spreadsheet or a Parquet file. Every command reads through here."""

import csv
import io
import os
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import webencodings

from priorbench.data.numbers import looks_numeric
from priorbench.data.table import Table, check_shape, from_frame
from priorbench.errors import InputError, unknown

MOST_BYTES = 500_000_000
_SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# In order of preference: a comma may be a decimal mark, and a space may be part of a cell.
_SEPARATORS = "\t;|, "
_SAMPLE = 200
_SUMMARY_LABEL = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)

Rows = list[tuple[int, list[str]]]  # line number and cells


def read_table(
    path: str | os.PathLike[str],
    *,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a table for `fit`, `select`, `compare` or `predict`."""
    file = Path(path)
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    try:
        if file.stat().st_size > MOST_BYTES:
            raise InputError(f"The file is larger than the limit of {MOST_BYTES // 10**6} MB.")
        if file.suffix.lower() in _SPREADSHEETS:
            table = _read_spreadsheet(file, sheet)
        elif sheet is not None:
            raise InputError("A sheet was named, but this is not a spreadsheet.")
        elif file.suffix.lower() in (".parquet", ".pq"):
            table = _read_parquet(file)
        else:
            table = _read_text(file, encoding)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return replace(table, decimal=decimal, decimal_stated=True) if decimal else table


def _read_parquet(file: Path) -> Table:
    import pyarrow.parquet

    try:
        metadata = pyarrow.parquet.read_metadata(file)
        check_shape(metadata.schema.to_arrow_schema().names, metadata.num_rows)
        frame = pd.read_parquet(file)
    except pyarrow.ArrowException as error:
        raise InputError(f"This is not a readable Parquet file ({error}).") from error
    return from_frame(frame.set_axis(range(1, len(frame) + 1)))


def _read_spreadsheet(file: Path, sheet: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        filled = [name for name in book.sheet_names if book.get_sheet_by_name(name).height]
        name = sheet or (filled or book.sheet_names)[0]
        grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"This is not a readable spreadsheet ({error}).") from error
    rows = [(number, [_cell_text(cell) for cell in row]) for number, row in enumerate(grid, 1)]
    table = _to_table(rows, "row", ".")
    if sheet is None and len(filled) > 1:
        table.notes.append(f"Read the sheet {name!r}; choose another with --sheet.")
    return table


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _read_text(file: Path, encoding: str) -> Table:
    try:
        text, _ = webencodings.decode(file.read_bytes(), encoding, errors="strict")
    except LookupError as error:
        raise InputError(f"Unknown encoding {encoding!r}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} is not {encoding} text. Save the file as UTF-8, or name its encoding, "
            "as in --encoding windows-1252 or --encoding gbk."
        ) from error
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    if _regularity(text, separator) < 0.5:
        separator = "\t"
    return _to_table(_split(text, separator), "line", None if separator == ";" else ".")


def _split(text: str, separator: str, most: int | None = None) -> Rows:
    lines = io.StringIO(text, newline=None)
    source = (line.strip() + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in islice(reader, most)]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: {error}. Is a quote left open?") from error


def _regularity(text: str, separator: str) -> float:
    """How far the first lines agree on one number of cells, two or more; coarse, so that ties go
    to the preferred separator."""
    try:
        rows = [cells for _, cells in _split(text[:2_000_000], separator, _SAMPLE) if any(cells)]
    except InputError:
        return 0.0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    share = max(widths.values(), default=0) / max(len(rows), 1)
    split_at_all = widths.total() / max(len(rows), 1)
    return 1.0 if share >= 0.5 else 0.5 if split_at_all >= 0.5 else split_at_all / 2


def _to_table(all_rows: Rows, row_word: str, decimal: str | None) -> Table:
    rows = [(number, cells) for number, cells in all_rows if any(cells)]
    if not rows:
        raise InputError("The file is empty.")
    start = _find_header(rows)
    (header_number, header), body = rows[start], rows[start + 1 :]
    if all(looks_numeric(cell) for cell in header if cell):
        raise InputError(
            f"The columns need names, but {row_word} {header_number} holds only numbers. "
            "Add a header row."
        )
    width = max(position + 1 for position, name in enumerate(header) if name)
    for number, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"The header on {row_word} {header_number} names {width} columns, but {row_word} "
                f"{number} has {len(cells)} cell{'s' * (len(cells) > 1)}, starting {cells[0]!r}."
            )
    names = [" ".join(name.split()) for name in header[:width]]
    check_shape([name for name in names if name], len(body))
    grid = np.array([cells[:width] for _, cells in body], object)
    notes = [f"Skipped the text above the header on {row_word} {header_number}."] if start else []
    label = next(cell for cell in body[-1][1] if cell)
    if _SUMMARY_LABEL.fullmatch(label) and (grid == label).sum() == 1:
        raise InputError(f"The last {row_word}, {body[-1][0]}, is a {label!r} row. Remove it.")
    for position, name in enumerate(names):
        if not name and any(grid[:, position]):
            if position > 0 or len(set(grid[:, 0])) < len(grid):
                raise InputError(f"Column {position + 1} has values but no name in the header.")
            notes.append("Left out the unnamed first column, which labels the rows.")
    columns = {name: grid[:, position] for position, name in enumerate(names) if name}
    return Table(columns, [number for number, _ in body], row_word, decimal, notes=notes)


def _find_header(rows: Rows) -> int:
    """The first row that spans the table. Titles and comments above it are shorter."""
    filled = [sum(map(bool, cells)) for _, cells in rows[:_SAMPLE]]
    counts = Counter(filled)
    width = max(counts, key=lambda count: (counts[count], count))
    for index, count in enumerate(filled[:-1]):
        cells, following = rows[index][1], rows[index + 1][1]
        before_fuller_header = filled[index + 1] > count and not any(map(looks_numeric, following))
        is_comment = cells[0].startswith("# ") and not any(map(looks_numeric, following))
        spans = count >= max(width - 1, min(width, 2)) or (count == width - 1 and not cells[0])
        if spans and not before_fuller_header and not is_comment:
            return index
    return 0

"""Read a user's file into a table. Every command reads through here."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.data.files import text, typed, workbook
from priorbench.data.frames import from_memory
from priorbench.data.table import Codes, Table, check_bytes


def read_table(
    path: Any,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing: Codes | None = None,
) -> Table:
    """Read a table for `fit`, `select`, `compare` or `predict`.

    See docs/files.md for the formats, and for what needs no option.

    Parameters
    ----------
    path : str, path, DataFrame or array
        The file. In its place, give a data frame or an array to state its `missing` codes.
    decimal : {".", ","}, optional
        The decimal mark, where a number such as 1.234 could be read two ways.
    encoding : str, optional
        The encoding of text that is not UTF-8, such as "windows-1252".
    sheet : str, optional
        The sheet of a workbook, or the data frame of an R file that has several.
    separator : str, optional
        What separates the cells of delimited text, such as ";" or "tab". By default it is detected.
    header_row : int, optional
        The row that names the columns, counted from 1. By default it is detected.
    missing : str, number or a list of them, optional
        More codes that stand for a missing value, such as -999. "not NA" says that NA is real.

    Returns
    -------
    Table
        The table, to pass as `data`.

    Examples
    --------
    >>> table.to_csv("table.csv", sep=";", decimal=",", index=False)
    >>> priorbench.read_table("table.csv")
    <priorbench table: 80 rows; 'a', 'b', 'c', 'y'>
    """
    if not isinstance(path, str | os.PathLike):
        if any(option is not None for option in (encoding, sheet, separator, header_row)):
            raise InputError("encoding, sheet, separator and header_row are only for a file.")
        return from_memory(path).stating(decimal=decimal, missing=missing)
    file = Path(path)
    kind = file.suffix.lower()
    try:
        check_bytes(file.stat().st_size, "The file holds")
        if kind in workbook.SUFFIXES:
            table = workbook.read(file, sheet, header_row)
        elif kind in (".rds", ".rda", ".rdata"):
            # Importing rdata is slow, so only R's files pay for it.
            from priorbench.data.files import r_data

            table = r_data.read(file, sheet, encoding)
        elif sheet is not None:
            raise InputError("A sheet was named, but this is not a spreadsheet.")
        elif kind in typed.SUFFIXES:
            table = typed.read(file, encoding)
        else:
            table = text.read(file, encoding or "utf-8", separator, header_row)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return replace(table, source=file.resolve()).stating(decimal=decimal, missing=missing)

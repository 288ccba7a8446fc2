"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from priorbench.core.errors import InputError, listing, unknown
from priorbench.data.files.header import TOP_ROWS, Row, column_names, to_table
from priorbench.data.files.xlsx import inspect_sheet
from priorbench.data.numbers import as_cell
from priorbench.data.table import Table, check_shape

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNCOMPUTED = "=(a formula with no stored value)"


def read(file: Path, sheet: str | None, header_row: int | None) -> Table:
    try:
        with CalamineWorkbook.from_path(file) as book:
            if sheet is None:
                return _first_table(book, file, header_row)
            if sheet not in book.sheet_names:
                raise unknown("sheet", sheet, book.sheet_names)
            return _Sheet(book, file, sheet).table(header_row)
    except (CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise InputError(f"This is not a readable spreadsheet ({error}).") from error


def _first_table(book: CalamineWorkbook, file: Path, header_row: int | None) -> Table:
    """Of the first visible sheet that is not empty, with the column names of the others."""
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    sheets = (_Sheet(book, file, name) for name in visible or book.sheet_names)
    filled = (sheet for sheet in sheets if not sheet.is_empty)
    try:
        if (first := next(filled, None)) is None:
            raise InputError("The file is empty.")
        table = first.table(header_row)
        others = {sheet.name: sheet.column_names() for sheet in filled}
    except InputError as error:
        if len(visible) < 2:
            raise
        raise InputError(
            f"{error}\nIt has the sheets {listing(visible)}; choose one with --sheet."
        ) from error
    if others:
        table.notes.append(f"Read the sheet {first.name!r}; choose another with --sheet.")
    return replace(table, sheet=first.name, other_sheets=others)


class _Sheet:
    def __init__(self, book: CalamineWorkbook, file: Path, name: str) -> None:
        self.name = name
        is_xlsx = file.suffix.lower() in (".xlsx", ".xlsm")
        self._uncomputed = inspect_sheet(file, name) if is_xlsx else []
        self._cells = book.get_sheet_by_name(name)
        self._merged = self._cells.merged_cell_ranges or []
        self.is_empty = self._cells.end is None and not self._uncomputed

    def column_names(self) -> list[str]:
        top = list(islice(_filled_rows(self._grid(rows=10 * TOP_ROWS)), TOP_ROWS))
        return column_names(top) if top else []

    def table(self, header_row: int | None) -> Table:
        if self._cells.end:
            check_shape(self._cells.width, max(self._cells.height - 1, 1))
        grid = self._grid()
        try:
            table = to_table(_filled_rows(grid), header_row, most=len(grid))
        except InputError as error:
            if not self._merged:
                raise
            raise InputError(
                f"{error} The sheet has merged cells: unmerge those in the header, and give each "
                "column one name."
            ) from error
        if self._uncomputed:
            table = replace(table, faults={**table.faults, **_uncomputed_columns(table)})
        first_row = cast(int, table.rows[0])
        if any(top < bottom and top + 1 >= first_row for (top, _), (bottom, _) in self._merged):
            table.notes.append("Gave the value of merged cells to each row that they span.")
        return table

    def _grid(self, rows: int | None = None) -> list[list[Any]]:
        grid: list[list[Any]] = self._cells.to_python(skip_empty_area=False, nrows=rows)
        for row, column in self._uncomputed:
            if rows is None or row < rows:
                grid += [[] for _ in range(row + 1 - len(grid))]
                grid[row] += [""] * (column + 1 - len(grid[row]))
                grid[row][column] = _UNCOMPUTED
        if self._uncomputed:
            width = max(map(len, grid), default=0)
            grid = [cells + [""] * (width - len(cells)) for cells in grid]
        # Only downwards, since a title merged across the columns is no header. A row with no
        # value of its own stays empty, or a record that is two rows high would count twice.
        for (top, column), (bottom, _) in self._merged:
            for cells in grid[top + 1 : bottom + 1]:
                if column < len(cells) and cells.count("") < len(cells):
                    cells[column] = grid[top][column]
        return grid


def _filled_rows(grid: list[list[Any]]) -> Iterator[Row]:
    for number, cells in enumerate(grid, 1):
        if cells.count("") < len(cells):
            yield number, [*map(as_cell, cells)]


def _uncomputed_columns(table: Table) -> dict[str, str]:
    advice = "a formula has no stored value. Open the workbook in a spreadsheet, and save it."
    if _UNCOMPUTED in table.columns:
        raise InputError(f"In the header, {advice}")
    return {
        name: f"{table.place(name, int(found.argmax()))}: {advice}"
        for name, cells in table.columns.items()
        if (found := cells == _UNCOMPUTED).any()
    }

"""What calamine does not tell of an .xlsx sheet: its extent before it is loaded, and its formulas.

calamine gives memory to every cell up to the farthest, and reads a formula with no value as empty.
"""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from priorbench.core.errors import InputError
from priorbench.data.table import check_bytes

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_FORMULA_CELL = re.compile(
    _FILLED_CELL.pattern + rb"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_SMALL_AREA = 2_000_000
_MOST_CELLS_PER_VALUE = 50


def inspect_sheet(file: Path, sheet: str) -> list[tuple[int, int]]:
    """Refuse a stray cell; return the row and column, from 0, of each formula with no value."""
    with zipfile.ZipFile(file) as archive:
        index = archive.read("xl/workbook.xml")
        part = archive.getinfo(_part_of(sheet, index, archive.read("xl/_rels/workbook.xml.rels")))
        check_bytes(part.file_size, f"The sheet {sheet!r} unpacks to")
        content = archive.read(part)
    _refuse_stray_cells(content, sheet)
    formulas = list(_FORMULA_CELL.finditer(content))
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to compute them on opening.
    placeholders = b'fullCalcOnLoad="1"' in index and all(cell[3] == b"0" for cell in formulas)
    return [
        (int(cell[2]) - 1, _column_number(cell[1]) - 1)
        for cell in formulas
        if placeholders or not (cell[3] or b't="str"' in cell[0])
    ]


def _part_of(sheet: str, index: bytes, relations: bytes) -> str:
    sheets = ElementTree.fromstring(index).iterfind("{*}sheets/{*}sheet")
    entry = {element.get("name"): element for element in sheets}[sheet]
    link = next(value for key, value in entry.attrib.items() if key.endswith("}id"))
    targets = {item.get("Id"): item.attrib["Target"] for item in ElementTree.fromstring(relations)}
    return targets[link][1:] if targets[link].startswith("/") else f"xl/{targets[link]}"


def _refuse_stray_cells(content: bytes, sheet: str) -> None:
    last_rows, count = {}, 0
    for cell in _FILLED_CELL.finditer(content):
        last_rows[cell[1]] = cell[2]
        count += 1
    if not count:
        return
    rightmost = max(last_rows, key=_column_number)
    lowest = max(last_rows, key=lambda column: int(last_rows[column]))
    area = _column_number(rightmost) * int(last_rows[lowest])
    if area > max(_SMALL_AREA, _MOST_CELLS_PER_VALUE * count):
        corners = dict.fromkeys((c + last_rows[c]).decode() for c in (lowest, rightmost))
        raise InputError(
            f"The sheet {sheet!r} reaches to {' and '.join(corners)}, but only {count:,} of its "
            f"{area:,} cells are filled. Delete the stray cells that lie far from the table."
        )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number

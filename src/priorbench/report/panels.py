"""Fitting a table to a printed page. Widths are in characters."""

import pandas as pd

ARTICLE = 82  # the text width of LaTeX's article class, at the footnote size of 10 pt
PRINTED_PAGE = 119  # that of a report, as a browser prints it
_GAP = 2
WRAP_ABOVE = 30
NARROWEST_WRAPPED = 16
_WRAP_HEADING_ABOVE = 11


def split_into_panels(table: pd.DataFrame) -> list[pd.DataFrame]:
    return [table.iloc[:, columns] for columns in panel_columns(table, ARTICLE)]


def panel_columns(table: pd.DataFrame, page: int) -> list[list[int]]:
    """Runs of columns that fit the page, each led by the columns that name a row."""
    widths = [_least_width(column) + _GAP for _, column in table.items()]
    keys = list(range(_count_keys(table, widths, page)))
    panels: list[list[int]] = [[]]
    for index in range(len(keys), len(widths)):
        if panels[-1] and sum(widths[i] for i in [*keys, *panels[-1], index]) > page:
            panels.append([])
        panels[-1].append(index)
    return [keys + panel for panel in panels]


def column_widths(panel: pd.DataFrame) -> list[int]:
    """Columns of long text share the room that the others leave, by how much they overflow."""
    columns = [column for _, column in panel.items()]
    least = [_least_width(column) for column in columns]
    wanted = [max(_longest(c) - width, 0) for c, width in zip(columns, least, strict=True)]
    spare = max(ARTICLE - sum(least) - _GAP * len(least), 0)
    share = min(spare / max(sum(wanted), 1), 1)
    return [width + int(share * more) for width, more in zip(least, wanted, strict=True)]


def _longest(column: pd.Series) -> int:
    return max(map(len, column), default=0)


def _least_width(column: pd.Series) -> int:
    heading, longest = str(column.name), _longest(column)
    cells = longest if longest <= WRAP_ABOVE else NARROWEST_WRAPPED
    return max(cells, min(len(heading), _WRAP_HEADING_ABOVE), *map(len, heading.split()), 1)


def _count_keys(table: pd.DataFrame, widths: list[int], page: int) -> int:
    count = 1
    while table.iloc[:, :count].duplicated().any() and count < len(widths):
        if sum(widths[: count + 1]) > 0.7 * page:
            break
        count += 1
    return count

"""The numbers that a LaTeX table or a page prints, to compare where the wording may differ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html.parser import HTMLParser
from itertools import pairwise, takewhile, zip_longest

import numpy as np
import pandas as pd

NUMBER = re.compile(r"(?<![\w.])[-−]?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+−]?\d+)?")
# A cell of results, and not a label or a sentence that has a number in it.
_RESULT = re.compile(r"[*\s]*[-−<]?\s?\d[\d\s.,()\[\]%/e+−–-]*(?:(?:of|best|tied|failed)[\d\s,]*)*")
_LATEX = {"$-$": "−", "{*}": "*", "{[}": "[", r"\%": "%", "$<$": "<"}
_STACKING = re.compile(r"\\begin\{tabular\}\S*?@\{\}\}|\\end\{tabular\}|\\\\")
_NO_ROW = "-"  # the target of a link such as "Table 3", whose number is wording
_BLOCKS = {"p", "li", "figcaption", "h1", "h2", "h3", "pre", "summary", "ul"}


# The numbers in a table's cells of results, by the label of the row and the heading of the column.
Numbers = dict[tuple[tuple[str, ...], str], list[str]]
Row = Sequence[tuple[str, str]]  # the heading and the text of each cell


def numbers_in(rows: Iterable[Row]) -> Numbers:
    found: Numbers = defaultdict(list)
    for row in rows:
        texts = [text for _, text in row]
        label = (*texts[:1], *takewhile(lambda text: not _RESULT.fullmatch(text), texts[1:]))
        for heading, text in row:
            if _RESULT.fullmatch(text):
                found[label, heading] += NUMBER.findall(text)
    return dict(found)


def rows_of_cells(cells: pd.DataFrame) -> list[Row]:
    return [list(zip(map(str, cells.columns), row, strict=True)) for row in cells.to_numpy()]


def rows_of_latex(text: str) -> Iterator[Row]:
    for code, plain in _LATEX.items():
        text = text.replace(code, plain)
    headings: list[str] = []
    for before, line in pairwise(text.splitlines()):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)&", line.removesuffix(r"\\"))]
        if before == r"\toprule":
            headings = [" ".join(_STACKING.sub(" ", cell).split()) for cell in cells]
        elif line.endswith(r"\\") and not line.startswith(r"\caption"):
            yield list(zip_longest(headings, cells, fillvalue=""))


class Values:
    """Those of some tables, and their gaps above the least of each column.

    A printed number must be a rounding of one, or of one in percent.
    """

    def __init__(self, tables: Iterable[pd.DataFrame], texts: Iterable[str] = ()) -> None:
        parts, words = [np.zeros(1)], list(texts)
        for table in tables:
            numbers = table.select_dtypes("number").astype(float)
            parts += [numbers.to_numpy().ravel(), (numbers - numbers.min()).to_numpy().ravel()]
            words += map(str, pd.unique(table.select_dtypes(exclude="number").to_numpy().ravel()))
        parts.append(np.array([_value(found) for found in NUMBER.findall(" ".join(words))]))
        values = np.concatenate(parts)
        values = values[np.isfinite(values)]
        self._sorted = np.unique([values, 100 * values])

    def __contains__(self, printed: str) -> bool:
        ends = _value(printed) + _rounding(printed) * np.array([-1, 1])
        low, high = np.searchsorted(self._sorted, ends)
        return bool(high > low)


def _value(printed: str) -> float:
    return float(printed.replace("−", "-").replace(",", ""))


def _rounding(printed: str) -> float:
    digits, _, exponent = printed.replace("−", "-").partition("e")
    return float(0.500001 * 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2])))


def _agree(one: str, other: str) -> bool:
    """Whether they can be roundings of one number."""
    if _rounding(one) == _rounding(other):
        return _value(one) == _value(other)
    return abs(_value(one) - _value(other)) <= max(_rounding(one), _rounding(other))


def first_stray(stored: Numbers, made: Numbers, values: Values) -> str | None:
    """Of a table that other code printed. A cell that today's code prints too must have the same
    numbers. Those of any other cell must be among today's, or among the values."""
    known = {number for numbers in made.values() for number in numbers}
    for place, numbers in stored.items():
        todays = made.get(place, [])
        if len(todays) == len(numbers):
            pairs = zip(numbers, todays, strict=True)
            strays = [one for one, other in pairs if not _agree(one, other)]
        else:
            strays = [one for one in numbers if one not in known and one not in values]
        if strays:
            label, heading = place
            return f"{strays[0]} for {', '.join(label)} under {heading}"
    return None


class Page(HTMLParser):
    """A report's sentences, tables and pictures."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.sentences: list[str] = []  # without what they cite
        self.citations: list[tuple[str, str]] = []  # the id that each links to, and its text
        self.tables: dict[str, list[Row]] = defaultdict(list)  # by the id of the figure
        self.rows: dict[str, Row] = {}  # by their own ids
        self.pictures: dict[str, str] = {}  # in base 64, by the id of the figure
        self._headings: list[str] = []
        self._cells: list[str] = []
        self._figure = self._row = self._target = self._text = self._prose = ""
        self._is_cell = self._is_code = False
        self.feed(text)
        self._end_block()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: value or "" for key, value in attrs}
        if tag in _BLOCKS:
            self._end_block()
        if tag == "figure":
            self._figure = given.get("id", "")
        elif tag == "tr":
            self._row, self._cells = given.get("id", ""), []
        elif tag == "img":
            self.pictures[self._figure] = given.get("src", "").partition(",")[2]
        elif tag in ("td", "th"):
            self._is_cell, self._text = True, ""
        elif tag in ("script", "style"):
            self._is_code = True
        elif tag == "a" and given.get("href", "").startswith("#") and not self._is_cell:
            self._text = ""
            if given.get("class") != "cited":
                self._target = _NO_ROW
            elif "data-rows" not in given:  # that counts rows, and so stays in its sentence
                self._target = given["href"][1:]

    def handle_data(self, data: str) -> None:
        if self._is_cell or self._target:
            self._text += data
        elif not self._is_code:
            self._prose += data

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._cells.append(" ".join(self._text.split()))
            self._is_cell = False
        elif tag == "tr":
            self.rows[self._row] = list(zip_longest(self._headings, self._cells, fillvalue=""))
            self.tables[self._figure].append(self.rows[self._row])
        elif tag == "thead":
            self._headings = self._cells
            self.tables[self._figure].pop()
        elif tag == "a" and self._target:
            if self._target != _NO_ROW:
                self.citations.append((self._target, self._text))
            self._target = ""
        elif tag in ("script", "style"):
            self._is_code = False
        elif tag in _BLOCKS:
            self._end_block()

    def _end_block(self) -> None:
        text = re.sub(r"\b(Table|Figure) \d+", "", " ".join(self._prose.split()))
        self.sentences += filter(None, re.split(r"(?<=\.) (?=[A-Z])", text))
        self._prose = ""

    def miscited(self) -> Iterator[str]:
        """The numbers of its sentences that are not in the row, or the table, that they link to."""
        for target, text in self.citations:
            rows = [self.rows[target]] if target in self.rows else self.tables.get(target, [])
            printed = NUMBER.findall(" ".join(cell for row in rows for _, cell in row))
            for number in NUMBER.findall(text):
                if not any(_agree(number, other) for other in printed):
                    yield f"{number}, cited from {target}"

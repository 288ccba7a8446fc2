"""Delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, tee
from pathlib import Path

import numpy as np
import pyarrow
import webencodings

from priorbench.core.errors import InputError
from priorbench.data.files.header import Row, to_table
from priorbench.data.numbers import looks_numeric
from priorbench.data.table import Table, check_bytes

_CHUNK = 2**22
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def read(file: Path, encoding: str, separator: str | None, header_row: int | None) -> Table:
    content = _as_utf8(_unpacked(file), encoding, separator)

    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8", "surrogatepass")

    separator = re.sub(r"^(tab|\\t)$", "\t", separator or _sniff([*islice(lines(), 200)]))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"The separator must be one character, or tab, not {separator!r}.")
    source = (line.strip() + "\n" for line in lines()) if separator == " " else lines()
    breaks = content.count(b"\n") + content.count(b"\r") - content.count(b"\r\n")
    line_count = breaks if content.endswith((b"\n", b"\r")) else breaks + 1
    return to_table(
        _records(source, separator, line_count),
        header_row,
        most=line_count,
        least=_filled_records(content, separator),
        separator=separator,
        # A cell too many in each row is R's row name, or else an unquoted decimal comma.
        row_names=separator != "," or b'\n"' in content,
    )


def _unpacked(file: Path) -> bytes:
    content = bytearray()
    with pyarrow.input_stream(file, compression="detect") as stream:
        while chunk := stream.read(_CHUNK):
            content += chunk
            check_bytes(len(content), "It unpacks to")
    return bytes(content)


def _as_utf8(content: bytes, encoding: str, separator: str | None) -> bytes:
    try:
        start = _decode(content[:4096], encoding, "replace").replace(separator or ",", "")
        if len(_CONTROL.findall(start)) > max(2, len(start) // 100):
            raise InputError(
                "This is an unknown format, not text. Priorbench reads delimited text and, by "
                "their extensions, the files of Excel, OpenDocument, Parquet, SPSS, Stata, SAS "
                "and R. UTF-16 text needs a byte-order mark."
            )
        return _decode(content, encoding, "strict").encode(errors="surrogatepass")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        advice = "Name its encoding; for Latin-1, use --encoding windows-1252"
        raise InputError(f"Line {line} is not {encoding} text. {advice}") from error
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {encoding!r}.") from error


def _decode(content: bytes, encoding: str, errors: str) -> str:
    if webencodings.lookup(encoding):
        return str(webencodings.decode(content, encoding, errors)[0])
    return content.decode(encoding, errors).removeprefix("\ufeff")


def _filled_records(content: bytes, separator: str) -> int:
    """A count without parsing, so that a table past the limit is refused at once."""
    packed = (content + b"\n").replace(b"\r", b"\n").translate(None, f"{separator} \t".encode())
    count, quoted, after_break = 0, False, True
    for start in range(0, len(packed), _CHUNK):
        part = np.frombuffer(packed[start : start + _CHUNK], np.uint8)
        in_quotes = np.logical_xor.accumulate(part == ord('"')) ^ quoted
        is_break = part == ord("\n")
        follows_break = np.append(after_break, is_break[:-1])
        count += int(np.count_nonzero(is_break & ~follows_break & ~in_quotes))
        quoted, after_break = in_quotes[-1], is_break[-1]
    return count


def _records(lines: Iterator[str], separator: str, last: int) -> Iterator[Row]:
    parsed, seen = tee(chain(lines, ["\n"]))
    reader, start = csv.reader(parsed, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            spanned = list(islice(seen, reader.line_num - start + 1))
            # A quote that is never closed takes in the empty line that was added.
            never_closed = bool(cells) and reader.line_num > last
            if never_closed or _are_several_rows(spanned, separator, len(cells)):
                raise csv.Error("a quote is left open, and takes in the rows below")
            yield start, [*map(str.strip, cells)]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {start}: {error}. Check its quotes.") from error


def _are_several_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one record are rows. If a cell just has line breaks, at most one is."""
    if len(lines) == 1:
        return False
    first, *others = ([cell.strip() for cell in line.split(separator)] for line in lines)
    whole = [cells for cells in others if len(cells) == width]
    if len(first) >= width:
        whole.append(first)
    return sum(any(map(looks_numeric, cells)) for cells in whole) > 1


def _sniff(lines: list[str]) -> str:
    from clevercsv import consistency, dialect

    sample = [re.sub("[ \\0]+", " ", line).strip(" \n") for line in lines if line.strip()]
    marks = [dialect.SimpleDialect(mark, '"', "") for mark in "\t;|, "]  # a tie goes to the first
    score = consistency.ConsistencyDetector(skip=False).compute_consistency_scores
    # The lower half is free of titles. Spaces split any prose, so they count for less.
    parts = [score("\n".join(s)[:20_000], marks) for s in (sample, sample[len(sample) // 2 :])]
    totals = {mark.delimiter: sum(part[mark].Q or 0 for part in parts) for mark in marks}
    return str(max(totals, key=lambda mark: totals[mark] * (0.5 if mark == " " else 1)))

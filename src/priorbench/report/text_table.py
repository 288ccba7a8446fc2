"""Tables for a terminal, for Markdown and for JSON."""

import math
import re
from typing import Any

import pandas as pd
from rich.cells import cell_len


def text_table(frame: pd.DataFrame, formats: dict[str, str] | None = None) -> str:
    """The index on the left and numbers on the right, aligned even with Chinese names."""
    columns = [[str(frame.index.name or ""), *map(_printable, frame.index)]]
    for name, values in frame.items():
        style = (formats or {}).get(name, "#.4g")
        columns.append([_printable(name), *(_cell(value, style) for value in values)])
    widths = [max(map(cell_len, column)) for column in columns]
    lines = []
    for cells in zip(*columns, strict=True):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
        aligned = [gap + cell for gap, cell in zip(gaps[1:], cells[1:], strict=True)]
        lines.append("  ".join([cells[0] + gaps[0], *aligned]).rstrip())
    return "\n".join(lines)


def _printable(text: object) -> str:
    return "".join(mark if mark.isprintable() else " " for mark in str(text))


def _cell(value: Any, style: str) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else format(value, style).removesuffix(".")
    return _printable(value)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>&#~|$]", r"\\\g<0>", " ".join(text.split()))


def json_ready(value: Any) -> Any:
    """Plain Python values, with null for what is not finite."""
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value

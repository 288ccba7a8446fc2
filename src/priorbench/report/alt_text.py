"""A figure in words, for those who cannot see it."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import ErrorbarContainer
from matplotlib.figure import Figure

_LONGEST = 1200


def in_words(figure: Figure) -> str:
    """Its axes, and then what they show: the figure's label if it has one, or else each panel."""
    grid = [axes for axes in figure.axes if axes.axison and axes.has_data()]
    across = _joined([figure.get_supxlabel(), *(axes.get_xlabel() for axes in grid)])
    up = _joined([figure.get_supylabel(), *(axes.get_ylabel() for axes in grid)])
    parts = [f"A chart in {len(grid)} panels." if len(grid) > 1 else "A chart."]
    if across:
        parts.append(f"Across: {across}.")
    if up:
        parts.append(f"Up: {up}.")
    parts += [str(figure.get_label())] if figure.get_label() else dict.fromkeys(map(_panel, grid))
    return textwrap.shorten(" ".join(parts), _LONGEST, placeholder=" …")


def lowest_and_highest(place: str, values: Mapping[str, float]) -> str:
    known = {name: value for name, value in values.items() if np.isfinite(value)}
    if not known:
        return ""
    ends = [_holders(known, end(known.values())) for end in (min, max)]
    return f"{place}: lowest {ends[0]}, highest {ends[1]}."


def _holders(values: Mapping[str, float], end: float) -> str:
    first, *others = (name for name, value in values.items() if value == end)
    return f"{first} and {len(others)} more ({end:.3g})" if others else f"{first} ({end:.3g})"


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))


def _panel(axes: Axes) -> str:
    title, courses = axes.get_title("left") or axes.get_title(), _joined(_courses(axes))
    sentence = ": ".join(filter(None, [title, courses]))
    return f"{sentence}." if sentence else ""


def _courses(axes: Axes) -> Iterator[str]:
    lines = [(line.get_label(), line) for line in axes.lines]
    lines += [(c.get_label(), c[0]) for c in axes.containers if isinstance(c, ErrorbarContainer)]
    for label, line in lines:
        if line is not None and label and not str(label).startswith("_"):
            heights = np.ma.masked_invalid(np.array(line.get_xydata(), float)[:, 1]).compressed()
            if len(heights) > 2:
                yield f"{label} {_course(heights)}"


def _course(heights: Any) -> str:
    """Its ends, and any peak or trough that lies well beyond them."""
    first, last, slack = heights[0], heights[-1], 0.1 * np.ptp(heights)
    turns = []
    if heights.max() > max(first, last) + slack:
        turns.append(f"a peak of {heights.max():.2g}")
    if heights.min() < min(first, last) - slack:
        turns.append(f"a trough of {heights.min():.2g}")
    between = f", with {' and '.join(turns)} between" if turns else ""
    start, end = f"{first:.2g}", f"{last:.2g}"
    ends = f"is {start} at both ends" if start == end else f"goes from {start} to {end}"
    return ends + between

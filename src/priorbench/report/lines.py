"""Lines against one factor, in a panel for each combination of the others."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from priorbench.report.alt_text import lowest_and_highest
from priorbench.report.labels import fitted, width_of
from priorbench.report.style import DASHES, GREY, MARKERS, PALETTE, WIDTH, panels, plain

Point = tuple[str, Mapping[str, Any], float, float, float]  # line, levels, estimate and its ends
_MOST_ACROSS, _LETTERS_ACROSS = 4, 100
_WIDE_RANGE = 20


class Lines(NamedTuple):
    points: Sequence[Point]
    names: Mapping[str, str]  # of every line that the study has, which fixes each one's look
    label: str
    mark: float


def _look(place: int) -> dict[str, Any]:
    """Colour is never all that tells two lines apart."""
    colour, dash = PALETTE[place % len(PALETTE)], DASHES[place % len(DASHES)]
    look = {"color": colour, "linestyle": dash, "marker": MARKERS[place % len(MARKERS)]}
    return look | {
        "markersize": 3.8,
        "linewidth": 1.2,
        "markerfacecolor": "white" if place % 2 else colour,
    }


def line_panels(
    lines: Lines, x: str, levels: list[Any], panels: Mapping[str, list[Any]], log: bool | None
) -> Figure:
    places = [dict(zip(panels, found, strict=True)) for found in product(*panels.values())]
    titled = [key for key, found in panels.items() if len(found) > 1]
    figure, grid, across = _grid([len(panels[key]) for key in titled])
    looks = {name: _look(place) for place, name in enumerate(lines.names)}
    drawn = [name for name in lines.names if any(point[0] == name for point in lines.points)]
    positions, geometric = _positions(levels)
    for axes, place in zip(grid, places, strict=True):
        here = [point for point in lines.points if place.items() <= point[1].items()]
        for name, shift in zip(drawn, _shifts(len(drawn), positions, geometric), strict=True):
            found = {positions[levels.index(p[1][x])]: p[2:] for p in here if p[0] == name}
            # A gap in a line shows a cell with no result.
            at = sorted(positions)
            mean, lower, upper = np.array([found.get(spot, [np.nan] * 3) for spot in at]).T
            spots = np.multiply(at, np.exp(shift)) if geometric else np.add(at, shift)
            axes.vlines(spots, lower, upper, color=looks[name]["color"], linewidth=0.8)
            axes.plot(spots, mean, **looks[name])
        width = 110 // across
        axes.set_title(_wrapped([f"{key} = {place[key]}" for key in titled], width), fontsize=8.5)
        _label_x(axes, levels, positions, geometric, across)
        axes.grid(axis="y")
        if not math.isnan(lines.mark):
            axes.axhline(lines.mark, color=GREY, linewidth=0.8, zorder=0)
    _scale_y(grid, [point[2] for point in lines.points], log)
    fixed = "".join(f", at {key} = {found[0]}" for key, found in panels.items() if len(found) == 1)
    figure.supxlabel(plain(x + fixed), fontsize=9)
    figure.supylabel(_wrapped([lines.label], round(11 * figure.get_figheight())), fontsize=9)
    names = [_wrapped([lines.names[name]], 40) for name in drawn]
    longest = max(width_of(line) for name in names for line in name.split("\n"))
    columns = min(len(names), max(round(13 * figure.get_figwidth()) // (longest + 9), 1))
    figure.set_figheight(figure.get_figheight() + 0.22 * math.ceil(len(names) / columns))
    keys = [Line2D([], [], **looks[name]) for name in drawn]
    figure.legend(keys, names, loc="outside upper center", ncols=columns, handlelength=3.2)
    figure.set_label(_extremes(lines, x, levels))
    return figure


def _extremes(lines: Lines, x: str, levels: list[Any]) -> str:
    """At both ends of the axis, the lowest and the highest line, on average over the panels."""
    sentences = []
    for level in dict.fromkeys([levels[0], levels[-1]]):
        heights = defaultdict(list)
        for name, place, estimate, *_ in lines.points:
            if place[x] == level:
                heights[lines.names[name]].append(estimate)
        # A line that is missing from some panels has an average of other things.
        most = max(map(len, heights.values()), default=0)
        means = {name: float(np.mean(own)) for name, own in heights.items() if len(own) == most}
        place_in_words = f"At {x} = {level}"
        if most > 1:
            place_in_words += f", averaged over {most} panels"
        if len(means) < len(heights):
            place_in_words += ", of the lines that are in that many"
        sentences.append(lowest_and_highest(place_in_words, means))
    return " ".join(sentences)


def _shifts(count: int, positions: list[float], geometric: bool) -> Any:
    """Lines stand a little apart, so that no interval hides another."""
    spots = np.sort(np.log(positions) if geometric else positions)
    gap, span = (np.diff(spots).min(), np.ptp(spots)) if len(spots) > 1 else (1.0, 1.0)
    return (np.arange(count) - (count - 1) / 2) * min(0.012 * span, 0.3 * gap / count)


def _grid(counts: list[int]) -> tuple[Figure, list[Axes], int]:
    """Where it can, the last factor runs across, so that a column has one level of it."""
    total = math.prod(counts)
    across = counts[-1] if len(counts) > 1 and counts[-1] <= _MOST_ACROSS + 1 else _MOST_ACROSS
    across = (
        total if total <= 3 else 2 if total == 4 else 3 if counts in ([5], [6], [9]) else across
    )
    height, width = (3.6, 0.75 * WIDTH) if total == 1 else (2.7 if total <= 6 else 2.0, WIDTH)
    return *panels(total, across, height, width), across


def _wrapped(parts: list[str], width: int) -> str:
    together = ", ".join(parts)
    lines = [together] if width_of(together) <= width else parts
    return plain("\n".join(fitted(line, width, lines=3) for line in lines))


def _positions(levels: list[Any]) -> tuple[list[float], bool]:
    """Numbers stand at their values, on a log scale if that spaces them more evenly."""
    if not all(isinstance(level, int | float) and not isinstance(level, bool) for level in levels):
        return list(range(len(levels))), False
    ordered = np.sort(levels)
    if len(levels) < 3 or ordered[0] <= 0:
        return levels, False
    by_sum, by_ratio = (np.diff(values) for values in (ordered, np.log(ordered)))
    return levels, by_ratio.max() / by_ratio.sum() < by_sum.max() / by_sum.sum()


def _label_x(
    axes: Axes, levels: list[Any], positions: list[float], geometric: bool, across: int
) -> None:
    axes.set_xscale("log" if geometric else "linear")
    axes.xaxis.set_minor_locator(NullLocator())
    if positions is levels:
        ordered = sorted(levels)
        spots = np.log(ordered) if geometric else np.array(ordered, float)
        texts, ticks = [f"{level:,.6g}" for level in ordered], [0]
        room = np.ptp(spots) * across * (max(map(len, texts)) + 1) / _LETTERS_ACROSS
        for index, spot in enumerate(spots):
            if spot - spots[ticks[-1]] > room:
                ticks.append(index)
        axes.set_xticks([ordered[i] for i in ticks], [texts[i] for i in ticks])
        return
    texts = [_wrapped([str(level)], 18) for level in levels]
    crowded = max(map(len, texts)) * len(texts) > _LETTERS_ACROSS // across
    axes.set_xticks(positions, texts, rotation=30 * crowded, ha="right" if crowded else "center")
    axes.set_xlim(-0.3, len(levels) - 0.7)


def _scale_y(grid: list[Axes], values: list[float], log: bool | None) -> None:
    """One scale for all panels, unless that would flatten some."""
    if not values:
        return
    log = min(values) > 0 and (max(values) > _WIDE_RANGE * min(values) if log is None else log)
    for axes in grid if log else ():
        axes.set_yscale("log")
        # An interval that reaches far down, or below zero, runs off the bottom.
        own = [y for line in axes.lines for y in np.asarray(line.get_ydata(), float) if y > 0]
        if own:
            axes.set_ylim(max(axes.dataLim.y0, min(own) / 2) / 1.15, axes.dataLim.y1 * 1.15)
        else:
            axes.set_ylim(min(values), 1.15 * max(values))
    limits = np.array([axes.get_ylim() for axes in grid])
    spans = np.log(limits) if log else limits
    shared = np.median(np.ptp(spans, axis=1)) > 0.3 * np.ptp(spans)
    for axes in grid:
        if shared:
            axes.set_ylim(limits.min(), limits.max())
            spec: Any = axes.get_subplotspec()
            axes.tick_params(labelleft=spec.is_first_col())
        if log:
            ratio = axes.get_ylim()[1] / axes.get_ylim()[0]
            subs = (1,) if ratio > 300 else (1, 2, 5) if ratio > 6 else (1, 1.5, 2, 3, 5, 7)
            axes.yaxis.set_major_locator(LogLocator(subs=subs))
            axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())

"""Every method's loss against the best, in every setting."""

from bisect import bisect
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from priorbench.core.errors import NothingToDraw
from priorbench.report.labels import fitted, width_of
from priorbench.report.style import INK, ROW_LABELS, WIDTH, plain
from priorbench.study.simulation.report.overview import MOST_SETTINGS, losses_by_setting, records
from priorbench.study.stage import Plot

_MOST_METHODS, _LARGEST = 30, 999.5
_STEPS = (5, 20, 50, 100)  # percent
# They darken steadily, so that they keep their order in grey.
_SHADES = ("#FFF9EC", "#FEE3A9", "#FDB567", "#EE7F45", "#A5301F")
_KEYS = ("under 5%", "5–20%", "20–50%", "50–100%", "over 100%")
_CORNERS = ((-0.47, -0.45), (0.47, -0.45), (0.47, 0.45), (-0.47, 0.45))
_POINTS, _LETTERS_AN_INCH = 8, 15


def heat_map(
    losses: pd.DataFrame,
    design: pd.DataFrame,
    methods: pd.DataFrame,
    convergence: pd.DataFrame,
    along: str | None,
) -> Figure:
    if losses.empty or (whole := losses_by_setting(losses, design, methods, along)).empty:
        raise NothingToDraw("No setting has results from two methods.")
    # A mean over only some settings cannot be set beside one over all.
    order = sorted(records(whole), key=lambda record: -record.settings)
    shown = {record.method: record.label for record in order[:_MOST_METHODS]}
    rows = whole[whole["setting"] < MOST_SETTINGS]
    most = convergence.groupby("condition")["fits"].transform("max")
    fewer = set(convergence.loc[convergence["fits"] < most, "method"])
    names = [fitted(label, 30) + (" *" if name in fewer else "") for name, label in shown.items()]

    # Each grid that is spread over a factor has a panel, and all other settings share one.
    panel = rows["grid"].where(rows["levels"] != "", "")
    groups = [own for _, own in rows.groupby(panel, sort=False)]
    widths = [own["setting"].nunique() for own in groups]
    margin = max(map(width_of, names)) / _LETTERS_AN_INCH + 0.2
    figure = Figure(layout="constrained")
    figure.set_figwidth(min(WIDTH, max(6.0, margin + 0.9 * sum(widths))))
    figure.set_layout_engine("constrained", w_pad=0.02, wspace=0)
    grid = figure.subplots(1, len(groups), sharey=True, squeeze=False, width_ratios=widths)[0]
    letters = _LETTERS_AN_INCH * (figure.get_figwidth() - margin) / sum(widths)
    room_for_labels = 0.0
    for axes, own in zip(grid, groups, strict=True):
        _draw_cells(axes, own, list(shown), letters)
        inches = _label_settings(axes, own.drop_duplicates("setting"), letters)
        room_for_labels = max(room_for_labels, inches)
    figure.set_figheight(0.7 + room_for_labels + 0.21 * len(shown))
    figure.align_xlabels()
    grid[0].set_yticks(range(len(shown)), map(plain, names), fontsize=8.5)
    grid[0].set_ylim(len(shown) - 0.45, -0.55)
    left_off = [
        f"{drawn} of {total} {noun}"
        for noun, drawn, total in (
            ("methods", len(shown), whole["method"].nunique()),
            ("settings", sum(widths), whole["setting"].nunique()),
        )
        if drawn < total
    ]
    title = "; ".join(["Error above that of the best method (●), in percent", *left_off])
    if marks := "; ".join(_marks_in_words(rows, fewer, len(shown))):
        title += f"\n{marks}"
        figure.set_figheight(figure.get_figheight() + 0.15)
    _add_key(figure, title)
    grid[0].set_gid(ROW_LABELS)
    figure.set_label(_in_words(rows))
    return figure


def _add_key(figure: Figure, title: str) -> None:
    keys = [Patch(facecolor="white", edgecolor=INK), *(Patch(facecolor=s) for s in _SHADES)]
    legend = figure.legend(
        keys,
        ["best or tied", *_KEYS],
        title=title,
        loc="outside upper center",
        ncols=len(keys),
        fontsize=_POINTS,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1,
    )
    legend.get_title().set_horizontalalignment("center")


def _draw_cells(axes: Axes, rows: pd.DataFrame, shown: list[str], letters: float) -> None:
    settings = list(rows["setting"].unique())
    boxes, faces, edges = [], [], []
    for row in rows[rows["method"].isin(shown)].itertuples():
        x, y = settings.index(row.setting), shown.index(row.method)
        shade = "white" if row.best else _SHADES[bisect(_STEPS, 100 * row.excess)]
        boxes.append([(x + right, y + down) for right, down in _CORNERS])
        faces.append(shade)
        edges.append(INK if row.leading else shade)
        ink = "white" if shade == _SHADES[-1] else "black"
        text = _text_of(row, letters)
        axes.text(x, y, text, ha="center", va="center_baseline", fontsize=7.5, color=ink)
    axes.add_collection(PolyCollection(boxes, facecolors=faces, edgecolors=edges, linewidths=0.8))
    axes.set_xlim(-0.55, len(settings) - 0.45)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def _text_of(row: Any, letters: float) -> str:
    percent = 100 * row.excess
    if row.failed:
        return "!"
    if row.best:
        return "●"
    decimals = 1 if abs(percent) < 9.95 and letters > 5 else 0
    return f"{percent:z.{decimals}f}".replace("-", "−") if percent < _LARGEST else "≫"


def _label_settings(axes: Axes, settings: pd.DataFrame, letters: float) -> float:
    """`letters` is the room that one column has. Returns the inches of height that it takes."""
    first, texts, lines = settings.iloc[0], list(settings["title"]), 0
    if first["levels"]:
        room = letters * len(settings)
        title = fitted(first["title"], room, lines=3)
        factor = fitted(first["levels"].partition(" = ")[0], room, lines=2)
        axes.set_title(plain(title), fontsize=_POINTS, loc="center", pad=3)
        axes.set_xlabel(plain(factor), fontsize=_POINTS)
        texts = [level.partition(" = ")[2] for level in settings["levels"]]
        lines = title.count("\n") + factor.count("\n") + 2
    wrap = 0.8 * letters  # neighbours need a gap, and some alphabets are wide
    is_upright = max(map(width_of, texts)) <= wrap or wrap >= 10
    texts = [fitted(text, wrap, lines=3) if is_upright else fitted(text, 22) for text in texts]
    axes.set_xticks(range(len(texts)), map(plain, texts), fontsize=_POINTS)
    if is_upright:
        return 0.15 * (lines + 1 + max(text.count("\n") for text in texts))
    axes.tick_params(axis="x", labelrotation=90)
    return 0.15 * lines + max(map(width_of, texts)) / _LETTERS_AN_INCH


def _marks_in_words(rows: pd.DataFrame, fewer: set[str], methods: int) -> list[str]:
    """Only those that the figure has."""
    marks = {
        "* fewer replicates somewhere": bool(fewer & set(rows["method"])),
        "! some fits failed": rows["failed"].any(),
        "≫ over 1,000%": (100 * rows["excess"] >= _LARGEST).any(),
        "blank, no result": len(rows) < methods * rows["setting"].nunique(),
    }
    return [words for words, is_there in marks.items() if is_there]


def _in_words(rows: pd.DataFrame) -> str:
    wins = []
    for label, own in rows[rows["best"]].groupby("label", sort=False):
        places = []
        for title, levels in own.groupby("title", sort=False)["levels"]:
            values = ", ".join(level.partition(" = ")[2] for level in levels)
            factor = levels.iloc[0].partition(" = ")[0]
            places.append(f"{title} at {factor} = {values}" if factor else str(title))
        wins.append(f"{label} in {len(own)} ({'; '.join(places)})")
    return (
        "A heat map of each method's error above the best one's. "
        f"Of {rows['best'].sum()} settings, the best is {', and '.join(wins)}."
    )


def plot_along(key: str | None) -> Plot:
    """Without a key, each grid is spread along its factor with the most levels."""
    by_key = f", by {key} in the grids that vary it" if key else ""
    caption = (
        f"By how many percent each method's mean error exceeds the best one's{by_key}. Each column "
        "is a setting: a condition, or a level of a grid pooled over its other factors. A box "
        "marks the best and all that are tied with it; the table of losses gives the errors. "
        "Methods are in order of their mean loss, and any that lack some settings come last."
    )
    return Plot(caption, heat_map, {"along": key})

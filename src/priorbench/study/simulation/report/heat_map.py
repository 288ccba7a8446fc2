"""Every method's loss against the best, in every setting."""

import textwrap
from bisect import bisect

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from priorbench.core.errors import NothingToDraw
from priorbench.report.style import INK, WIDTH, plain
from priorbench.study.simulation.report.overview import losses_by_setting
from priorbench.study.stage import Plot

_MOST_METHODS = 30
_STEPS = (5, 20, 50, 100)  # percent
# They darken steadily, so that they keep their order in grey.
_SHADES = ("#FFF9EC", "#FEE3A9", "#FDB567", "#EE7F45", "#A5301F")
_KEYS = ("under 5%", "5–20%", "20–50%", "50–100%", "over 100%")
_LETTERS_ACROSS = 104


def heat_map(
    losses: pd.DataFrame,
    design: pd.DataFrame,
    methods: pd.DataFrame,
    convergence: pd.DataFrame,
    along: str | None,
) -> Figure:
    if losses.empty or (rows := losses_by_setting(losses, design, methods, along)).empty:
        raise NothingToDraw("No setting has results from two methods.")
    order = rows.groupby("method", sort=False)["excess"].mean().sort_values(kind="stable").index
    shown = list(order[:_MOST_METHODS])
    # Each grid that is spread over a factor has a panel, and all other settings share one.
    groups = [own for _, own in rows.groupby(rows["grid"].where(rows["levels"] != "", ""))]
    groups.sort(key=lambda own: own["setting"].min())
    widths = [own["setting"].nunique() for own in groups]
    size = min(WIDTH, 5.5 + 0.5 * sum(widths)), 1.7 + 0.2 * len(shown)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(1, len(groups), sharey=True, squeeze=False, width_ratios=widths)[0]
    letters = _LETTERS_ACROSS * (size[0] - 2.5) / (WIDTH - 2.5) / sum(widths)
    for axes, own in zip(grid, groups, strict=True):
        _draw_cells(axes, own, shown)
        _label_settings(axes, own.drop_duplicates("setting"), letters)
    most = convergence.groupby("condition")["fits"].transform("max")
    fewer = set(convergence.loc[convergence["fits"] < most, "method"])
    names = dict(zip(methods["method"], methods["label"], strict=True))
    ticks = [plain(_cut(names[name], 34)) + " *" * (name in fewer) for name in shown]
    grid[0].set_yticks(range(len(shown)), ticks, fontsize=8.5)
    grid[0].set_ylim(len(shown) - 0.45, -0.55)
    keys = [Patch(facecolor="white", edgecolor=INK), *(Patch(facecolor=s) for s in _SHADES)]
    title = "Error above that of the best method (●), in percent"
    if len(order) > len(shown):
        title += f": {len(shown)} of {len(order)} methods"
    figure.legend(
        keys,
        ["best or tied", *_KEYS],
        title=title,
        loc="outside upper center",
        ncols=len(keys),
        fontsize=8,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1,
    )
    figure.set_label(_in_words(rows))
    return figure


def _cut(text: str, most: int) -> str:
    """The middle goes, since long names often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _draw_cells(axes: Axes, rows: pd.DataFrame, shown: list[str]) -> None:
    settings = list(rows["setting"].unique())
    boxes, faces, edges = [], [], []
    for row in rows[rows["method"].isin(shown)].itertuples():
        x, y, percent = settings.index(row.setting), shown.index(row.method), 100 * row.excess
        shade = "white" if row.best else _SHADES[bisect(_STEPS, percent)]
        corners = ((-0.47, -0.45), (0.47, -0.45), (0.47, 0.45), (-0.47, 0.45))
        boxes.append([(x + right, y + down) for right, down in corners])
        faces.append(shade)
        edges.append(INK if row.leading else shade)
        number = f"{percent:z.0f}".replace("-", "−") if percent < 999.5 else "≫"
        text = "!" if row.failed else "●" if row.best else number
        ink = "white" if shade == _SHADES[-1] else "black"
        axes.text(x, y, text, ha="center", va="center_baseline", fontsize=7.5, color=ink)
    axes.add_collection(PolyCollection(boxes, facecolors=faces, edgecolors=edges, linewidths=0.8))
    axes.set_xlim(-0.55, len(settings) - 0.45)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.xaxis.set_label_position("top")


def _label_settings(axes: Axes, settings: pd.DataFrame, letters: float) -> None:
    """`letters` is the room that one column has."""
    first = settings.iloc[0]
    texts = list(settings["title"])
    if first["levels"]:
        room = max(int(0.85 * letters * len(settings)), 6)
        title = textwrap.fill(first["title"], room, max_lines=2, placeholder="…")
        factor = _cut(first["levels"].partition(" = ")[0], room)
        axes.set_xlabel(plain(f"{title}\nby {factor}"), fontsize=8.5)
        texts = [level.partition(" = ")[2] for level in settings["levels"]]
    texts = [_cut(text, 24) for text in texts]
    slanted = max(map(len, texts)) > letters
    axes.set_xticks(range(len(texts)), map(plain, texts), fontsize=8)
    if slanted:
        for label in axes.get_xticklabels():
            label.set(rotation=50, ha="left", rotation_mode="anchor")


def _in_words(rows: pd.DataFrame) -> str:
    wins = rows.loc[rows["best"], "label"].value_counts()
    counts = "; ".join(f"{label} in {count}" for label, count in wins.items())
    return (
        "A heat map of each method's error above the best one's. "
        f"Of {wins.sum()} settings, the best is {counts}."
    )


def plot_along(key: str | None) -> Plot:
    """Without a key, each grid is spread along its factor with the most levels."""
    by_key = f", by {key} in the grids that vary it" if key else ""
    caption = (
        f"By how many percent each method's mean error exceeds the best one's{by_key}. Each column "
        "is a setting: a condition, or a level of a grid pooled over its other factors. The error "
        "is the risk without the noise where that is measured, and otherwise the mean squared "
        "error of prediction (PMSE). A box marks the best and all within two Monte Carlo errors "
        "of it; the table of losses gives the errors. Methods are in order of their mean loss."
    )
    return Plot(caption, heat_map, {"along": key})

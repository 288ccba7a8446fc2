"""How well one estimand is estimated: its bias and coverage, and each interval."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from priorbench.assess.bootstrap import half_width
from priorbench.core.errors import NothingToDraw
from priorbench.core.estimates import ALPHA, NORMAL_QUANTILE
from priorbench.report.labels import fitted
from priorbench.report.style import GREY, INK, MARKERS, PALETTE, ROW_LABELS, WIDTH, panels, plain
from priorbench.study.stage import Plot

_MOST_CONDITIONS, _MOST_METHODS = 24, len(MARKERS)
_MOST_ZIP_ROWS, _MOST_ZIP_COLUMNS, _MOST_INTERVALS = 4, 5, 400
_WILD = 100  # times the median Monte Carlo error of the biases
_COVERS, _MISSES = "#9DB7D5", "#A5301F"


def _shown(rows: pd.DataFrame, table: pd.DataFrame, key: str, most: int) -> dict[str, str]:
    """The labels of the conditions or methods that have rows, evenly thinned if they are many."""
    there = table[table[key].isin(rows[key])]
    places = np.unique(np.linspace(0, len(there) - 1, min(most, len(there))).round().astype(int))
    return dict(zip(there[key].iloc[places], there["label"].iloc[places], strict=True))


def _fullest(rows: pd.DataFrame, table: pd.DataFrame, key: str, most: int) -> dict[str, str]:
    """The labels of the `most` methods that have the most conditions, or the reverse.

    Only those that tie for the last places are thinned.
    """
    counts = rows.drop_duplicates(["condition", "method"])[key].value_counts()
    cut = counts.nlargest(most).min()
    ahead = list(counts.index[counts > cut])
    tied = _shown(rows[rows[key].map(counts) == cut], table, key, most - len(ahead))
    return _shown(rows[rows[key].isin([*ahead, *tied])], table, key, most)


def _left_off(rows: pd.DataFrame, **shown: dict[str, str]) -> str:
    counts = ((key, len(names), rows[key].nunique()) for key, names in shown.items())
    return "".join(f"; {some} of {total} {key}s" for key, some, total in counts if some < total)


def _wilson(share: pd.Series, count: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Unlike share ± 2 SE, this interval has a width where every replicate covers."""
    weight = NORMAL_QUANTILE**2 / count
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)


def bias_and_coverage(
    estimands: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, estimand: str
) -> Figure:
    rows = estimands[estimands["estimand"] == estimand]
    if rows.empty:
        raise NothingToDraw(f"No method estimates {estimand}.")
    places = _shown(rows, conditions, "condition", _MOST_CONDITIONS)
    names = _shown(rows, methods, "method", _MOST_METHODS)
    half = half_width(rows["bias_mcse"], rows["replicates"])
    # A few wild fits, as under separation, must not flatten every other bias.
    is_wild = half > _WILD * half[half > 0].median()
    drawn = rows.assign(bias=rows["bias"].mask(is_wild))
    ends = {
        "bias": (drawn["bias"] - half, drawn["bias"] + half),
        "coverage": _wilson(rows["coverage"], rows["intervals"].where(rows["intervals"] > 0)),
    }
    # Each condition's band is shared out among the methods that it has.
    numbers = (
        rows["method"].map({name: n for n, name in enumerate(names)}).groupby(rows["condition"])
    )
    shifts = 0.8 * ((numbers.rank() - 0.5) / numbers.transform("count") - 0.5)
    height = 0.9 + len(places) * max(0.4, 0.09 * numbers.count().max())
    figure, grid = panels(2, 2, height, sharey=True)
    position, keys = {name: place for place, name in enumerate(places)}, []
    for number, method in enumerate(names):
        own = drawn[(rows["method"] == method) & rows["condition"].isin(list(places))]
        heights = own["condition"].map(position) + shifts[own.index]
        colour, marker = PALETTE[number % len(PALETTE)], MARKERS[number]
        for axes, (measure, (lower, upper)) in zip(grid, ends.items(), strict=True):
            axes.hlines(heights, lower[own.index], upper[own.index], color=colour, linewidth=1.3)
            axes.plot(own[measure], heights, marker, color=colour, markersize=4.5)
        for row in own.index[is_wild[own.index]]:
            words = f"{names[method]}: {rows['bias'][row]:.2g}, off the scale"
            _note(grid[0], heights[row], words)
        keys.append(Line2D([], [], color=colour, marker=marker, linestyle=""))
    for axes, aim, label in zip(grid, (0, 1 - ALPHA), ("Bias", "Coverage"), strict=True):
        axes.axvline(aim, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_xlabel(plain(fitted(f"{label} of {estimand}", 45)))
        axes.tick_params(axis="y", length=0)
        for between in range(1, len(places)):
            axes.axhline(between - 0.5, color=GREY, linewidth=0.3)
    grid[0].set_yticks(range(len(places)), [plain(fitted(t, 34, lines=3)) for t in places.values()])
    grid[0].set_ylim(len(places) - 0.5, -0.5)
    grid[0].set_gid(ROW_LABELS)
    figure.legend(
        keys,
        [plain(fitted(label, 28)) for label in names.values()],
        title=_left_off(rows, condition=places, method=names).removeprefix("; ") or None,
        loc="outside upper center",
        ncols=min(len(names), 4),
    )
    figure.set_label(
        f"The bias of {estimand} runs from {rows['bias'].min():.3g} to {rows['bias'].max():.3g}, "
        f"and its coverage from {rows['coverage'].min():.3g} to {rows['coverage'].max():.3g}."
    )
    return figure


def _note(axes: Axes, height: float, words: str) -> None:
    across = axes.get_yaxis_transform()
    text = plain(fitted(words, 50))
    axes.text(0.99, height, text, transform=across, ha="right", va="center", fontsize=8)


def zip_plot(
    estimates: pd.DataFrame, conditions: pd.DataFrame, methods: pd.DataFrame, estimand: str
) -> Figure:
    rows = estimates[estimates["estimand"] == estimand].dropna(subset="lower")
    if rows.empty:
        raise NothingToDraw(f"No method gives an interval for {estimand}.")
    # Methods may run in only some conditions, and a grid of those would be mostly empty.
    names = _fullest(rows, methods, "method", _MOST_ZIP_COLUMNS)
    of_names = rows[rows["method"].isin(list(names))]
    places = _fullest(of_names, conditions, "condition", _MOST_ZIP_ROWS)
    width = min(WIDTH, 1.5 + 2.6 * len(names))
    figure, grid = panels(
        len(places) * len(names), len(names), 2.1, width, sharex="row", sharey=True
    )
    each = iter(grid)
    for row, (place, title) in enumerate(places.items()):
        of_place = of_names[of_names["condition"] == place]
        limits = _limits(of_place)
        for column, (method, label) in enumerate(names.items()):
            axes = next(each)
            _draw_zip(axes, of_place[of_place["method"] == method], limits)
            if not row:
                axes.set_title(plain(fitted(label, 100 / max(len(names), 3), lines=2)))
            if not column:
                axes.set_ylabel(plain(fitted(title, 26, lines=3)), fontsize=8)
    figure.supylabel("Centile of |error| / SE", fontsize=9)
    more = _left_off(rows, condition=places, method=names)
    figure.supxlabel(
        plain(f"Interval for {fitted(estimand, 30)}, less the truth{more}"), fontsize=9
    )
    figure.set_label(f"A zip plot of the 95% intervals for {estimand}, by condition and method.")
    return figure


def _limits(rows: pd.DataFrame) -> tuple[float, float]:
    """A few very wide intervals run off the panel, and do not flatten the rest."""
    ends = rows[["lower", "upper"]].sub(rows["truth"], axis=0).to_numpy().ravel()
    least, most = np.quantile([0.0, *ends[np.isfinite(ends)]], [0.005, 0.995])
    least, most = min(least, 0.0), max(most, 0.0)
    margin = 0.1 * (most - least) or 1.0
    return least - margin, most + margin


def _draw_zip(axes: Axes, rows: pd.DataFrame, limits: tuple[float, float]) -> None:
    axes.set(xlim=limits, ylim=(0, 101), yticks=[5, 50, 95])
    axes.locator_params(axis="x", nbins=4)
    if rows.empty:
        return
    lower, upper = rows["lower"] - rows["truth"], rows["upper"] - rows["truth"]
    misses = (lower > 0) | (upper < 0)
    surprise = (rows["estimate"] - rows["truth"]).abs() / rows["se"]
    # Misses come last, as an interval that is not symmetric may miss at a small |z|.
    order = np.lexsort((surprise.fillna(0), misses))
    count = min(len(order), _MOST_INTERVALS)
    order = order[np.linspace(0, len(order) - 1, count).round().astype(int)]
    axes.hlines(
        100 * (np.arange(count) + 0.5) / count,
        lower.iloc[order].clip(*limits),
        upper.iloc[order].clip(*limits),
        colors=np.where(misses.iloc[order], _MISSES, _COVERS).tolist(),
        linewidth=float(np.clip(120 / count, 0.4, 2.5)),
    )
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.axhline(100 * (1 - ALPHA), color=INK, linewidth=0.7, linestyle="--")


def plots_of(estimand: str, number: int) -> dict[str, Plot]:
    return {
        f"bias_coverage-{number}": Plot(
            f"The bias of {estimand}, and the coverage of its 95% intervals, each with a 95% Monte "
            "Carlo interval. The dashed lines are the aims.",
            bias_and_coverage,
            {"estimand": estimand},
        ),
        f"zip-{number}": Plot(
            f"A zip plot of {estimand} (Morris, White and Crowther 2019). Each line is one "
            "replicate's 95% interval, in order of its error over its standard error. Those that "
            "miss the truth are dark and come last, and should fill just the part above the dashed "
            f"line. Of more than {_MOST_INTERVALS} intervals, so many are drawn, at even ranks. "
            "Where not all fit on the page, it shows the methods that ran most widely, in "
            "conditions that they share.",
            zip_plot,
            {"estimand": estimand},
        ),
    }

"""The look of every figure."""

import textwrap
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib import font_manager
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection
from matplotlib.colors import to_hex, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from priorbench import priors
from priorbench.priors.parts.prior import prior_named
from priorbench.report.alt_text import in_words
from priorbench.report.labels import letters_without_font

# Paul Tol's muted scheme, which stays distinct under the common kinds of colour blindness.
PALETTE = (
    "#332288",
    "#CC6677",
    "#117733",
    "#88CCEE",
    "#999933",
    "#AA4499",
    "#882255",
    "#44AA99",
    "#DDCC77",
)
DASHES: tuple[Any, ...] = (
    "-",
    "--",
    ":",
    "-.",
    (0, (6, 1.5, 1, 1.5, 1, 1.5)),
    (0, (8, 3)),
    (0, (2, 3)),
)
MARKERS = "os^DvP*X<>h"
INK, GREY, FAINT = "#222222", "#777777", "#E4E4E4"
WIDTH = 9.0
_DPI = 144
_COLOURS = 64  # in a PNG file
_REASON = "reason"
ROW_LABELS = "row labels"  # the gid of axes whose y labels name the rows of the whole figure
# DejaVu comes with matplotlib but has no Chinese, Japanese or Korean.
_WIDE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei")
_OF_EACH_SCRIPT = "价漢あ한"


def colour_of(prior: str) -> str:
    known = prior in priors.NAMES
    return PALETTE[(prior_named(prior).words.position - 1) % len(PALETTE)] if known else GREY


def plain(text: object) -> str:
    """Users' text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")


@cache
def _wide_fonts() -> list[str]:
    """The usual ones or else, for each script, the first installed font that has it."""
    if usual := [font for font in _WIDE_FONTS if font in font_manager.get_font_names()]:
        return usual
    found, lacking = [], set(_OF_EACH_SCRIPT)
    # matplotlib lists the system's fonts once, and so misses one that is installed later.
    for file in sorted(
        font_manager.findSystemFonts(), key=lambda file: ("Regular" not in file, file)
    ):
        # A font may be damaged, or of a kind that cannot be drawn.
        with suppress(OSError, RuntimeError):
            font = FT2Font(file)
            if letters := {letter for letter in lacking if font.get_char_index(ord(letter))}:
                font_manager.fontManager.addfont(file)
                found.append(font.family_name)
                lacking -= letters
    return found


def house_style() -> AbstractContextManager[None]:
    settings: Any = {
        **{key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"},
        "font.family": ["DejaVu Sans", *_wide_fonts()],
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.axisbelow": True,
        "axes.prop_cycle": cycler(color=PALETTE),
        "grid.color": FAINT,
        "legend.frameon": False,
        "pdf.fonttype": 42,
    }
    return mpl.rc_context(settings)


def panels(
    count: int, across: int, height: float, width: float = WIDTH, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A grid of `count` panels, each `height` inches tall."""
    across = max(min(across, count), 1)
    down = max(-(-count // across), 1)
    figure = Figure(figsize=(width, height * down + 0.3), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.set_axis_off()
    return figure, axes[:count]


def drain_colour(figure: Figure) -> None:
    """For print. Curves that only colour told apart get dashes."""
    dashes: dict[str, Any] = {}
    for line in figure.findobj(Line2D):
        colour, curve = to_hex(line.get_color()), len(np.ravel(line.get_xdata())) > 2
        if (
            curve
            and not _is_grey(colour)
            and line.get_linestyle() == "-"
            and line.get_marker() == "None"
        ):
            line.set_linestyle(dashes.setdefault(colour, DASHES[len(dashes) % len(DASHES)]))
        for part in ("markerfacecolor", "markeredgecolor", "color"):
            if not _is_grey(getp(line, part)):
                line.set(**{part: INK})
    for shape in figure.findobj(lambda artist: isinstance(artist, Collection | Patch)):
        for part in ("facecolor", "edgecolor"):
            colours = to_rgba_array(getp(shape, part))
            if not all(map(_is_grey, colours)):
                light = 0.0 if isinstance(shape, LineCollection) else 1.0
                colours[:, :3] = light * colours[:, :3] @ np.array([[0.3], [0.59], [0.11]])
                shape.set(**{part: colours if isinstance(shape, Collection) else colours[0]})
    for text in figure.findobj(Text):
        if not _is_grey(text.get_color()):
            text.set_color(INK)


def _is_grey(colour: Any) -> bool:
    return len(set(to_rgba(colour)[:3])) == 1


def in_place_of_a_figure(reason: str) -> Figure:
    """Its file carries the reason, which the report prints instead."""
    figure = Figure(figsize=(WIDTH, 1.0))
    figure.text(0.02, 0.5, plain(textwrap.fill(reason, 130)), va="center", gid=_REASON)
    return figure


def fix_layout(figure: Figure) -> None:
    """Lay a finished figure out once. Else that is done again for each format."""
    figure.set_dpi(_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)


def save_figure(figure: Figure, path: Path) -> str:
    """Returns the letters that no font had."""
    # Without a date in the file, two runs give the same bytes.
    reason = next((text.get_text() for text in figure.texts if text.get_gid() == _REASON), None)
    notes = {"Warning": reason, "Description": in_words(figure)}
    lacking = letters_without_font(figure)
    notes["Lacking letters"] = lacking or None
    if boxes := [axes.get_position() for axes in figure.axes if axes.get_gid() == ROW_LABELS]:
        # As shares of the figure: their width, and the room above them and below.
        notes["Row labels"] = f"{boxes[0].x0:.3f} {1 - boxes[0].y1:.3f} {boxes[0].y0:.3f}"
    metadata = {"CreationDate": None} if path.suffix == ".pdf" else notes
    with house_style():
        figure.savefig(path, dpi=_DPI, metadata=metadata)
    if path.suffix == ".png":
        _index_colours(path)
    return lacking


def _index_colours(png: Path) -> None:
    """A palette cuts the file, and so every page that embeds it, to a quarter. It is chosen for the
    least worst error, as the usual choice would favour the background over a small mark."""
    with Image.open(png, formats=["PNG"]) as image:
        notes = PngInfo()
        for key, text in image.info.items():
            if isinstance(text, str):
                notes.add_text(str(key), text)
        indexed = image.convert("RGB").quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
    indexed.save(png, "PNG", pnginfo=notes, dpi=(_DPI, _DPI), optimize=True)

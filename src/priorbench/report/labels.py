"""Users' words inside a figure, however long they are and in whatever script."""

import math
import textwrap
import unicodedata

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


def width_of(text: str) -> int:
    """In Latin letters. A Chinese, Japanese or Korean one is as wide as two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def fitted(text: str, letters: float, lines: int = 1) -> str:
    """Wrapped to lines of so many Latin letters. If they are too few it loses its middle, since
    long names often differ only at their ends."""
    text = " ".join(text.split())
    width = max(math.floor(letters * len(text) / max(width_of(text), 1)), 4)
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    if lines == 1:
        return f"{text[: width // 2]}…{text[1 - width // 2 :]}"
    return "\n".join([*wrapped[: lines - 1], f"…{text[1 - width :]}"])


def letters_without_font(figure: Figure) -> str:
    """Those that are drawn as boxes."""
    lacking: set[str] = set()
    for text in figure.findobj(Text):
        letters = {letter for letter in text.get_text() if not letter.isascii()}
        for family in text.get_fontfamily() if letters else ():
            wanted = font_manager.FontProperties(family=[family])
            font = font_manager.get_font(font_manager.findfont(wanted))
            letters = {letter for letter in letters if not font.get_char_index(ord(letter))}
        lacking |= letters
    return "".join(sorted(lacking))

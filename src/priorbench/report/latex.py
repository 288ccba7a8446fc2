"""Tables for LaTeX. They need the booktabs, longtable and array packages."""

import re
import textwrap
import unicodedata

import pandas as pd

from priorbench.report.panels import NARROWEST_WRAPPED, WRAP_ABOVE, column_widths, split_into_panels
from priorbench.report.tables import is_text

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_GREEK += " upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_SYMBOLS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)),
    "≠": "neq",
    "≈": "approx",
    "≥": "geq",
    "≤": "leq",
    "∝": "propto",
    "√": "surd",
    "·": "cdot",
    "∞": "infty",
    "×": "times",
    "→": "to",
    "±": "pm",
    "~": "sim",
    "|": "vert",
    "\\": "backslash",
}
_SCRIPTS = {
    **{mark: f"^{plain}" for mark, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀ", "0123456789+-T", strict=True)},
    **{mark: f"_{plain}" for mark, plain in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼ", "0123456789ij", strict=True)},
}
_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{symbol: f"$\\{name}$" for symbol, name in _SYMBOLS.items()},
        **{symbol: f"${{}}{code}$" for symbol, code in _SCRIPTS.items()},
        "^": r"\^{}",
        "<": "$<$",
        ">": "$>$",
        "†": r"\dag{}",
        "−": "$-$",
        "–": "--",
        "\n": " ",
        # After the line break that ends a row, LaTeX would take these for its options.
        "[": "{[}",
        "*": "{*}",
    }
)
# As in β̂ and x̄, for which Unicode has no single character and pdfLaTeX no rule.
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_ACCENTED = re.compile(rf"(?:\$(\\\w+)\$|([A-Za-z]))([{''.join(_ACCENTS)}])")
_CHARACTER_EM = 0.46
_LONG_WORD = re.compile(rf"\S{{{NARROWEST_WRAPPED},}}")
_JOINT = re.compile(r"\\_|[:/]|[a-z](?=[A-Z])")


def escape(text: object) -> str:
    escaped = unicodedata.normalize("NFC", str(text)).translate(_ESCAPES)
    return _ACCENTED.sub(lambda m: rf"$\{_ACCENTS[m[3]]}{{{m[1] or m[2]}}}$", escaped)


def to_latex(table: pd.DataFrame, name: str, caption: str) -> str:
    first, *later = split_into_panels(table)
    lines = [r"% This needs \usepackage{booktabs,longtable,array}."]
    lines += [r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}"]
    lines += _longtable(first, rf"\caption{{{escape(caption)}}}\label{{tab:{name}}}")
    for panel in later:
        lines += [r"\addtocounter{table}{-1}", *_longtable(panel, r"\caption[]{Continued.}")]
    return "\n".join([*lines, r"\endgroup"]) + "\n"


def _longtable(panel: pd.DataFrame, caption: str) -> list[str]:
    columns = list(zip((column for _, column in panel.items()), column_widths(panel), strict=True))
    types = [_column_type(column, width) for column, width in columns]
    header = " & ".join(_heading(column, width) for column, width in columns) + r" \\"
    return [
        rf"\begin{{longtable}}{{{''.join(types)}}}",
        caption + r" \\",
        r"\toprule",
        header,
        r"\midrule",
        r"\endfirsthead",
        r"\toprule",
        header,
        r"\midrule",
        r"\endhead",
        *(" & ".join(map(_cell, row)) + r" \\" for row in panel.to_numpy()),
        r"\bottomrule",
        r"\end{longtable}",
    ]


def _cell(text: str) -> str:
    """A long name, such as a function's or a warning's, may break after a sign or at a capital."""
    return _LONG_WORD.sub(lambda word: _JOINT.sub(r"\g<0>\\allowbreak{}", word[0]), escape(text))


def _column_type(column: pd.Series, width: int) -> str:
    if any(len(cell) > WRAP_ABOVE for cell in column):
        return rf">{{\raggedright\arraybackslash}}p{{{width * _CHARACTER_EM:.1f}em}}"
    return "l" if is_text(column) else "r"


def _heading(column: pd.Series, width: int) -> str:
    lines = [escape(line) for line in textwrap.wrap(str(column.name), width)]
    if len(lines) < 2:
        return "".join(lines)
    side, stacked = "l" if is_text(column) else "r", r"\\".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"

"""Tables for LaTeX. They need the booktabs, longtable and array packages."""

import pandas as pd

from priorbench.report.tables import is_text

_SYMBOLS = {
    **dict(
        zip("βλνστφχρ", ("beta", "lambda", "nu", "sigma", "tau", "phi", "chi", "rho"), strict=True)
    ),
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
    **{mark: f"^{plain}" for mark, plain in zip("⁰¹²⁸⁺⁻", "0128+-", strict=True)},
    **{mark: f"_{plain}" for mark, plain in zip("₀₁₂ⱼ", "012j", strict=True)},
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
_WRAP_ABOVE = 30


def escape(text: object) -> str:
    return str(text).translate(_ESCAPES)


def to_latex(table: pd.DataFrame, name: str, caption: str) -> str:
    columns = [_column_type(column) for _, column in table.items()]
    rows = [" & ".join(map(escape, row)) + r" \\" for row in [table.columns, *table.to_numpy()]]
    lines = [
        rf"\begin{{longtable}}{{{''.join(columns)}}}",
        rf"\caption{{{escape(caption)}}}\label{{tab:{name}}} \\",
        *(r"\toprule", rows[0], r"\midrule", r"\endfirsthead"),
        *(r"\toprule", rows[0], r"\midrule", r"\endhead"),
        *rows[1:],
        r"\bottomrule",
        r"\end{longtable}",
    ]
    return "\n".join(lines) + "\n"


def _column_type(column: pd.Series) -> str:
    if not is_text(column):
        return "r"
    wraps = max((len(str(cell)) for cell in column), default=0) > _WRAP_ABOVE
    return r">{\raggedright\arraybackslash}p{0.28\linewidth}" if wraps else "l"

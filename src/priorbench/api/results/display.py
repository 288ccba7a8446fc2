"""How a result looks at a prompt and in a notebook."""

from html import escape

import pandas as pd


class Displayable:
    def _headline(self) -> str:
        raise NotImplementedError

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        """Its main table, and the lines that go below it."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<priorbench.{type(self).__name__}: {self._headline()}>"

    def _repr_html_(self) -> str:
        table, lines = self._overview()
        cells = table.to_html(max_rows=60, float_format="{:.4g}".format, na_rep="")
        below = "".join(f"<p>{escape(line)}</p>" for line in lines)
        return f"<div><p><strong>{escape(self._headline())}</strong></p>{cells}{below}</div>"

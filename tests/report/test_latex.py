import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from priorbench.report.latex import to_latex
from priorbench.report.panels import column_widths, split_into_panels


def table_with(widths):
    cells = {f"c{index}": [digit * width for digit in "1234"] for index, width in enumerate(widths)}
    return pd.DataFrame({"Truth": ["null", "null", "full", "full"], "n": list("1212"), **cells})


@given(st.lists(st.integers(1, 200), min_size=1, max_size=30))
def test_panels_fit_the_page_name_their_rows_and_lose_nothing(widths):
    table = table_with(widths)
    panels = split_into_panels(table)
    for panel in panels:
        assert list(panel.columns[:2]) == ["Truth", "n"]
        assert sum(column_widths(panel)) + 2 * panel.shape[1] <= 82
    joined = pd.concat([panels[0], *(panel.iloc[:, 2:] for panel in panels[1:])], axis=1)
    assert joined.equals(table)


def test_a_split_table_keeps_one_number_and_one_label():
    latex = to_latex(table_with([25] * 9), "wide", "Caption")
    assert latex.count(r"\begin{longtable}") == 5
    assert latex.count(r"\addtocounter{table}{-1}") == 4
    assert latex.count(r"\label") == 1

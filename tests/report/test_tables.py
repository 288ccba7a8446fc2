import pandas as pd
import pytest

from priorbench.report.tables import is_text


@pytest.mark.parametrize(
    ("cell", "text"),
    [("yes", True), ("Ridge", True), ("1.2e-08", False), ("1.0 (0.1), 3 of 5", False)],
)
def test_a_column_sorts_as_text_only_if_it_has_words(cell, text):
    assert is_text(pd.Series(["0.5", "not run", cell])) == text

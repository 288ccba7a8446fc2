"""Long and non-Latin labels in figures."""

import pytest
from matplotlib.figure import Figure

from priorbench.report.labels import fitted, width_of
from priorbench.report.page import PrintedFigure
from priorbench.report.style import house_style, save_figure

pytestmark = pytest.mark.renders


@pytest.mark.parametrize("lines", [1, 3])
@pytest.mark.parametrize("start", ["a long name " * 9, "縮小推定" * 20, "x" * 200])
def test_a_long_label_fits_and_keeps_its_end(start, lines):
    found = fitted(f"{start}7", 20, lines).split("\n")
    assert len(found) == lines and max(map(width_of, found)) <= 20 and found[-1].endswith("7")


@pytest.mark.filterwarnings("ignore:Glyph", "ignore:Matplotlib currently")
@pytest.mark.parametrize(("title", "lacking"), [("Лассо β", ""), ("Lasso क", "क")])
def test_a_figure_tells_the_page_which_letters_have_no_font(title, lacking, tmp_path):
    with house_style():
        figure = Figure(figsize=(2, 1))
        figure.suptitle(title)
    save_figure(figure, tmp_path / "a.png")
    assert PrintedFigure("", [], (tmp_path / "a.png").read_bytes(), "").lacking_letters == lacking

import numpy as np
import pytest
from matplotlib.figure import Figure

from priorbench.report.alt_text import in_words, lowest_and_highest
from priorbench.report.lines import Lines, line_panels

pytestmark = pytest.mark.renders


def test_a_peak_is_mentioned_and_a_steady_rise_has_none():
    figure = Figure()
    axes = figure.subplots()
    axes.plot([0, 3, 0], label="Peaked")
    axes.plot([0, 1, 2], label="Rising")
    said = "Peaked is 0 at both ends, with a peak of 3 between; Rising goes from 0 to 2."
    assert in_words(figure).endswith(said)


def test_a_shared_extreme_is_not_given_to_one():
    said = lowest_and_highest("Here", {"a": np.nan, "b": 0.0, "c": 0.0, "d": 2.0})
    assert said == "Here: lowest b and 1 more (0), highest d (2)."


def test_a_line_is_not_the_lowest_for_missing_the_hard_panel():
    heights = [("a", 1, 1), ("a", 2, 10), ("b", 1, 2), ("b", 2, 20), ("c", 1, 3)]
    points = [(name, {"x": 1, "panel": panel}, y, y, y) for name, panel, y in heights]
    lines = Lines(points, {name: name for name in "abc"}, "Loss", np.nan)
    said = in_words(line_panels(lines, "x", [1], {"panel": [1, 2]}, False))
    assert "lowest a (5.5), highest b (11)" in said


def test_a_line_with_error_bars_is_described():
    figure = Figure()
    figure.subplots().errorbar([1, 2, 3], [0.1, 0.5, 0.9], 0.01, label="Robust")
    assert "Robust goes from 0.1 to 0.9." in in_words(figure)

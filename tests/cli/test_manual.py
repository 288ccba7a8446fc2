"""The manual's examples print what it shows, and its pages are linked."""

import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from helpers import PUBLISHED, ROOT

SCRIPT = runpy.run_path(str(ROOT / "scripts/write_examples.py"))
NUMBER = re.compile(r"[-−]?\d[\d,]*\.?\d*(?:e[-+]?\d+)?")


def numbers(text):
    return np.array([float(n.replace("−", "-").replace(",", "")) for n in NUMBER.findall(text)])


@pytest.mark.slow
@pytest.mark.parametrize("page", SCRIPT["pages"](), ids=lambda page: page.stem)
def test_an_example_prints_what_the_page_shows(page, tmp_path):
    """Chains part on another processor, so the words must be the same, and most numbers near."""
    text = page.read_text("utf-8")
    blocks = (
        SCRIPT["EXAMPLE"].findall(own) for own in (text, SCRIPT["with_outputs"](text, tmp_path))
    )
    for shown, printed in zip(*blocks, strict=True):
        words = [NUMBER.sub("#", own).split() for own in (shown, printed)]
        assert words[0] == words[1], "Run `make examples`."
        if len(numbers(shown)):
            assert np.isclose(numbers(shown), numbers(printed), rtol=0.15).mean() > 2 / 3
    if page.stem == "tutorial":
        (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_the_index_links_to_every_published_report_and_to_nothing_outside_its_folder():
    page = (ROOT / "results/index.html").read_text("utf-8")
    links = set(re.findall(r'href="([^"]*)"', page))
    assert all((ROOT / "results" / link).is_file() and ".." not in link for link in links)
    assert links >= {f"{name}/report.html" for name in PUBLISHED}
    assert "](" not in page and "|--" not in page

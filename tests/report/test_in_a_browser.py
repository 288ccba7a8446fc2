"""What a reader does with the published reports, in Chromium."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from helpers import PUBLISHED, ROOT

from priorbench.report.page import PrintedTable, render_page

pytestmark = pytest.mark.page
A4_TEXT_WIDTH = 718  # CSS pixels, inside margins of 1 cm
STICKS_OUT = """selector => [...document.querySelectorAll(selector)]
    .filter(part => part.getBoundingClientRect().right > innerWidth + 1)
    .map(part => part.closest("[id]")?.id ?? part.textContent)"""
IS_IN_SIGHT = """part => {
    const box = part.getBoundingClientRect();
    return part.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""
GAPS = ("not run", "not applicable", "failed")
STYLE = "(part, name) => getComputedStyle(part)[name]"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(params=PUBLISHED)
def page(browser, request):
    page, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((ROOT / "results" / request.param / "report.html").as_uri())
    page.locator("details").evaluate_all("all => all.forEach(part => part.open = true)")
    yield page
    page.close()
    assert not errors


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def test_it_opens_with_the_findings_and_the_commit(page):
    assert page.locator("h2").first.inner_text() == "Findings"
    assert page.locator("main li").first.bounding_box()["y"] < 400
    assert re.search(r"seed \d+, commit [0-9a-f]{7}\.", page.locator("header").inner_text())
    assert "priorbench verify" in page.locator("pre").first.inner_text()


def test_a_link_leads_to_the_number_that_it_names(page):
    links = page.locator("a[href^='#table-']:not(.cited), a[href^='#figure-']")
    pairs = links.evaluate_all(
        "all => all.map(a => [a.textContent + '.', "
        "document.querySelector(a.hash + ' figcaption strong').textContent])"
    )
    assert pairs and all(named == found for named, found in pairs)
    # What stands in for a link that has no target; a sentence may say "is not shown".
    assert not re.search("(?<!is )not shown", page.locator("main").inner_text())
    verdicts = page.locator("#table-claims .scroll tbody tr")
    assert verdicts.locator("a").count() == verdicts.count()


def test_a_long_table_sorts_filters_and_keeps_its_header(page):
    table = page.locator("#table-summary")
    rows, heading = table.locator(".scroll tbody tr:visible"), table.locator("th.number").first
    column = table.locator(f".scroll td:nth-child({heading.evaluate('th => th.cellIndex') + 1})")
    for descending in (False, True):
        heading.click()
        found = (re.match(r"−?[\d,.]+", text) for text in column.all_inner_texts())
        values = [float(m[0].replace("−", "-").replace(",", "")) for m in found if m]
        assert len(set(values)) > 5 and values == sorted(values, reverse=descending)

    box = table.locator(".scroll")
    assert box.evaluate("box => (box.scrollTop = 1e6, box.scrollTop)") > 0
    assert heading.bounding_box()["y"] == pytest.approx(box.bounding_box()["y"], abs=2)

    before, word = rows.count(), rows.last.locator("td").first.inner_text()
    table.locator("input").fill(word.upper())
    assert 0 < rows.count() < before
    assert all(word.split(",")[0] in text for text in rows.all_inner_texts())


def test_a_phone_scrolls_only_tables_and_figures_sideways(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("width", [360, 1280])
def test_figures_are_described_and_their_text_can_be_read(page, width):
    page.set_viewport_size({"width": width, "height": 740})
    images = page.locator("img:not([aria-hidden] img)").all()
    assert images
    for image in images:
        inches = float(image.evaluate("img => img.style.getPropertyValue('--inches')"))
        assert image.bounding_box()["width"] / inches * 8 / 72 >= 9.9  # 8 points, in pixels
        assert re.search(r"\d", image.get_attribute("alt")) and len(image.get_attribute("alt")) > 60


def test_dark_mode_is_light_on_dark(page):
    page.emulate_media(color_scheme="dark")
    for selector in ("body", "td", "th"):
        part = page.locator(selector).first
        assert brightness(part.evaluate(STYLE, "color")) > 180
        assert brightness(part.evaluate(STYLE, "backgroundColor")) < 60


def test_printing_clips_nothing(page, tmp_path):
    headings = page.locator("#table-summary .scroll th").all_inner_texts()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    assert page.evaluate(STICKS_OUT, "table, img, pre") == []
    margins = dict.fromkeys(("left", "right", "top", "bottom"), "1cm")
    page.pdf(path=tmp_path / "report.pdf", format="A4", margin=margins)
    command = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    printed = "".join(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert all("".join(heading.split()) in printed for heading in headings)


LONG_TABLE = """{% from "macros.html" import cite, table %}
{% macro headline() %}<li>{{ cite("long", "this", ["Risk", "snr = 70"]) }}</li>
<li>{{ cite("long", "70.25", ["Risk", "snr = 70"], column="Ridge") }}</li>
<li>{{ cite("long", "those", ["snr = 3"], [83, 84, 85]) }}</li>{% endmacro %}
{% macro methods() %}{% for _ in range(60) %}<p>A line.</p>{% endfor %}{% endmacro %}
{% macro results() %}{{ table("long") }}{% endmacro %}"""


UNCITED = """{% from "macros.html" import table %}
{% macro results() %}{{ table("long") }}{% endmacro %}"""


@pytest.fixture
def long_table(browser, tmp_path):
    yield from page_of(UNCITED, browser, tmp_path)


@pytest.fixture
def cited_table(browser, tmp_path):
    yield from page_of(LONG_TABLE, browser, tmp_path)


@pytest.fixture
def table_with_gaps(browser, tmp_path):
    yield from page_of(UNCITED, browser, tmp_path, GAPS)


def page_of(template, browser, tmp_path, gaps=()):
    rows = [
        [measure, f"snr = {snr}", *[f"{snr}.25 (0.01)"] * 4]
        for measure in ("Risk", "Risk ratio")
        for snr in [1, 1.5, *range(2, 80)]
    ]
    cells = pd.DataFrame(rows, columns=["Measure", "Condition", "Lasso", "Lasso CV", "岭", "Ridge"])
    cells.iloc[: len(gaps), -1] = list(gaps)
    (tmp_path / "page.html").write_text(template)
    text = render_page(
        {tmp_path / "page.html": {}},
        config={"name": "long", "seed": 1},
        printed={"long": PrintedTable("A long table.", cells, "rule")},
        source={"commit": None},
        fit_counts=[],
        from_copy="",
        environments="",
        trust=False,
    )
    (tmp_path / "report.html").write_text(text, "utf-8")
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    yield page
    page.close()


def printed_pages(page, folder):
    page.pdf(path=folder / "report.pdf", format="A4")
    command = ["pdftotext", "-raw", folder / "report.pdf", "-"]
    return subprocess.run(command, capture_output=True, text=True).stdout.split("\f")[:-1]


@pytest.mark.parametrize("width", [360, 1280])
def test_a_number_leads_to_its_cell_under_its_heading_and_back(cited_table, width):
    page = cited_table
    page.set_viewport_size({"width": width, "height": 700})
    page.evaluate("scrollTo(0, 40)")
    page.locator("a.cited", has_text="70.25").click()
    assert page.locator("tr:target td.key").all_inner_texts() == ["Risk", "snr = 70"]
    for part in (page.locator("td[aria-current]"), page.locator(".scroll th", has_text="Ridge")):
        assert part.evaluate(IS_IN_SIGHT)
    page.go_back()
    page.wait_for_function("scrollY === 40")


def test_a_link_to_several_rows_shows_them_alone_until_all_are_asked_for(cited_table):
    cited_table.get_by_text("those", exact=True).click()
    assert cited_table.locator("tr:target td.key").all_inner_texts() == ["Risk ratio", "snr = 3"]
    assert cited_table.locator("tbody tr:visible").count() == 3
    cited_table.get_by_text("Show all").click()
    assert cited_table.locator("tbody tr:visible").count() == 160


def test_a_cited_table_is_open_and_its_cited_rows_are_printed(cited_table, tmp_path):
    assert cited_table.locator("tbody tr:visible").count() == 160
    printed = "".join(printed_pages(cited_table, tmp_path))
    assert "snr = 70" in printed and "snr = 71" not in printed


def test_the_three_kinds_of_gap_look_different(table_with_gaps):
    cells = [table_with_gaps.locator("td", has_text=text).first for text in (*GAPS, "1.25")]
    assert len({cell.evaluate(STYLE, "color") for cell in cells}) == 4


def test_a_filter_matches_whole_numbers_whole_cells_and_columns(long_table):
    long_table.locator("summary").click()
    for query, rows, columns in [
        ("snr = 1", 2, 6),
        ('snr = 1, "risk"', 1, 6),
        ("lasso", 160, 4),
        ('"Lasso", ratio', 80, 3),
        ("(", 160, 6),
        ("absent", 0, 6),
    ]:
        long_table.locator("input").fill(query)
        assert long_table.locator("tbody tr:visible").count() == rows
        assert long_table.locator("th:visible").count() == columns


def test_sorting_a_column_that_ascends_turns_it_round(long_table):
    long_table.locator("summary").click()
    long_table.locator("th").first.click()
    assert long_table.locator("td").first.inner_text() == "Risk ratio"


def test_a_rows_label_stays_in_view_on_a_phone(long_table):
    long_table.set_viewport_size({"width": 360, "height": 740})
    long_table.locator("summary").click()
    box = long_table.locator(".scroll")
    assert box.evaluate("box => (box.scrollLeft = 1e6, box.scrollLeft)") > 150
    label = long_table.locator("td.key").nth(1).bounding_box()
    assert label["x"] == pytest.approx(box.bounding_box()["x"], abs=2) and label["width"] < 180


def test_a_long_table_prints_only_if_unfolded_and_then_whole_and_headed(long_table, tmp_path):
    assert "snr" not in "".join(printed_pages(long_table, tmp_path))
    long_table.locator("summary").click()
    long_table.locator("input").fill("snr = 1")
    pages = [text for text in printed_pages(long_table, tmp_path) if "snr" in text]
    assert len(pages) > 1 and all("Lasso CV" in text for text in pages)
    assert "".join(pages).count("snr") == 160 and "of 160" not in "".join(pages)


def test_on_a_phone_the_heat_map_says_that_it_scrolls_and_keeps_its_names(browser):
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.goto((ROOT / "results/sparsity/report.html").as_uri())
    figure = page.locator("#figure-losses")
    box, labels = figure.locator(".scroll"), figure.locator(".labels")
    assert figure.locator(".hint").is_visible()
    assert box.evaluate("box => (box.scrollLeft = 1e6, box.scrollLeft)") > 300
    assert labels.bounding_box()["x"] == pytest.approx(box.bounding_box()["x"], abs=1)
    assert 60 < labels.bounding_box()["width"] < 180
    page.set_viewport_size({"width": 1280, "height": 800})
    figure.locator(".hint").wait_for(state="hidden")


def test_a_filter_takes_what_a_keyboard_types_and_findings_are_in_print(browser, tmp_path):
    page = browser.new_page()
    page.goto((ROOT / "results/sparsity/report.html").as_uri())
    table = page.locator("#table-losses")
    table.locator("input").fill("80 x 240")
    rows = table.locator(".scroll tbody tr:visible").all_inner_texts()
    assert rows and all("80 × 240" in row for row in rows)
    printed = "".join("".join(printed_pages(page, tmp_path)).split())
    for link in page.locator(".findings a.cited").all():
        if found := re.fullmatch(r"(\S+)% \(SE (\S+)\)", link.inner_text()):
            assert f"{found[1]}({found[2]})" in printed

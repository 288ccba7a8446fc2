"""A finished report is read as a reader would: no sentence may go past the row that it cites."""

import html
import re

import numpy as np
import pytest
from helpers import PUBLISHED, ROOT, cli, run_study, small_study

import priorbench
from priorbench.study.audit.checks import config_of, stored_tables
from priorbench.study.audit.presentation import Presentation
from priorbench.study.audit.printed_numbers import NUMBER, Page
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import read_manifest
from priorbench.study.simulation.report.overview import LED_ROW, MEAN_ROW

METHODS = """
import numpy as np

def shrunken(x, y, rng, penalty, fails_above):
    if y[0] - y.mean() > fails_above * y.std():
        raise ValueError("too large")
    centred = x - x.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + penalty * np.eye(x.shape[1]), centred.T @ y)
    return [y.mean() - x.mean(axis=0) @ slopes, *slopes]
"""


class Reader:
    def __init__(self, folder):
        text = (folder / "report.html").read_text("utf-8")
        self.page, self.study = Page(text), priorbench.load_study(folder)
        prose = re.sub(r"<table.*?</table>|<[^>]*>", "", text.partition("</style>")[2], flags=re.S)
        self.prose = " ".join(html.unescape(prose).split())
        self.labels = list(self.study.tables["methods"]["label"])
        self.losses = {row[0][1]: dict(row[1:]) for row in self.page.tables["table-losses"]}
        self.worst = {row[0][1]: dict(row) for row in self.page.tables["table-cell_losses"]}

    def said(self, pattern):
        """METHOD stands for any method's label, and LOSS for a loss with its error."""
        method = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True)))
        loss = r"([\d,.−]+% \(SE [\d,.]+\))"
        return re.findall(
            pattern.replace("METHOD", f"({method})").replace("LOSS", loss), self.prose
        )

    def marked(self, place, mark):
        return {label for label, cell in self.losses[place].items() if cell.endswith(mark)}


def numbers(text):
    return [float(one.replace("−", "-").replace(",", "")) for one in NUMBER.findall(text)]


def check_winners(reader):
    for method, place in reader.said("METHOD is the best in “(.*?)”"):
        assert reader.marked(place, "best") == {method}
    for loss, place in reader.said("but loses LOSS in “(.*?)”"):
        assert numbers(loss) in map(numbers, reader.losses[place].values())
    check_advice(reader)
    for place, method in reader.said(r"highest in “(.*?)”: [^“]*?\), for METHOD"):
        rows = (dict(row) for row in reader.page.tables["table-summary"])
        (row,) = (
            one for one in rows if (one["Measure"], one["Condition"]) == ("Slope risk", place)
        )
        assert row[method].endswith("best")


def check_advice(reader):
    """An advised method is the best where it is said to be, and the usual one is behind."""
    usual = reader.said("your data are like, use METHOD")
    advised = reader.said(r"Use METHOD for data like (.*?(?:more error|”)\.)")
    assert usual or advised
    for method, places in advised:
        for place in re.findall("“(.*?)”", places):
            assert reader.marked(place, "best") == {method}
            assert reader.marked(place, "tied").isdisjoint(usual)
    assert bool(advised) != ("No method predicts clearly better in any setting" in reader.prose)


def check_records(reader):
    means = reader.losses[MEAN_ROW]
    for method, led in reader.said(
        r"METHOD(?:, the reference method,)? is best or tied in (\d+ of \d+)"
    ):
        assert reader.losses[LED_ROW][method] == led
    for loss, method in reader.said("(?:error, is|and) LOSS for METHOD"):
        assert numbers(means[method]) == numbers(loss)
    complete = [
        label
        for label in reader.labels
        if all("failed" not in row[label] for row in reader.losses.values())
        and not means[label].startswith("*")
        and label in reader.worst
    ]
    for method in reader.said("METHOD loses least on average"):
        assert numbers(means[method])[0] == min(numbers(means[one])[0] for one in complete)
    for method in reader.said("METHOD has the smallest estimated worst case"):
        assert method == next(label for label in reader.worst if label in complete)
    for method, loss in reader.said(r"METHOD is best or tied[^.]*? worst condition loses LOSS"):
        assert numbers(reader.worst[method]["Loss"]) == numbers(loss)


def check(folder):
    reader = Reader(folder)
    assert len(reader.page.citations) > 3
    assert list(reader.page.miscited()) == []
    assert all(target.startswith("row-") for target, _ in reader.page.citations)
    check_winners(reader)
    check_records(reader)
    return reader


@pytest.mark.slow
def test_the_study_that_init_writes(tmp_path):
    cli("init", "mine.yaml", cwd=tmp_path)
    fewer = ("--config", "simulation={replicates: 10}")
    cli("run", "mine.yaml", "--out", "out", *fewer, cwd=tmp_path)
    reader = check(tmp_path / "out")
    # The worst cases, from the fits alone.
    risks = reader.study.fits.pivot_table("relative_risk", "condition", "method")
    worst = 100 * (risks.div(risks.min(axis=1), axis=0).max() - 1)
    for row in reader.study.tables["methods"].itertuples():
        printed = numbers(reader.worst[row.label]["Loss"])[0]
        assert printed == pytest.approx(worst[row.method], abs=0.5)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
@pytest.mark.slow
def test_a_random_study_with_failures_ties_and_unequal_replicates(seed, tmp_path):
    def method(name, penalty, fails_above=99.0):
        options = {"penalty": penalty, "fails_above": fails_above}
        return {"name": name, "function": "own.py:shrunken", "options": options}

    rng = np.random.default_rng(seed)
    light, middle, heavy = np.sort(10 ** rng.uniform(-1, 2, 3)).tolist()
    methods = [
        *(method("light", light), method("twin", light), method("heavy", heavy)),
        method("fragile", middle, fails_above=1.5),
        method("scarce", middle) | {"replicates": int(rng.integers(3, 7))},
    ]
    grid = {"beta": [1, 0, 0.5], "n_train": 15, "n_test": 10, "vary": {"sigma": [0.3, 1, 5]}}
    single = {"beta": [0.2, 0, 0], "sigma": 1, "n_train": 12, "n_test": 10}
    config = small_study(replicates=10, methods=methods, conditions={"grid": grid, "one": single})
    (tmp_path / "own.py").write_text(METHODS)
    run_study(config | {"seed": seed, "report": {"figures": []}}, tmp_path)
    check(tmp_path / "out")


def written_today(name):
    folder = ROOT / "results" / name
    manifest = read_manifest(folder)
    config = config_of(manifest)
    tables = format_of(manifest).up_to_date(stored_tables(folder, manifest), config)
    return Page(Presentation(folder, manifest, config, tables).todays_report())


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_studies_cite_the_rows_that_hold_their_numbers(name):
    page = written_today(name)
    assert page.citations and list(page.miscited()) == []


def test_a_winner_that_was_told_the_truth_is_named_with_its_ties_and_the_absent():
    page = written_today("paper")
    said = " ".join(page.sentences)
    assert "having been given the true number of signals, tied with Hyperlasso" in said
    assert "leaves out Adaptive" in said
    assert list(page.miscited()) == []

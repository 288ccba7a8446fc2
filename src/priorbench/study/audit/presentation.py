"""Whether the LaTeX tables, the figures and the report show what the CSV tables hold.

Today's code must give the same bytes. Other code may use other words, but not other numbers.
"""

import hashlib
import html
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.report.latex import to_latex
from priorbench.study.audit.checks import Finding, Opened, is_by_todays_code
from priorbench.study.audit.light_copy import pictures_in, with_links_to
from priorbench.study.audit.printed_numbers import (
    NUMBER,
    Page,
    Values,
    first_stray,
    numbers_in,
    rows_of_cells,
    rows_of_latex,
)
from priorbench.study.run.code import PRIORS, modules_of, parts_of_page
from priorbench.study.run.drawing import draw_figures
from priorbench.study.run.environment import describe_environment
from priorbench.study.run.manifest import all_records, stored_name
from priorbench.study.run.presentation import Origin, write_report
from priorbench.study.stage import Plot, stages_of

REPORT = "report.html"
# Today's layouts may not suit the tables of an earlier format.
_UNSUITED = (LookupError, AttributeError, ValueError, TypeError)


class Presentation(Opened):
    def findings(self) -> Iterator[Finding]:
        outputs = self.manifest["outputs"]
        for file in outputs:
            if file.endswith(".tex") and outputs[file].get("rule") != "own":
                yield self._latex(file)
        yield from self._figures()
        yield self._report()

    @cached_property
    def _printed(self) -> dict[str, tuple[pd.DataFrame, str]]:
        """The cells and the caption that today's code gives each table."""
        found = {}
        for stage in stages_of(self.config):
            for name, table in stage.tables.items():
                with suppress(*_UNSUITED):
                    if table.layout:
                        found[name] = table.as_printed(self.tables)
        return found | dict.fromkeys(self.format.printed_otherwise, (pd.DataFrame(), ""))

    def _values_of(self, name: str) -> Values:
        """A layout that today's code lacks may join any tables but that with a row for each fit."""
        if name in self.tables and name in self._printed:
            return Values(self.tables[own] for own in (name, "conditions") if own in self.tables)
        return self._all_values

    @cached_property
    def _all_values(self) -> Values:
        summaries = [table for name, table in self.tables.items() if name != "fits"]
        return Values(summaries, [repr(self.config)])

    def todays_latex(self, name: str) -> str:
        """Empty if today's code does not print this table."""
        cells, caption = self._printed.get(name, (pd.DataFrame(), ""))
        return "" if cells.columns.empty else to_latex(cells, name, caption)

    def _latex(self, file: str) -> Finding:
        name, stored = Path(file).stem, (self.folder / file).read_text("utf-8")
        made = self.todays_latex(name)
        if stored == made:
            return Finding(True, "", (file,))
        if is_by_todays_code(
            self.manifest,
            file,
            "typeset_tables.py",
            [*PRIORS, *modules_of(stages_of(self.config), "tables")],
        ):
            return Finding(False, f"{file}: it is not what its CSV files give")
        printed, todays = (numbers_in(rows_of_latex(text)) for text in (stored, made))
        if stray := first_stray(printed, todays, self._values_of(name)):
            return Finding(False, f"{file}: it has {stray}, which its CSV files do not give")
        return Finding(True, "", (file,), ("the wording of LaTeX tables that other code set",))

    @cached_property
    def _plots(self) -> dict[str, Plot]:
        return {
            name: plot for stage in stages_of(self.config) for name, plot in stage.figures.items()
        }

    @cached_property
    def _page(self) -> Page:
        return Page((self.folder / REPORT).read_text("utf-8"))

    @cached_property
    def pictures(self) -> dict[str, bytes]:
        """Those in the report, by the names of their files."""
        return pictures_in(self._page)

    def _is_recorded(self, file: str, content: bytes) -> bool:
        """A copy may have only the checksum of a figure. The others have been checked by theirs."""
        checksum = all_records(self.manifest).get(file, {}).get("sha256")
        return bool(hashlib.sha256(content).hexdigest() == checksum)

    def _figures(self) -> Iterator[Finding]:
        """Another environment may draw other pixels. An own figure would run its author's code."""
        outputs, here = all_records(self.manifest), describe_environment()["id"]
        for file, content in self.pictures.items():
            if not self._is_recorded(file, content):
                yield Finding(False, f"{file}: it is not the picture in {REPORT}")
        by_rule = defaultdict(list)
        for name in self._plots:
            facts = outputs.get(f"figures/{name}.png", {})
            if facts.get("environment") == here and not name.startswith("own-"):
                by_rule[facts.get("rule")].append(name)
        for names in by_rule.values():
            references = [*(self._plots[name].reference for name in names), *PRIORS]
            if is_by_todays_code(
                self.manifest, f"figures/{names[0]}.png", "draw_figures.py", references
            ):
                yield from (finding for name in names for finding in self._redrawn(name))

    def drawn(self, name: str) -> Callable[[Path], object]:
        """A function that saves the figure, as today's code draws it."""
        in_colour = not self.config.get("report", {}).get("black_and_white")
        return draw_figures({name: self._plots[name].drawing}, self.tables, in_colour)[name]

    def _redrawn(self, name: str) -> Iterator[Finding]:
        save = self.drawn(name)
        with tempfile.TemporaryDirectory() as scratch:
            for file in (f"figures/{name}.png", f"figures/{name}.pdf"):
                save(made := Path(scratch, Path(file).name))
                if self._is_recorded(file, made.read_bytes()):
                    yield Finding(True, "", (file,))
                else:
                    yield Finding(False, f"{file}: it is not what its tables draw")

    def todays_report(self, unabridged: bool = False) -> str:
        """The report that today's code writes from these tables."""
        plots = {name: (plot.caption, plot.tables) for name, plot in self._plots.items()}
        rules = {file: facts.get("rule", "") for file, facts in all_records(self.manifest).items()}

        def picture(file: str) -> bytes:
            return self.pictures.get(file) or (self.folder / file).read_bytes()

        stated = self._as_stated((self.folder / REPORT).read_text("utf-8"))
        origin = Origin(picture, lambda file: rules.get(file, ""), **stated)
        page = write_report(self.config, self.tables, plots, origin, unabridged)
        return with_links_to(
            page, [stored_name(self.manifest, name) for name in self.manifest["outputs"]]
        )

    def _report(self) -> Finding:
        stored, made = (self.folder / REPORT).read_text("utf-8"), ""
        with suppress(*_UNSUITED, OSError):
            made = self.todays_report()
        if stored == made:
            return Finding(True, "", (REPORT,))
        if is_by_todays_code(
            self.manifest, REPORT, "write_report.py", parts_of_page(stages_of(self.config))
        ):
            return Finding(
                False, f"{REPORT}: it is not what the tables give{_first_change(stored, made)}"
            )
        # Other code may have printed parts that today's leaves out.
        made = made and self.todays_report(unabridged=True)
        if stray := next(self._strays(Page(made)), None):
            return Finding(False, f"{REPORT}: it has {stray}, which the tables do not give")
        left = f"the wording of {REPORT}, which other code wrote"
        if not made:
            left = f"the sentences of {REPORT}, which today's code cannot write again"
        return Finding(True, "", (REPORT,), (left,))

    def _as_stated(self, page: str) -> dict[str, Any]:
        """What the page says of how it was made. It may be older than the manifest."""
        commit = re.search(r"at commit <code>([0-9a-f]{40})</code>", page)
        python = re.search(r"--python (\d+\.\d+) ", page)
        note = re.search(r'role="note">(The results come from \d+ environments[^<]*)</p>', page)
        is_mixed = note and len(self.manifest["environments"]) > 1
        return {
            "source": {
                "commit": commit and commit[1],
                "dirty": "</code> with uncommitted changes" in page,
            },
            "python": python[1] if python else "",
            "environments": html.unescape(note[1]) if note and is_mixed else "",
        }

    def _strays(self, made: Page) -> Iterator[str]:
        page = self._page
        for place, rows in page.tables.items():
            name = place.removeprefix("table-")
            todays = rows_of_cells(self._printed[name][0]) if name in self._printed else []
            if stray := first_stray(numbers_in(rows), numbers_in(todays), self._values_of(name)):
                yield f"{stray} in {place}"
        yield from page.miscited()
        alike = defaultdict(list)
        for sentence in made.sentences:
            alike[NUMBER.sub("#", sentence)].append(NUMBER.findall(sentence))
        known = {number for sentence in made.sentences for number in NUMBER.findall(sentence)}
        for sentence in page.sentences if made.sentences else ():
            numbers, in_these_words = NUMBER.findall(sentence), alike.get(NUMBER.sub("#", sentence))
            if in_these_words and numbers not in in_these_words:
                yield repr(sentence)
            yield from (one for one in numbers if one not in known and one not in self._all_values)


def _first_change(stored: str, made: str) -> str:
    known = set(made.splitlines())
    line = next((line for line in stored.splitlines() if line not in known), "")
    words = " ".join(re.sub("<[^>]*>", "", line).split())
    return f", as in {words[:120]!r}" if words else ""

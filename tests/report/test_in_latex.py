"""The tables, through LaTeX itself."""

import re
import subprocess

import pandas as pd
import pytest
from helpers import PUBLISHED, ROOT

import priorbench
from priorbench.report.latex import to_latex
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import read_manifest
from priorbench.study.stage import stages_of

pytestmark = pytest.mark.page
PREAMBLES = {
    "pdflatex": r"\usepackage[T1]{fontenc}\usepackage{lmodern}",
    "xelatex": r"\usepackage{fontspec}\setmainfont{Noto Serif CJK SC}",
}


def typeset(tables, folder, engine="pdflatex"):
    """The text of the PDF. Nothing may be missing from it, or stick out by more than a letter."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs,longtable,array}" + PREAMBLES[engine],
        *(r"\begin{document}", *tables, r"\end{document}"),
    ]
    (folder / "all.tex").write_text("\n".join(lines), encoding="utf-8")
    for _ in range(2):  # longtable settles its widths in the second pass
        done = subprocess.run([engine, "-interaction=batchmode", "all.tex"], cwd=folder)
    log = (folder / "all.log").read_text("latin-1")
    assert done.returncode == 0, re.findall("(?m)^!.*", log)
    assert "Missing character" not in log
    assert max(map(float, re.findall(r"Overfull .hbox \(([\d.]+)pt", log)), default=0) < 5
    read = subprocess.run(["pdftotext", "all.pdf", "-"], cwd=folder, capture_output=True, text=True)
    return read.stdout


@pytest.mark.parametrize("study", PUBLISHED)
def test_every_table_of_a_published_study_compiles_and_fits_an_article(study, tmp_path):
    copy = ROOT / "results" / study
    found, made = priorbench.load_study(copy), []
    tables = format_of(read_manifest(copy)).up_to_date(found.tables, found.config)
    for stage in stages_of(found.config):
        for name, table in stage.tables.items():
            if table.layout and len(cells := table.layout(tables).astype(str)):
                made.append(to_latex(cells, name, table.caption_for(tables, cells)))
    assert f"Table {len(made)}:" in typeset(made, tmp_path)


@pytest.mark.parametrize(
    ("engine", "label"), [("pdflatex", "Größe, Łódź & café, λ ≥ 50%"), ("xelatex", "价格 & Größe")]
)
def test_a_label_beyond_ascii_is_printed_as_it_is(engine, label, tmp_path):
    table = pd.DataFrame({"Method": [label], label: ["1.0"]})
    text = typeset([to_latex(table, "mine", label)], tmp_path, engine)
    assert "".join(text.split()).count("".join(label.split())) == 3


def test_accents_that_combine_are_set(tmp_path):
    table = pd.DataFrame({"Measure": ["β̂ − β", "x̄", "cafe\u0301"]})
    assert "café" in typeset([to_latex(table, "mine", "Of σ̃")], tmp_path)

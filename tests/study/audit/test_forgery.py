"""Each file of a published copy is forged in turn, with its checksum mended.

`verify` must catch the forgery, or have said that it does not check that file.
"""

import io
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, mend_checksum, run_study, slow, small_study

from priorbench.core.errors import InputError
from priorbench.files.csv_text import read_csv, write_csv
from priorbench.files.digests import file_digest
from priorbench.study.audit.publish import publish
from priorbench.study.audit.verification import check_study, last_line
from priorbench.study.run.manifest import read_manifest

pytestmark = pytest.mark.renders

MINE = "def mean(x, y, rng):\n    return [y.mean(), 1, 0, 0]\n"
CONFIG = small_study(
    replicates=6, methods=["ridge", "least_squares", {"name": "mine", "function": "mine.py:mean"}]
) | {"authors": [{"name": "A group"}], "licence": "MIT", "report": {"figures": ["pmse"]}}
# The slow test forges every file.
SOME_OF_EACH_KIND = [
    *("config.yaml", "mine.py", "CITATION.cff", "README.md", "ro-crate-metadata.json"),
    *("source/requirements.lock", "report.html", "figures/losses.png", "tables/estimands.csv"),
    *slow("figures/losses.pdf", "tables/selection.csv", "tables/fit_details.parquet"),
]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgery")
    (folder / "mine.py").write_text(MINE)
    run_study(CONFIG, folder)
    publish(folder / "out", folder / "copy")
    return folder / "copy"


def other_digit(text, after=""):
    """With another value for the first digit past `after`."""
    start = text.index(after)
    end = re.sub(r"\d", lambda digit: str(int(digit[0]) % 9 + 1), text[start:], count=1)
    return text[:start] + end


def forge_table(table):
    if table.empty:
        return pd.DataFrame([dict.fromkeys(table.columns, 1)])
    if numbers := list(table.select_dtypes("number").dropna(axis=1, how="all")):
        return table.assign(**{name: table[name] * 2 + 1 for name in numbers})
    return table.assign(**{table.columns[0]: "forged"})


def forge(file):
    if file.suffix == ".csv":
        write_csv(forge_table(read_csv(file)), file)
    elif file.suffix == ".parquet":
        table = pd.read_parquet(file)
        table.assign(estimand_estimate=table["estimand_estimate"] * 2).to_parquet(file)
    elif file.suffix == ".whl":
        with zipfile.ZipFile(wheel := io.BytesIO(file.read_bytes()), "a") as archive:
            archive.writestr("priorbench/added.py", "")
        file.write_bytes(wheel.getvalue())
    elif file.suffix in (".png", ".pdf"):
        file.write_bytes(file.read_bytes() + b"\n")
    else:
        text = file.read_text("utf-8")
        after = "seed" if file.name == "config.yaml" else ""
        if file.suffix == ".html":
            after = re.findall(r'class="cited"[^>]*(>[^<]*\d\.\d)', text)[0]
        forged = other_digit(text, after) if re.search(r"\d", text) else f"{text}# forged\n"
        file.write_text(forged, "utf-8")


def with_checksum_mended(copy, name, change=forge):
    before = file_digest(copy / name)
    change(copy / name)
    assert file_digest(copy / name) != before
    mend_checksum(copy, name)


def faults(copy):
    try:
        return [one.text for one in check_study(copy, read_manifest(copy)) if not one.passed]
    except InputError as error:
        return [str(error)]


@pytest.mark.parametrize("name", SOME_OF_EACH_KIND)
def test_a_forged_file_is_caught(published, name, tmp_path):
    copy = shutil.copytree(published, tmp_path / "copy")
    with_checksum_mended(copy, name)
    assert faults(copy)


@pytest.mark.slow
def test_every_file_is_caught_or_named(published, tmp_path):
    manifest = read_manifest(published)
    last = last_line(manifest, list(check_study(published, manifest)), [], refitted=False)
    assert last.startswith("Verified.")
    missed = []
    for number, name in enumerate(manifest["outputs"]):
        copy = shutil.copytree(published, tmp_path / str(number))
        with_checksum_mended(copy, name)
        missed += [] if faults(copy) else [name]
    print(f"Of {len(manifest['outputs'])} forged files, these pass: {missed}")
    assert all(Path(name).stem in last.partition("Not checked:")[2] for name in missed)


@pytest.mark.parametrize(
    ("name", "after"),
    [
        ("report.html", r'class="cited"[^>]*(>[^<]*\d\.\d)'),
        *slow(
            ("report.html", r'id="row-summary-1">.*?(class="number[^>]*>\d)'),
            ("tables/summary.tex", r"(& \d+\.\d+ \()"),
        ),
        ("config.yaml", "(seed)"),
        ("parts.py", "(return)"),
    ],
)
def test_in_a_copy_by_other_code_a_number_may_not_differ(name, after, tmp_path):
    def change(file):
        text = file.read_text("utf-8")
        start = re.search(after, text).start(1)
        file.write_text(text[:start] + other_digit(text[start:]), "utf-8")

    copy = shutil.copytree(ROOT / "tests/formats/3/published", tmp_path / "copy")
    with_checksum_mended(copy, name, change)
    assert any(fault.startswith(name) for fault in faults(copy))

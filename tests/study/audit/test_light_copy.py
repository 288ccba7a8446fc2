"""A copy that is compressed, and goes without what can be made again, loses nothing."""

import json
import re
import shutil

import pandas as pd
import pytest
from helpers import ROOT, cli, contents, mend_checksum, run_study, small_study

import priorbench
from priorbench.study.audit import light_copy
from priorbench.study.audit.light_copy import dispensed_with
from priorbench.study.audit.publish import publish
from priorbench.study.audit.verification import check_study
from priorbench.study.run.manifest import read_manifest

pytestmark = pytest.mark.renders
CONFIG = small_study(replicates=6) | {"report": {"figures": ["pmse"]}}
FITS = "tables/fits.csv.xz"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("light")
    run_study(CONFIG, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(light_copy, "MOST_BYTES", 0)
        patch.setattr(light_copy, "SMALL_TABLE", 300)
        publish(folder / "out", folder / "copy")
    return folder


def faults(copy):
    return [one.text for one in check_study(copy, read_manifest(copy)) if not one.passed]


def test_it_verifies_and_says_what_it_could_not_check(made):
    copy = made / "copy"
    assert (copy / FITS).is_file() and (copy / "tables/summary.csv.xz").is_file()
    assert [file.name for file in copy.glob("figures/*")] == ["losses.png"]
    assert not [*copy.glob("tables/*.tex"), *copy.glob("tables/*.parquet")]
    said = cli("verify", copy, "--recompute", 2, "--against", made / "out").stdout
    assert "estimands" in said.splitlines()[-1].partition("Not checked:")[2]
    assert "Tables that differ: none" in cli("diff", made / "out", copy).stdout


def test_it_opens_as_the_study_does_and_in_plain_pandas(made):
    study, copy = (priorbench.load_study(made / name).tables for name in ("out", "copy"))
    assert study.keys() == copy.keys() and all(copy[name].equals(study[name]) for name in study)
    assert pd.read_csv(made / "copy" / FITS).equals(pd.read_csv(made / "out/tables/fits.csv"))


def test_its_page_links_only_to_files_that_it_has(made):
    page = (made / "copy/report.html").read_text("utf-8")
    links = set(re.findall(r'href="((?:tables|figures)/[^"]*)"', page))
    assert any(link.endswith(".xz") for link in links)
    assert all((made / "copy" / link).is_file() for link in links)


def test_unpack_gives_back_every_table_and_figure(made, tmp_path):
    cli("unpack", made / "copy", tmp_path / "whole")
    patterns = ("tables/*.csv", "tables/*.tex", "figures/*")
    assert contents(tmp_path / "whole", *patterns) == contents(made / "out", *patterns)
    (tmp_path / "whole/notes.txt").write_text("mine")
    assert "notes.txt" in cli("unpack", made / "copy", tmp_path / "whole", code=2).stderr


def test_a_copy_of_it_is_the_same(made, tmp_path):
    publish(made / "copy", tmp_path / "again")
    patterns = ("tables/*", "figures/*", "report.html", "README.md")
    assert contents(tmp_path / "again", *patterns) == contents(made / "copy", *patterns)
    assert not faults(tmp_path / "again")


def test_a_compressed_table_cannot_hide_a_forgery(made, tmp_path):
    copy = shutil.copytree(made / "copy", tmp_path / "copy")
    fits = pd.read_csv(copy / FITS)
    fits.assign(pmse=fits["pmse"] / 2).to_csv(copy / FITS, index=False)
    mend_checksum(copy, FITS)
    assert faults(copy)[0] == f"changed: {FITS}"


def test_a_table_cannot_be_passed_off_as_left_out(made, tmp_path):
    copy = shutil.copytree(made / "copy", tmp_path / "copy")
    manifest = json.loads((copy / "manifest.json").read_bytes())
    manifest["omitted"]["tables/summary.csv"] = manifest["outputs"].pop("tables/summary.csv.xz")
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert "tables/summary.csv" in faults(copy)[0]


@pytest.mark.parametrize(
    ("others", "gone"),
    [
        (0, []),
        (2_500_000, ["tables/a.tex"]),
        (4_500_000, ["tables/a.tex", "figures/a.png", "figures/a.pdf"]),
        (
            5_500_000,
            ["tables/fit_details.parquet", "tables/a.tex", "figures/a.png", "figures/a.pdf"],
        ),
    ],
)
def test_no_more_is_left_out_than_the_limit_asks(others, gone):
    names = ["tables/a.tex", "figures/a.png", "figures/a.pdf", "tables/fit_details.parquet"]
    assert dispensed_with(dict.fromkeys(names, 1_000_000), others) == gone


def test_the_limit_counts_every_file_of_the_copy(made, tmp_path, monkeypatch):
    def published_bytes(name):
        publish(made / "out", tmp_path / name)
        return sum(file.stat().st_size for file in (tmp_path / name).rglob("*") if file.is_file())

    limit = published_bytes("whole") - 1
    monkeypatch.setattr(light_copy, "MOST_BYTES", limit)
    assert published_bytes("light") <= limit
    assert (tmp_path / "light/tables/summary.csv").is_file()


def test_middling_tables_are_compressed_only_as_far_as_the_limit_needs(made, tmp_path, monkeypatch):
    def published(limit):
        monkeypatch.setattr(light_copy, "MOST_BYTES", limit)
        publish(made / "out", tmp_path / str(limit))
        return {file.name for file in tmp_path.glob(f"{limit}/tables/*.xz")}

    monkeypatch.setattr(light_copy, "SMALL_TABLE", 300)
    assert not published(10**8)
    assert {"fits.csv.xz", "summary.csv.xz"} <= published(0)
    assert not faults(tmp_path / "0")


def test_an_earlier_releases_copy_is_compressed_and_keeps_all_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(light_copy, "MOST_BYTES", 0)
    monkeypatch.setattr(light_copy, "SMALL_TABLE", 300)
    source = ROOT / "tests/formats/3/published"
    publish(source, tmp_path / "copy")
    assert (tmp_path / "copy" / FITS).is_file()
    assert contents(tmp_path / "copy", "tables/*.tex") == contents(source, "tables/*.tex")
    assert not faults(tmp_path / "copy")

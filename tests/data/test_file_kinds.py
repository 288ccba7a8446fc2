"""Workbooks, the files of other statistics programs, and files that are too large."""

import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
from helpers import ROOT, command

import priorbench
from priorbench import InputError, read_table
from priorbench.data import table

INPUTS = ROOT / "tests" / "inputs"
XZ = pd.read_csv(INPUTS / "xz.csv")[["y", "x"]].astype(float)
LINE = pytest.approx(np.polyfit(XZ["x"], XZ["y"], 1)[::-1].tolist())


def means(data, **settings):
    fit = priorbench.fit(data, response="y", prior="flat", **settings)
    return fit.summary()["mean"][fit.names].tolist()


@pytest.mark.parametrize("name", ["note_first.csv", "note_last.csv"])
def test_a_quoted_line_break_in_any_column(name):
    expected = [2.5449, -0.4521, 2.4981, 0.9102, 0.001037]
    assert means(INPUTS / name, drop="note") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["merged.xlsx", "two_headers.xlsx"])
def test_merged_cells_are_filled_in(name):
    expected = [0.1109, 1.0859, 2.391, 3.1853, 0.8907]
    assert means(INPUTS / name) == pytest.approx(expected, abs=1e-4)


def test_duplicate_names_matter_only_if_they_are_used(tmp_path):
    path = tmp_path / "table.csv"
    pd.concat([XZ, XZ.set_axis(["note", "note"], axis=1)], axis=1).to_csv(path, index=False)
    assert means(path, drop="note") == LINE
    with pytest.raises(InputError, match="Duplicate column names: 'note'"):
        means(path)


def test_two_sheets_with_the_response_are_refused(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        (2 * XZ).to_excel(book, sheet_name="draft", index=False)
        XZ.to_excel(book, sheet_name="final", index=False)
    with pytest.raises(InputError, match="--sheet"):
        means(path)
    assert means(read_table(path, sheet="final")) == LINE


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [("B3", "=A3*2", "formula has no stored value"), ("ZZ100000", 1, "reaches to ZZ100000")],
)
def test_a_cell_that_cannot_be_read_is_named(tmp_path, cell, value, message):
    path = tmp_path / "book.xlsx"
    XZ.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    book.active[cell] = value
    book.save(path)
    with pytest.raises(InputError, match=message):
        means(path, drop_missing=True)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("table.rds", lambda path: rdata.write_rds(path, XZ)),
        ("table.RData", lambda path: rdata.write_rda(path, {"d": XZ, "n": np.ones(3)})),
        ("table.rda", lambda path: rdata.write_rda(path, {"d": XZ})),
        ("table.xpt", lambda path: pyreadstat.write_xport(XZ, path)),
    ],
)
def test_the_files_of_r_and_sas(tmp_path, name, save):
    save(tmp_path / name)
    assert means(tmp_path / name) == LINE


def test_an_r_factor_keeps_its_order(tmp_path):
    sizes = pd.Categorical(["small", "large"] * 6, ["small", "large"])
    rdata.write_rds(tmp_path / "table.rds", XZ.assign(g=sizes))
    assert priorbench.fit(tmp_path / "table.rds", "y", prior="flat").names[-1] == "g[T.large]"


def test_any_other_binary_file_is_an_unknown_format(tmp_path):
    (tmp_path / "table.mat").write_bytes(np.random.default_rng(0).bytes(5000))
    with pytest.raises(InputError, match="unknown format"):
        read_table(tmp_path / "table.mat")


def test_too_many_cells_are_refused_before_they_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MOST_CELLS", 1000)
    (tmp_path / "table.csv").write_text("y,x\n" + "1,2\n" * 600 + "1,2,3,4\n")
    with pytest.raises(InputError, match="601 rows and 2 columns"):
        read_table(tmp_path / "table.csv")


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
def test_a_fit_runs_within_a_clusters_limit_on_address_space():
    words = command("fit", INPUTS / "xz.csv", "--formula", "y ~ x", "--prior", "flat")
    done = subprocess.run(["prlimit", "--as=1500000000", *words], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert b"2.034" in done.stdout

"""Tables that are easily misread give the right answer, or advice that works when pasted."""

import bz2
import gzip
import json
import re
import shlex

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from helpers import ROOT
from typer.testing import CliRunner

import priorbench
from priorbench import InputError, ShrinkageRegressor, read_table
from priorbench.api import estimators
from priorbench.cli.app import app
from priorbench.data import table
from priorbench.data.dataset import Roles, make_dataset

INPUTS = ROOT / "tests" / "inputs"
XZ = pd.read_csv(INPUTS / "xz.csv")
BASE = pytest.approx([1.1773, 2.0343], abs=1e-4)
TABLE = XZ.assign(z=XZ["z"] * 3.125, g=["café au lait", "tea; hot|cold", "milk, raw"] * 4)


def means(data, **keywords):
    fit = priorbench.fit(data, prior="flat", **keywords)
    return fit.summary()["mean"][fit.names].tolist()


def least_squares(y, *columns):
    design = np.column_stack([np.ones(len(y)), *columns]).astype(float)
    return pytest.approx(np.linalg.lstsq(design, y)[0].tolist())


def typed(data, **roles):
    return make_dataset(data, None, Roles("y", **roles))


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def fitted(path, *arguments):
    found = json.loads(run("fit", path, "--prior", "flat", "--json", *arguments))
    return {name: row["mean"] for name, row in found["coefficients"].items()}


def advice(path, *arguments):
    """Each piece of advice in the refusal, as a shell would split it."""
    with pytest.raises(InputError) as refusal:
        fitted(path, *arguments)
    return [shlex.split(text) for text in re.findall(r"use (--.*)", str(refusal.value))]


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "name",
    [
        *("semicolons_in_cells.csv", "write_table.txt", "title.txt", "title.xlsx"),
        *("hidden_sheet.xlsx", "second_header.csv"),
    ],
)
def test_an_untidy_file_gives_the_clean_answer(name):
    assert means(INPUTS / name, formula="y ~ x") == BASE


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("open_quote.csv", "Line 7: a quote is left open"),
        ("summary_rows.csv", r"line 15 \(a 'Mean' row\), line 16 \(a 'SD' row\)"),
        ("row_numbers.csv", "'row.names' looks like an identifier"),
        ("units.csv", "(?s)'price' holds numbers with units.*'term' holds numbers with units"),
    ],
)
def test_a_faulty_file_is_refused_by_name(name, message):
    with pytest.raises(InputError, match=message):
        means(INPUTS / name, response="y")


def assert_is_the_table(data):
    frame = typed(data).frame
    assert frame.astype(object).to_dict("list") == TABLE.to_dict("list")


@pytest.mark.parametrize(
    "dress",
    [
        lambda text, sep: text,
        lambda text, sep: text.replace("\n", "\r\n\r\n"),
        lambda text, sep: "Milk yield of twelve cows, by diet\n\n" + text,
        lambda text, sep: sep.join(["Site:", "North", "Year:", "2024"]) + "\n\n" + text,
        lambda text, sep: sep.join(["Trial", "of", "four", "cells"]) + "\n\n" + text,
        lambda text, sep: "# made by hand\n# in May; checked\n" + text,
    ],
)
@pytest.mark.parametrize("labels", [{"index": False}, {}, {"index_label": False, "quoting": 1}])
@pytest.mark.parametrize("dialect", [",.", ";.", ";,", "\t.", "\t,", "|.", " ."])
def test_one_table_as_text_in_many_ways(write, dialect, labels, dress):
    text = TABLE.to_csv(sep=dialect[0], decimal=dialect[1], **labels)
    assert_is_the_table(write(dress(text, dialect[0])))


@pytest.mark.parametrize("sep", ",;\t| ")
@pytest.mark.parametrize("headers", [1, 2])
def test_rows_of_units_or_questions_are_skipped(write, sep, headers):
    below = [f"{sep.join(row)}\n" for row in (["kg", "h", "m", "-"], ["Q1", "Q2", "Q3", "Q4"])]
    lines = TABLE.to_csv(sep=sep, index=False).splitlines(keepends=True)
    assert_is_the_table(write("".join([lines[0], *below[:headers], *lines[1:]])))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("d.csv.gz", lambda path: TABLE.to_csv(path, index=False)),
        ("d.tsv.bz2", lambda path: TABLE.to_csv(path, sep="\t", index=False)),
        ("d.csv", lambda path: TABLE.to_csv(path, encoding="utf-8-sig")),
        ("d.txt", lambda path: TABLE.to_csv(path, sep="\t", encoding="utf-16")),
        ("d.xlsx", lambda path: TABLE.to_excel(path, startrow=3, startcol=2, index=False)),
        ("d.xlsx", TABLE.to_excel),
        ("d.parquet", TABLE.to_parquet),
        ("d.parquet", TABLE.set_index("x").to_parquet),
        ("d.parquet", TABLE.set_index(["g", "z"]).to_parquet),
        ("d.parquet", TABLE.set_index("x", drop=False).to_parquet),
        ("d.dta", lambda path: TABLE.astype({"g": "category"}).to_stata(path, write_index=False)),
        (
            "d.sav",
            lambda path: pyreadstat.write_sav(
                TABLE.assign(g=[1, 2, 3] * 4),
                path,
                variable_value_labels={"g": dict(enumerate(TABLE["g"][:3], 1))},
            ),
        ),
    ],
)
def test_one_table_in_many_formats(tmp_path, name, save):
    save(tmp_path / name)
    assert_is_the_table(tmp_path / name)


@pytest.mark.parametrize(
    "codec", ["latin-1", "latin1", "utf-8-sig", "cp850", "utf_32", "mac_roman"]
)
def test_any_codec(write, codec):
    assert_is_the_table(read_table(write(TABLE.to_csv().encode(codec)), encoding=codec))


@pytest.mark.parametrize("name", ["d.csv.gz", "d.sav", "d.dta", "d.xlsx"])
def test_a_damaged_file_is_refused(write, name):
    with pytest.raises(InputError, match=name):
        read_table(write(gzip.compress(TABLE.to_csv().encode())[:-30], name))


def test_the_size_limit_holds_for_what_a_file_unpacks_to(write, monkeypatch):
    monkeypatch.setattr(table, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(write(bz2.compress(b"y,x\n" + b"1,2\n" * 1000), "d.csv.bz2"))


@pytest.mark.parametrize(
    "option", [{"encoding": "hex"}, {"separator": "ab"}, {"header_row": 99}, {"decimal": ";"}]
)
def test_a_bad_option_is_refused(option):
    with pytest.raises(InputError, match=str(*option.values())):
        read_table(INPUTS / "xz.csv", **option)


def test_a_quote_that_a_later_one_closes_is_refused(write):
    text = (INPUTS / "open_quote.csv").read_text().replace("19.2,9,ok", '19.2,9,5"')
    with pytest.raises(InputError, match="Line 7: a quote is left open"):
        read_table(write(text))
    closed = text.replace('"about right', '"about,\nright"')
    assert means(write(closed), formula="y ~ x") == BASE


def test_an_unquoted_decimal_comma_is_not_taken_for_row_names(write):
    with pytest.raises(InputError, match="line 2 has 3 cells"):
        read_table(write("x,y\n1,3,4\n2,5,1\n3,7,5\n"))


@pytest.mark.parametrize("label", ["", "Keskiarvo", "All"])
@pytest.mark.parametrize("statistics", [["mean"], ["sum"], ["mean", "std"], ["std", "sum"]])
@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_a_summary_is_known_by_its_numbers(write, label, statistics, dialect):
    summary = XZ.agg(statistics).round(2).assign(g=label)
    text = pd.concat([XZ.assign(g=["a", "b"] * 6), summary]).to_csv(index=False, **dialect)
    with pytest.raises(InputError, match="summary of the rows above: line 14"):
        means(write(text), formula="y ~ x")


def test_a_summary_label_may_stand_among_numbers(write):
    with pytest.raises(InputError, match="'Grand Total' row"):
        typed(write(XZ[["x", "y"]].to_csv(index=False) + "Grand Total,172.8\n"))


def test_observations_are_not_taken_for_summaries(write):
    states = XZ.assign(state=[*"abcdefghijk", "SD"])[["state", "y", "x"]]
    assert means(write(states), formula="y ~ x") == BASE
    rng = np.random.default_rng(0)
    for _ in range(100):
        ratings = pd.DataFrame(rng.integers(1, 6, (20, 3)), columns=["y", "a", "b"])
        assert len(typed(write(ratings)).frame) == 20


@pytest.mark.parametrize("name", ["Row Number", "S.No", "...1", "case", "__index_level_0__"])
def test_row_numbers_are_refused(write, name):
    assert advice(write(XZ.rename(columns={"x": name})), "--response", "y") == [["--drop", name]]


def test_row_numbers_under_another_name_get_a_warning():
    assert "'x' counts the rows" in typed(INPUTS / "xz.csv").notes[0]


@pytest.mark.parametrize("code", ["?", "#DIV/0!", "#NAME?", "#VALUE!", "#N/A", "#WERT!", "Err:502"])
def test_marks_of_a_missing_value(write, code):
    path = write((INPUTS / "question_mark.csv").read_text().replace("?", code))
    found = means(path, response="y", drop_missing=True)
    assert found == pytest.approx([1.1524, 2.0344, -0.0856], abs=1e-4)
    path = write(XZ.to_csv(index=False).replace("900", code))
    assert typed(path, drop_missing=True).frame["x"].tolist() == [*range(1, 6), *range(7, 13)]


def test_a_level_spelt_na_is_kept_by_the_advice_and_in_new_rows(tmp_path):
    path = INPUTS / "region_na.csv"
    keep, *others = advice(path, "--response", "y")
    assert others == [["--impute"], ["--drop-missing"]]
    found = fitted(path, "--response", "y", *keep, "--out", tmp_path / "fit")
    region = pd.read_csv(path, keep_default_na=False)["region"]
    assert [*found.values()] == least_squares(XZ["y"], XZ["x"], region == "EU", region == "NA")
    assert len(run("predict", tmp_path / "fit", path).splitlines()) == 13


@pytest.mark.parametrize("spelling", ["-999", "-999.0"])
def test_a_missing_code_holds_for_the_saved_fit(write, tmp_path, spelling):
    path = write(XZ[["y", "x"]].to_csv(index=False) + f"7,{spelling}\n8,NA\n")
    options = ("--missing=-99,-999", "--drop-missing", "--out", tmp_path / "fit")
    assert [*fitted(path, "--response", "y", *options).values()] == BASE
    with pytest.raises(InputError, match="line 14: the value is missing"):
        run("predict", tmp_path / "fit", path)
    assert means(read_table(path, missing=-999), response="y", drop_missing=True) == BASE


def test_spellings_of_one_value_are_one_level():
    found = means(INPUTS / "level_spelling.csv", formula="y ~ C(g)")
    assert found == least_squares(XZ["y"], [0, 1] * 6)


@pytest.mark.parametrize("old", [["FALSE", "TRUE"], [False, True]])
@pytest.mark.parametrize("new", [["False", "True"], [False, True]])
def test_truth_values_in_new_rows(old, new):
    fit = priorbench.fit(XZ[["y"]].assign(g=old * 6), "y", prior="flat")
    expected = [XZ["y"][::2].mean(), XZ["y"][1::2].mean()]
    assert fit.predict(pd.DataFrame({"g": new}))["mean"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "form",
    [
        "₩{}",
        "R$ {}",
        "USD {}",
        "Rs. {}",
        "{} zł",
        "{} kilograms",
        "{} kg/m2",
        "{} ℃",
        "{} mg/100 ml",
    ],
)
def test_any_unit_is_refused(form):
    with pytest.raises(InputError, match="'a' holds numbers with units"):
        typed(XZ.assign(a=[form.format(number) for number in (10, 20, 80)] * 4))


@pytest.mark.parametrize(
    "levels", [["Site 1", "Site 2", "Site 3"], ["1 disagree", "2 neutral", "3 strongly agree"]]
)
def test_numbered_levels_are_not_units(levels):
    assert list(typed(XZ.assign(a=levels * 4)).frame["a"].cat.categories) == levels


@pytest.mark.parametrize("arms", [[0, 1], ["control", "treated"]])
def test_two_rows_of_counts(arms):
    data = pd.read_csv(INPUTS / "two_arms.csv").assign(x=arms)
    found = means(data, response="k", trials="n", family="binomial")
    assert found[1] == pytest.approx(-0.61, abs=0.05)


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbooks_numbers_keep_their_values(tmp_path, decimal):
    frame = pd.DataFrame({"y": [1.125, 2.375, 7.625], "a": [1.125, "2,5", 3.875]})
    frame.to_excel(tmp_path / "d.xlsx", index=False)
    found = typed(read_table(tmp_path / "d.xlsx", decimal=decimal)).frame
    assert found.to_dict("list") == {"y": [1.125, 2.375, 7.625], "a": [1.125, 2.5, 3.875]}


@pytest.mark.parametrize("library", [pl.DataFrame, pl.LazyFrame, pa.table])
def test_any_data_frame_keeps_its_names(library):
    columns = TABLE.to_dict("list")
    expected = priorbench.fit(TABLE, "y", prior="flat").predict(TABLE)
    fit = priorbench.fit(library(columns), "y", prior="flat")
    pd.testing.assert_frame_equal(fit.predict(library(dict(reversed(columns.items())))), expected)
    model = ShrinkageRegressor("flat").fit(library(XZ[["x", "z"]].to_dict("list")), XZ["y"])
    with pytest.raises(ValueError, match="same order"):
        model.predict(library(XZ[["z", "x"]].to_dict("list")))


def test_a_polars_series_and_categories():
    frame = pl.DataFrame(TABLE.to_dict("list")).cast({"g": pl.Categorical})
    assert means(frame.drop("y"), y=frame["y"]) == pytest.approx(means(TABLE, y="y"))


@pytest.mark.parametrize(("x_last", "y_last"), [(-1, 5), (5, -1)])
def test_masked_values_are_missing(x_last, y_last):
    x = np.ma.masked_less([*XZ["x"], x_last], 0)[:, None]
    y = np.ma.masked_less([*XZ["y"], y_last], 0)
    assert means(x, y=y, drop_missing=True) == BASE
    with pytest.raises(ValueError, match="NaN"):
        ShrinkageRegressor("flat").fit(x, y)


@pytest.mark.parametrize(("n_jobs", "cores"), [(None, 1), (3, 3), (-1, 8), (-2, 7), (-20, 1)])
def test_n_jobs_is_as_in_scikit_learn(monkeypatch, n_jobs, cores):
    asked, fit = [], estimators.fit_with_constants
    monkeypatch.setattr(joblib._parallel_backends, "cpu_count", lambda: 8)
    monkeypatch.setattr(estimators, "fit_with_constants", lambda *a: asked.extend(a) or fit(*a))
    ShrinkageRegressor("flat", n_jobs=n_jobs).fit(XZ[["x"]], XZ["y"])
    assert asked[0].sampling.cores == cores


def test_one_message_has_advice_for_every_problem(write):
    faults = {"patient id": range(12), "cost, $'s": ["$1", "$2"] * 6, "-d": ["1/2/2024"] * 12}
    frame = XZ[["y", "x"]].assign(**faults, same=1, empty="")
    path = write(frame.to_csv(index=False) + "3,,12,$1,1/2/2024,1,\n")
    pieces = advice(path, "--response", "y")
    alternatives = ("--factors", "--impute")
    pasted = [word for piece in pieces if piece[0] not in alternatives for word in piece]
    assert [*fitted(path, "--response", "y", *pasted).values()] == BASE


@pytest.mark.parametrize(
    "content",
    [
        TABLE.to_csv(index=False).encode("latin-1"),
        "Milk,Trial,May\n" + XZ.to_csv(index=False),
        XZ.to_csv(index=False, sep=":"),
        XZ.assign(dose=["none given", 1, 2] * 4),
        XZ.assign(dose=["Low", "low", "high"] * 4),
    ],
)
def test_each_piece_of_advice_works_when_pasted(write, content):
    path, options = write(content), ("--response", "y", "--drop-missing")
    pieces = advice(path, *options)
    assert pieces
    for piece in pieces:
        assert fitted(path, *options, *piece)["x"] == pytest.approx(2, abs=0.1)


def test_the_header_is_pointed_out_for_a_formula(write):
    path = write("Milk,Trial,May\n" + XZ.to_csv(index=False))
    assert advice(path, "--formula", "y ~ x") == [["--header-row", "2"]]


@pytest.mark.parametrize("command", ["fit", "predict", "compare", "select"])
def test_every_command_takes_the_file_options(write, tmp_path, command):
    text = "é:b:c\n" + XZ.to_csv(index=False, sep=":") + "1:-9:1\n"
    path = write(text.encode("cp850"), "odd.txt")
    flags = ("--separator", ":", "--header-row", 2, "--missing=-9", "--encoding", "cp850")
    before, after = [], ["--response", "y", *["--prior", "flat,g"] * (command == "compare")]
    if command == "fit":
        after += ["--prior", "flat"]
    if command == "predict":
        priorbench.fit(XZ, "y", prior="flat").save(tmp_path / "fit")
        before, after = [tmp_path / "fit"], []
    found = json.loads(run(command, *before, path, *after, *flags, "--drop-missing", "--json"))
    assert "Dropped 1 of 13 rows for missing values." in found["warnings"]


@pytest.mark.parametrize(("flags", "heredity"), [((), "strong"), (("--heredity", "none"), "none")])
def test_select_takes_heredity(flags, heredity):
    found = run("select", INPUTS / "xz.csv", "--formula", "y ~ x*z", "--json", *flags)
    expected = priorbench.select(INPUTS / "xz.csv", formula="y ~ x*z", heredity=heredity)
    assert json.loads(found) == expected.to_dict()


@pytest.mark.parametrize("units", ["(kg),(kg)", "kg,", ",h"])
def test_units_may_repeat_or_be_left_out(write, units):
    text = XZ[["y", "x"]].to_csv(index=False).replace("\n", f"\n{units}\n", 1)
    assert means(write(text), response="y") == BASE


def test_a_null_byte_in_an_unused_cell_does_no_harm(write):
    assert means(write(XZ.to_csv(index=False).replace("900", "900\0")), formula="y ~ x") == BASE


def test_a_first_row_of_untidy_numbers_is_no_header(write):
    with pytest.raises(InputError, match="line 2: '<3' is not a number"):
        typed(write(XZ[["y", "x"]].to_csv(index=False).replace("3.4,1", "<3,1 h", 1)))

"""Files as people save them give the clean file's numbers, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorbench import InputError, read_table
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design

CLEAN = "y,a,b\n1.5,-2,1200.25\n2.5,3,10\n0.25,4,30.5\n7,1,2\n"
VALUES = [[1.5, -2, 1200.25], [2.5, 3, 10], [0.25, 4, 30.5], [7, 1, 2]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def load(folder, content, roles=None, **options):
    path = folder / "data.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    design = Design(make_dataset(read_table(path, **options), None, roles or Roles("y")))
    design.check(design.response())
    return design


def numbers(design):
    return np.column_stack([design.response(), design.x]).tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        EUROPEAN.replace("1200", "1\u00a0200").replace(";", "\t"),
        "sep=;\n" + EUROPEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("1200.25", '"1,200.25"').replace("-", "−"),
        CLEAN.replace("y,a,b", "Y,A,B"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "Trial results\n\n" + CLEAN,
        "Trial results,,\nExported:,2024-01-02,\n,,\n" + CLEAN,
        "Results, as of May\n" + CLEAN,
        "".join(
            f"{label},{line}\n" for label, line in zip(["", *"1234"], CLEAN.split(), strict=True)
        ),
    ],
)
def test_gives_the_clean_files_numbers(tmp_path, content):
    assert numbers(load(tmp_path, content)) == VALUES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("y,a\n", "no rows"),
        ("y,a\n1,2\n2,1\n", "Too few rows"),
        (CLEAN.replace("y,a,b\n", ""), "header"),
        (CLEAN.replace(",3,", ",,"), "Column 'a', line 3: the value is missing"),
        (CLEAN.replace(",3,", ",NA,"), "Column 'a', line 3: the value is missing"),
        (CLEAN.replace(",3,", ",three,"), "Column 'a', line 3: 'three' is not a number"),
        (CLEAN.replace(",3,", ",1_0,"), "'1_0' is not a number"),
        (CLEAN.replace(",3,", ",inf,"), "Column 'a', line 3: the value is infinite"),
        (CLEAN.replace(",3,", ",3,3,"), "line 3 has 4 cells"),
        (CLEAN.replace(",3,", ","), "line 3 has 2 cells"),
        (CLEAN.replace("y,a,b", "y,a,a"), "Duplicate column names: 'a'"),
        (CLEAN.replace("y,a,b", "y,,b"), "Column 2 has values but no name"),
        (CLEAN.replace("y,a,b", "yy,a,b"), "Did you mean 'yy'"),
        (CLEAN.replace("y,a,b", "y,patient_id,b"), "'patient_id' looks like an identifier"),
        (CLEAN.replace("y,a,b", "y,é,b").encode("cp1252"), "--encoding"),
        (CLEAN.replace("30.5", '"30,5"'), "another decimal mark"),
        ("y;a\n1.200;1\n2.500;2\n3.100;7\n", "--decimal"),
        ('y,a\n"1,200",1\n"2,500",2\n"3,100",7\n', "--decimal"),
        ("y,a\n1,5\n2,5\n3,5\n", "Constant column 'a'"),
        ("y,a\n1,5\n1,6\n1,7\n", "response 'y' is constant"),
        ("y,a\n1,ann\n2,bo\n3,cy\n", "identifier"),
        ("y,a\n1,5%\n2,5%\n3,7%\n", "numbers with units"),
        ("y,a\n1,2024-01-02\n2,2024-01-02\n3,2024-01-03\n", "dates"),
        ("y,a\n1,m\n2,M\n3,f\n4,f\n", "letter case"),
        ("y,a\n1,ctrl\n2,ctrl.\n3,f\n4,f\n", "punctuation"),
        ("a,y\nm,1\nm,2\nf,3\nTotal,6\n", "'Total' row"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)


def test_options_settle_what_is_ambiguous(tmp_path):
    content = "y;é\n1.200;1\n2.500;2\n3.100;7\n".encode("cp1252")
    design = load(tmp_path, content, decimal=",", encoding="windows-1252")
    assert (design.names, design.response().tolist()) == (["é"], [1200, 2500, 3100])


def test_an_accent_is_one_level_however_it_is_composed(tmp_path):
    design = load(tmp_path, "y,a\n1,b\n2,caf\u00e9\n3,cafe\u0301\n4,b\n")
    assert design.names == ["a[T.café]"]


def test_dropped_rows_are_counted(tmp_path):
    design = load(tmp_path, CLEAN.replace(",3,", ",,"), Roles("y", drop_missing=True))
    assert numbers(design) == [VALUES[0], *VALUES[2:]]
    assert design.dataset.notes == ["Dropped 1 of 4 rows for missing values."]


def test_excel_and_parquet(tmp_path):
    frame = pd.DataFrame(VALUES, columns=["y", "a", "b"])
    frame.to_excel(tmp_path / "d.xlsx", startrow=2, startcol=1, index=False)
    frame.to_parquet(tmp_path / "d.parquet")
    for name in ("d.xlsx", "d.parquet"):
        assert numbers(Design(make_dataset(tmp_path / name, "y", Roles()))) == VALUES
        (tmp_path / name).write_text(CLEAN)
        with pytest.raises(InputError, match="not a readable"):
            read_table(tmp_path / name)


@given(
    st.lists(st.floats(-1e15, 1e15), min_size=3, max_size=8),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
)
def test_numbers_survive_any_dialect(tmp_path_factory, values, dialect):
    frame = pd.DataFrame({"y": [0.5, *values], "a b": [*values, 0.25]})
    path = tmp_path_factory.mktemp("dialect") / "d.csv"
    frame.to_csv(path, sep=dialect[0], decimal=dialect[1], index=False)
    table = read_table(path, missing=[f"not {value}" for value in values])  # none is a code
    assert numbers(Design(make_dataset(table, "y", Roles()))) == frame.to_numpy().tolist()

"""Labelled codes, the order of levels, and codes for missing values."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from helpers import ROOT

import priorbench
from priorbench import DataWarning, InputError, read_table

INPUTS = ROOT / "tests" / "inputs"
X = np.random.default_rng(0).standard_normal(60)
Y = 2 * X + np.random.default_rng(1).standard_normal(60)


def flat(data, response="y", **settings):
    response = None if "formula" in settings else response
    return priorbench.fit(data, response=response, prior="flat", **settings)


def means(data, **settings):
    fit = flat(data, **settings)
    return fit.summary()["mean"][fit.names].to_dict()


@pytest.mark.parametrize("name", ["died.dta", "died.sav"])
def test_the_event_is_the_higher_code(name):
    fit = flat(INPUTS / name, "died")
    assert (fit.event, fit.names) == ("Died", ["Intercept", "x", "arm[T.Drug]"])
    codes = pyreadstat.read_dta(INPUTS / "died.dta")[0]
    most_likely = smf.logit("died ~ x + arm", codes).fit(disp=0)
    gaps = fit.summary()["mean"].to_numpy() - most_likely.params.to_numpy()
    assert (np.abs(gaps) < 0.5 * most_likely.bse).all()


@pytest.mark.parametrize("event", [0, "0", "Survived", "survived"])
def test_the_event_is_named_by_its_code_or_its_label(event):
    assert flat(INPUTS / "died.sav", "died", event=event).event == "Survived"


@pytest.mark.parametrize(
    ("name", "missing", "expected"),
    [
        ("code_labelled.dta", [9], [1.3223, 0.9974, 0.7006, 1.5038]),
        ("code_labelled.sav", ["No answer"], [1.3223, 0.9974, 0.7006, 1.5038]),
        ("neg_codes.dta", [99, -8], [-0.0154, 0.8409, 0.9484]),
        ("label_none.dta", None, [2.0995, 1.0868, 0.0215]),
        ("top_coded.sav", None, [1.4494, 1.0726, 0.0961]),
        ("likert.sav", None, [2.7745, 0.0462]),
    ],
)
def test_labelled_files_give_the_answers_of_their_codes(name, missing, expected):
    found = means(read_table(INPUTS / name, missing=missing), drop_missing=bool(missing))
    assert list(found.values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("same_label.sav", [1.006, 1.077, 2.942, 7.693]),
        ("blank_label.sav", [1.006, 1.077, 2.942, 7.693]),
        ("end_labels.dta", [3.938, -0.0468]),
    ],
)
def test_codes_stay_apart_whatever_their_labels(name, expected):
    assert list(means(INPUTS / name).values()) == pytest.approx(expected, abs=1e-3)


def test_in_arithmetic_a_labelled_column_is_its_codes():
    codes = pyreadstat.read_dta(INPUTS / "code_labelled.dta")[0]
    found = means(INPUTS / "code_labelled.dta", formula="y ~ x + I(q)")
    assert list(found.values()) == pytest.approx(smf.ols("y ~ x + q", codes).fit().params.tolist())


@pytest.mark.parametrize("rows", [False, True])
def test_new_rows_give_codes_or_labels(tmp_path, rows):
    fit = flat(read_table(INPUTS / "code_labelled.sav", missing=9), drop_missing=True)
    fit.save(tmp_path, rows=rows)
    expected = [1.3223, 1.3223 + 1.5038]
    for values in ([1, 3], ["low", "high"]):
        new = pd.DataFrame({"x": 0.0, "q": values})
        found = priorbench.load(tmp_path).predict(new)["mean"]
        assert found.tolist() == pytest.approx(expected, abs=2e-4)
    with pytest.raises(InputError, match="missing"):
        fit.predict(pd.DataFrame({"x": [0.0], "q": ["No answer"]}))


@pytest.mark.parametrize("suffix", [".dta", ".parquet"])
def test_a_code_is_found_in_single_precision(tmp_path, suffix):
    frame = pd.DataFrame({"y": Y, "x": np.where(np.arange(60) < 5, -99.9, X).astype("float32")})
    path = tmp_path / f"table{suffix}"
    frame.to_stata(path, write_index=False) if suffix == ".dta" else frame.to_parquet(path)
    found = means(read_table(path, missing=-99.9), drop_missing=True)
    assert found["x"] == pytest.approx(np.polyfit(X[5:], Y[5:], 1)[0], rel=1e-5)


def test_the_encoding_of_a_stata_file_is_used(tmp_path):
    levels = np.array(["север", "юг"])[np.arange(60) % 2]
    as_bytes = [level.encode("cp1251").decode("latin-1") for level in levels]
    path = tmp_path / "table.dta"
    pd.DataFrame({"y": Y, "g": as_bytes}).to_stata(path, write_index=False, version=114)
    assert flat(read_table(path, encoding="cp1251")).names == ["Intercept", "g[T.юг]"]


def test_one_rule_orders_levels_in_every_container(tmp_path):
    answers = ["yes", "no", "no"] * 20
    frame = pl.DataFrame({"y": pl.Series(answers, dtype=pl.Categorical), "x": X})
    frame.write_parquet(tmp_path / "table.parquet")
    arrow = pa.table({"y": pa.array(answers).dictionary_encode(), "x": X})
    for data in (frame, tmp_path / "table.parquet", arrow, pd.DataFrame({"y": answers, "x": X})):
        assert flat(data).event == "yes"
    sizes = ["small", "medium", "large"]
    ordered = pa.DictionaryArray.from_arrays(pa.array([2, 0, 1] * 20), sizes, ordered=True)
    assert flat(pa.table({"y": Y, "g": ordered})).names[1:] == ["g[T.medium]", "g[T.large]"]


def test_truth_values_are_a_factor_in_a_frame_as_in_a_file():
    path = INPUTS / "contrasts.csv"
    from_file = means(path, formula="y ~ g:h")
    assert len(from_file) == 6
    assert means(pd.read_csv(path), formula="y ~ g:h") == pytest.approx(from_file)


def test_codes_add_to_the_usual_words(tmp_path):
    path = tmp_path / "table.csv"
    pd.DataFrame({"y": Y, "g": ["a", "b", "NA"] * 20}).to_csv(path, index=False)
    assert flat(read_table(path, missing=-999), drop_missing=True).names[1:] == ["g[T.b]"]
    assert len(flat(read_table(path, missing="")).names) == 3


def test_an_undeclared_code_is_refused_until_it_is_called_missing_or_real():
    frame = pd.DataFrame({"y": Y, "x": np.where(np.arange(60) < 10, -999, X)})
    with pytest.raises(InputError, match=r"(?s)--missing=-999.*--missing='not -999'"):
        flat(frame)
    dropped = means(read_table(frame, missing=-999), drop_missing=True)
    assert dropped["x"] == pytest.approx(np.polyfit(X[10:], Y[10:], 1)[0])
    real = means(read_table(frame, missing="not -999"))
    assert real["x"] == pytest.approx(np.polyfit(frame["x"], Y, 1)[0])


def test_heavy_tails_are_not_taken_for_codes():
    rng = np.random.default_rng(2)
    for _ in range(50):
        assert flat(pd.DataFrame({"y": Y, "x": np.round(rng.lognormal(3, 1.5, 60))})).converged


def test_notes_on_the_data_are_warnings_in_python():
    with pytest.warns(DataWarning, match="Dropped 1 of 60") as caught:
        flat(pd.DataFrame({"y": Y, "x": [np.nan, *X[1:]]}), drop_missing=True)
    assert caught[0].filename == __file__

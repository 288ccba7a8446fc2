"""A formula gives what an R or statsmodels user means, or is refused with advice that works."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy.interpolate import make_lsq_spline

import priorbench
from priorbench import InputError
from priorbench.cli.options import names

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(RNG.uniform(1, 5, (48, 5)), columns=["y", "n", "x", "a", "b"]).assign(
    g=np.tile(list("pqr"), 16), h=np.repeat(list("uv"), 24), k=np.tile([1, 2, 3, 10], 12)
)
Y, N, X, A, B, K = (DATA[name] for name in "ynxabk")


def table(name):
    return pd.read_csv(ROOT / f"tests/inputs/{name}.csv")


def flat(formula, data=DATA, **settings):
    return priorbench.fit(data, formula=formula, prior="flat", **settings)


def means(formula, data=DATA, **settings):
    fit = flat(formula, data, **settings)
    return fit.summary().loc[fit.names, "mean"].to_numpy()


def least_squares(y, *columns):
    design = np.column_stack([np.ones(len(y)), *columns])
    return pytest.approx(np.linalg.lstsq(design, np.asarray(y, float))[0])


def refusal(formula, data=DATA, run=flat, **settings):
    with pytest.raises(InputError) as caught:
        run(formula, data, **settings)
    return str(caught.value)


def spelling(message):
    return message.rpartition("rite ")[2]


def pasted(message):
    """The option that ends a message, as the command line would pass it on."""
    flag, value = shlex.split(message[message.rindex(" --") :])
    return {"drop": names([value])} if flag == "--drop" else {flag[2:]: value}


@pytest.mark.parametrize(
    ("name", "formula", "expected"),
    [
        ("cd4", "y ~ scale(`CD4+`) + scale(`CD4-`)", [18.7333, 7.1856, 2.8342]),
        ("dose_max", "y ~ I(`dose`/`dose max`)", [11.7115, 143.9192]),
        ("yield", "np.log(`yield`) ~ C", [1.9377, 0.0013]),
        ("yield", "log(yield) ~ C", [1.9377, 0.0013]),
        ("numeric_levels", "y ~ C(g, Treatment(reference=2))", [14.45, -2.275, 2.125]),
        ("numeric_levels", "y ~ C(g, levels=[2, 1, 3])", [14.45, -2.275, 2.125]),
        ("curve", "y ~ x + I(x^2)", [16.3091, -7.9553, 0.9979]),
    ],
)
def test_reported_formulas(name, formula, expected):
    assert means(formula, table(name)) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "formula", "wrong", "right", "expected"),
    [
        ("curve", "y ~ x + {}", "x^2", "I(x**2)", [16.3091, -7.9553, 0.9979]),
        ("pre", "{} ~ x", "y - pre", "I(y - pre)", [-0.8833, 1.6846]),
    ],
)
def test_reported_arithmetic(name, formula, wrong, right, expected):
    assert spelling(refusal(formula.format(wrong), table(name))) == right
    assert means(formula.format(right), table(name)) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("wrong", "column"),
    [
        *[(square, X**2) for square in ("x**2", "x ^ 2", "x*x", "x:x", "(x)^2")],
        ("log(x)^2", np.log(X) ** 2),
        ("x^0.5", X**0.5),
        ("x^-1", 1 / X),
        ("2^x", 2**X),
        ("x^b", X**B),
        ("(x:b)^2", (X * B) ** 2),
        ("{x - b}^2", (X - B) ** 2),
        ("1/x", 1 / X),
        ("x/100", X / 100),
        ("2*x", 2 * X),
        ("log(x, 2)", np.log2(X)),
        ("np.log(x, base=10)", np.log10(X)),
        ("'x'", X),
    ],
)
def test_the_advised_spelling_of_a_term_computes_it(wrong, column):
    right = spelling(refusal(f"y ~ a + {wrong}"))
    assert means(f"y ~ a + {right}") == least_squares(Y, A, column)


@pytest.mark.parametrize(
    ("left", "values"),
    [("y + n", Y + N), ("y/n", Y / N), ("y^2", Y**2), ("-y", -Y), ("(y - n)/n", (Y - N) / N)],
)
def test_the_advised_spelling_of_a_response_computes_it(left, values):
    assert means(f"{spelling(refusal(f'{left} ~ x'))} ~ x") == least_squares(values, X)


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        ("(a + b)^2", [A, B, A * B]),
        ("(a + b + x)**2 - a:x", [A, B, X, A * B, B * X]),
        ("(a + b)^999999999999", [A, B, A * B]),
        ("a + b %in% a", [A, A * B]),
        ("a/b", [A, A * B]),
        ("0 + a + 1", [A]),
        (". - g - h - k - n", [X, A, B]),
        ("I(a + x^2/2)", [A + X**2 / 2]),
        ("I((a > 2) ^ (b > 2))", [(A > 2) ^ (B > 2)]),
        ("I(1*(a > 2) + 1*(b > 2))", [1 * (A > 2) + (B > 2)]),
        ("sqrt (x) + abs(a - 3) + sin(pi * b)", [X**0.5, abs(A - 3), np.sin(np.pi * B)]),
        ("poly(x, 2, raw=TRUE)", [X, X**2]),
        ("factor(k)", [K == 2, K == 3, K == 10]),
        ("as.factor(k) + x:k", [K == 2, K == 3, K == 10, X * K]),
        ("C(k) + x:I(k == '2')", [K == 2, K == 3, K == 10, X * (K == 2)]),
        ("ifelse(x > 3, 'b)', 'a`')", [X > 3]),
        ("Q('x')", [X]),
        ("2:x", [2 * X]),
    ],
)
def test_meanings(right, columns):
    assert means(f"y ~ {right}") == least_squares(Y, *columns)


def test_a_level_may_be_compared_with_a_number():
    assert means("y ~ I(k == 10)", factors=["k"]) == least_squares(Y, K == 10)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + a - A", "Unknown column 'A'. Did you mean 'a'?"),
        ("y ~ a*b - a:B", "Unknown column 'B'. Did you mean 'b'?"),
        ("y ~ a - log(X)", "Did you mean 'x'?"),
        *[(f"y ~ {right}", "intercept") for right in ("x - 1", "0 + x", "-1 + x", "a + (x - 1)")],
        ("y ~ x + (0 + x | g)", "need a random intercept"),
        ("y ~ x | g", "a term of its own"),
        ("y ~ x + offset(log(n))", "--exposure"),
        ("cbind(y, n - y) ~ x", "--trials"),
        ("y ~ b %in% a", "a/b"),
        ("y ~ x > 2", "I(x > 0)"),
        ("y ~ I(x > 2 & x < 3)", "I((x > 0) & (x < 1))"),
        ("y ~ I((a > 2) + (b > 2))", "multiply each by 1"),
        ("y ~ I(-(a > 2) * b)", "multiply each by 1"),
        ("y ~ x + 2", "A number is not a term"),
        ("y ~ np.log10(x, a)", "1 unnamed argument"),
        ("y ~ poly(k, 4)", "distinct values, 4"),
        ("y ~ poly(x, a)", "whole number"),
        ("y ~ bs(x, knots=[3, 2])", "must rise"),
        ("y ~ C(g, Treatment(1))", "Treatment('p')"),
        ("y ~ C(k, contr.treatment(3))", "Treatment(3)"),
        ("y ~ C(g, levels=['p', 'q'])", "level r is not among"),
        ("y ~ I(g * 2)", "not a factor"),
        ("y ~ I(poly(x, 1) * center(a))", "matrix"),
        ("y ~ I(3 + 1)", "each row"),
        ("y ~ I(x[0])", "not allowed"),
        ("y ~ I(__import__('os'))", "Unknown function"),
        ("C(h) ~ x", "one numeric column"),
        *[(text, "response ~ predictors") for text in ("", "y = x", "~ x", "y ~ a ~ b", "1 ~ x")],
        ("y ~ cr(x, df=300000)", "limits are 1,000 for df"),
        ("y ~ bs(x, df=10**9)", "limits are 1,000 for df"),
        ("y ~ poly(x, 10**9)", "limits are 100 for degree"),
        ("y ~ bs(x, df=200):bs(a, df=200):bs(b, df=5)", "200,000 columns"),
        ("y ~ " + ":".join(f"C(x > 2.{i})" for i in range(10)), "limit of 9 factors"),
        ("y ~ I(x * 9**9**9)", "Cannot compute"),
        ("y ~ bs(x, knots=[1] * 10**12)", "Cannot compute"),
        pytest.param("y ~ " + "(" * 5000 + "x" + ")" * 5000, "limit of 50", id="brackets"),
        pytest.param("y ~ " + "log(" * 5000 + "x" + ")" * 5000, "limit of 50", id="calls"),
        pytest.param("y ~ I(" + "x + " * 5000 + "x)", "too many operators", id="sum"),
        pytest.param("y ~ I(" + "-" * 50000 + "x)", "too many operators", id="signs"),
    ],
)
def test_refusals(formula, message):
    assert message in refusal(formula)


def test_a_misspelt_name_after_a_minus():
    assert "'Z'. Did you mean 'z'?" in refusal("y ~ x + z - Z", table("xz"))


def test_a_dropped_column_may_be_subtracted_but_not_used():
    assert means("y ~ x - a", drop=["a"]) == least_squares(Y, X)
    assert "'a', which is dropped" in refusal("y ~ x + a", drop=["a"])


def test_removing_what_was_not_there_is_noted():
    assert "removes b, which was not in it" in flat("y ~ a - b").warnings[0]
    assert not flat("y ~ a + b - b").warnings


def test_the_limits_apply_to_the_expansion():
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 22))).add_prefix("x")
    assert "limit of 100,000 terms" in refusal("x0 ~ (.)**7", wide)


def test_advice_spells_terms_as_they_were_written():
    assert pasted(refusal("y ~ x + log(0*a + 1) + {0*b}")) == {
        "formula": "y ~ x + log(0*a + 1) + {0*b} - log(0 * a + 1) - {0 * b}"
    }


def test_a_long_sum_is_no_trouble():
    assert means("y ~ " + " + ".join(["x", "a"] * 1000)) == least_squares(Y, X, A)


def test_advice_on_r_functions_works():
    assert len(means(f"y ~ {spelling(refusal('y ~ ns(x, df=3)'))}")) == 4
    assert len(means(f"y ~ {spelling(refusal('y ~ s(x, k=7)'))}")) == 7
    relevelled = spelling(refusal("y ~ relevel(g, ref='q')"))
    assert means(f"y ~ {relevelled}") == least_squares(Y, DATA.g == "p", DATA.g == "r")
    left = refusal("y ~ x + offset(a + b)").rpartition(": ")[2]
    assert means(f"{left} ~ x") == least_squares(Y - A - B, X)


@pytest.mark.parametrize("name", ["dose mg", "CD4+", "a-b", "weight (kg)", "2019"])
def test_an_unusual_name_is_advised_with_its_backticks(name):
    data = DATA[["y", "x"]].rename(columns={"x": name})
    right = spelling(refusal(f"y ~ {name}", data))
    assert means(f"y ~ {right}", data) == least_squares(Y, X)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("dose_mg", "y ~ center(`dose mg`) + dose_mg"),
        ("curve", "y ~ I(center(x) * center(x))"),
        ("curve", "y ~ I(scale(x) + scale(x)**2) + center(center(x)**3)"),
        ("curve", "y ~ C(x > 4) + poly(x, 2)"),
    ],
)
def test_a_row_predicts_alone_as_it_does_among_all(name, formula):
    data = table(name)
    fit = flat(formula, data)
    alone = [fit.predict(data.iloc[[row]])["mean"].item() for row in (0, 1)]
    assert alone == pytest.approx(fit.predict(data)["mean"][:2].tolist())
    if name == "dose_mg":
        assert alone == pytest.approx([3.28125, 5.0378], abs=5e-5)


def test_new_rows_beyond_what_was_fitted():
    assert "level 7 is not among" in refusal(
        "y ~ C(k) + x:k", run=lambda f, d: flat(f).predict(d.assign(k=7))
    )
    message = refusal("y ~ bs(x, df=4)", run=lambda f, d: flat(f).predict(d.assign(x=6)))
    option = re.search(r"extrapolation=\S+", message)[0]
    assert np.isfinite(flat(f"y ~ bs(x, df=4, {option})").predict(DATA.assign(x=6))["mean"]).all()


@pytest.mark.parametrize("spline", ["cr(x, df=4)", "cc(x, df=4)"])
def test_a_spline_that_spans_the_intercept_can_be_selected(spline, tmp_path):
    data = table("curve")
    found = priorbench.select(data, formula=f"y ~ {spline}")
    centred = f"y ~ {spline.replace('df=4', 'df=3, constraints=' + repr('center'))}"
    expected = priorbench.select(data, formula=centred).inclusion.item()
    assert found.inclusion[spline] == pytest.approx(expected)
    assert expected > 0.1
    found.save(tmp_path / "saved")
    assert priorbench.load(tmp_path / "saved").predict(data).equals(found.predict(data))
    fitted = [flat(f, data).predict(data).to_numpy() for f in (f"y ~ {spline}", centred)]
    assert fitted[0] == pytest.approx(fitted[1])


def test_a_fold_extends_its_spline_to_the_held_out_rows():
    data = table("curve")
    found = priorbench.compare(data, formula="y ~ bs(x, df=4)", priors=["flat", "ridge"])
    for fold in range(5):
        train, test = data[found._fold_of != fold], data[found._fold_of == fold]
        middle = round(train.x.median())  # knots are round
        knots = [train.x.min()] * 4 + [middle] + [train.x.max()] * 4
        errors = (test.y - make_lsq_spline(train.x, train.y, knots)(test.x)) ** 2
        assert found.errors["flat"][test.index].tolist() == pytest.approx(errors.tolist())


@pytest.mark.parametrize("right", ["cr(x, knots=[1.5, 6])", "bs(x, knots=[11.5])", "x + C(x > 11)"])
def test_a_fold_may_lack_a_level_or_the_rows_beyond_a_knot(right):
    found = priorbench.compare(table("curve"), formula=f"y ~ {right}", priors=["ridge", "nig"])
    assert np.isfinite(found.errors.to_numpy()).all()


@pytest.mark.parametrize("formula", ["y ~ g*h", "y ~ g:h", "y ~ (.)^2"])
@pytest.mark.parametrize("level", ["c", "Z"])
def test_an_empty_cell_is_named_whichever_level_is_the_baseline(formula, level):
    data = table("empty_cell").replace({"g": {"c": level}})
    message = refusal(formula, data)
    assert f"No row has g = {level} and h = v: that cell of g:h is empty" in message
    assert means(data=data, **pasted(message)) == pytest.approx(means("y ~ g + h", data))


@pytest.mark.parametrize(
    ("model", "left"),
    [
        ({"formula": "y ~ ht * ui"}, ["ht", "ui"]),
        ({"formula": "y ~ ht + `it's, one` * ui + log(`it's, one`)"}, ["ht", "ui"]),
        ({"formula": "y ~ ."}, ["ht", "ui"]),
        ({"formula": "y ~ ht + C(`same kind`)"}, ["ht"]),
        ({"response": "y"}, ["ht", "ui"]),
    ],
)
def test_advice_on_constant_columns_works(model, left):
    data = pd.DataFrame(
        {"y": Y, "ht": 1.0 * (K == 1), "ui": 1.0 * (K == 2), "it's, one": 1, "same kind": "a"}
    )
    with pytest.raises(InputError, match="Constant column") as caught:
        priorbench.fit(data, prior="flat", **model)
    assert priorbench.fit(data, prior="flat", **model | pasted(str(caught.value))).names[1:] == left


@pytest.mark.parametrize("model", [{"formula": "y ~ x + I(2 * x)"}, {"response": "y"}])
def test_advice_on_duplicates_works(model):
    data = pd.DataFrame({"y": Y, "x": X, "x again": 2 * X})
    with pytest.raises(InputError, match="duplicates") as caught:
        priorbench.select(data, **model)
    assert list(priorbench.select(data, **model | pasted(str(caught.value))).inclusion.index) == [
        "x"
    ]


@pytest.mark.parametrize("name", ["transforms", "splines", "factors", "misread", "selection"])
def test_formulas_saved_in_format_1_predict_as_they_did(name):
    folder = ROOT / "tests/formats/1/formulas"
    expected = json.loads((folder / "predictions.json").read_text())[name]
    saved = priorbench.load(folder / name)
    assert list(saved.summary().index) == expected["names"]
    predictions = saved.predict(pd.read_csv(folder / "data.csv").iloc[[3, 14, 25]])
    assert predictions["mean"].tolist() == pytest.approx(expected["mean"], rel=1e-12)

"""Formulas drawn at random, against patsy, which is what statsmodels uses."""

from contextlib import suppress

import numpy as np
import pandas as pd
import patsy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from priorbench import InputError
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(RNG.uniform(1, 3, (120, 5)), columns=list("yabcd")).assign(
    g=RNG.choice(list("pqr"), 120), h=RNG.choice(list("uv"), 120), k=RNG.choice([1, 2, 10], 120)
)
PARTS = st.sampled_from(
    [
        *("a", "np.log(b)", "center(c)", "standardize(d)", "I(center(a) * center(a))"),
        *("bs(b, df=4)", "cr(c, df=3, constraints='center')", "g", "C(h, Sum)"),
        "C(k, Treatment(reference=2))",
    ]
)
RIGHT_SIDES = st.recursive(
    PARTS,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("++-*:/"), inner)
        | st.builds("({} + {})**2".format, inner, inner)
    ),
    max_leaves=5,
)
AWKWARD = [
    *("a b", "a_b", "a-b", "a+b", "a.b", "a", "a:b", "a)", "it's", 'a"', "a\\", "{a}", "a~b"),
    *("class", "C", "I", "np", "log", "pi", "scale", "1", "0", ".", "_0", "quote0", "µ", "μ"),
]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def design_of(formula, data=DATA):
    return Design(make_dataset(data, None, Roles(formula=formula)))


def projection(x):
    return x @ np.linalg.pinv(x, 1e-11)


@seeded
@given(RIGHT_SIDES)
def test_designs_are_those_of_patsy(right):
    try:
        design = design_of(f"y ~ {right}")
    except InputError as error:
        # Such as a:a, which is refused, or (a - a)/g.
        assert "do no arithmetic" in str(error)
        return
    theirs = patsy.dmatrix(right, DATA, eval_env=patsy.EvalEnvironment([{"np": np}]))
    terms = {frozenset(f.name() for f in term.factors) for term in theirs.design_info.terms}
    assert {frozenset(term.factors) for term in design.terms} == terms - {frozenset()}
    ours = np.column_stack([np.ones(len(DATA)), design.x])
    assert ours.shape == theirs.shape
    assert np.abs(projection(ours) - projection(np.asarray(theirs))).max() < 1e-4
    by_name = dict(zip(theirs.design_info.column_names, np.asarray(theirs).T, strict=True))
    for name, column in zip(design.names, design.x.T, strict=True):
        # The two number the columns of a spline differently.
        if name in by_name and "df=" not in name:
            assert column == pytest.approx(by_name[name])
    assert design.encode(design.new_rows(DATA[:2], [])) == pytest.approx(design.x[:2])


@seeded
@given(st.lists(st.sampled_from(AWKWARD), min_size=4, max_size=4, unique=True))
def test_names_change_nothing(names):
    formula = "log({0}) ~ scale({1}) + scale({2}) + I({1} / {2}) + C({3}) + {1}:{3}"
    plain = DATA[["y", "a", "b", "g"]]
    renamed = plain.set_axis(names, axis=1)
    quoted = [f"`{name}`" for name in names]
    expected, found = design_of(formula.format(*plain)), design_of(formula.format(*quoted), renamed)
    assert np.array_equal(found.x, expected.x)
    assert np.array_equal(found.response(), expected.response())
    assert found.names[0] == f"scale({quoted[1]})"
    assert np.array_equal(found.encode(found.new_rows(renamed[:1], [])), expected.x[:1])


PIECES = [
    *"abg012.+-*/:^()[]{},'`|~%=<\\ ",
    "C(",
    "bs(",
    "poly(",
    "I(",
    "log(",
    "df=",
    "Sum",
    "%in%",
]


@settings(seeded, max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=10).map("".join),
    st.sampled_from(["y ~ {}", "y ~ I({})", "y ~ C(g, {})", "{} ~ c"]),
)
def test_any_text_gives_finite_columns_or_a_refusal(text, place):
    with suppress(InputError):
        design = design_of(place.format(text))
        design.check(design.response())
        assert np.isfinite(design.x).all()
        assert design.x.shape == (len(DATA), len(design.names))

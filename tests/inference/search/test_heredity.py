"""Strong heredity, against a least-squares fit of every model."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

import priorbench
from priorbench.inference.search import enumeration

INPUTS = ROOT / "tests" / "inputs"
PRODUCTS = [":".join(names) for size in (1, 2, 3) for names in combinations("abcd", size)]
MODEL_PRIORS = [
    {"model_prior": "scott_berger"},
    {"model_prior": "uniform"},
    {"model_prior": "bernoulli", "inclusion": 0.2},
]


def table(n=60, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.standard_normal((n, 4)), columns=list("abcd"))
    data["g"] = rng.permutation(np.resize(list("pqr"), n))
    signal = 0.4 * data.a + 0.5 * data.b * data.c + 0.7 * data.a * (data.g == "q")
    return data.assign(y=signal + rng.standard_normal(n))


def formula(terms):
    return "y ~ " + " + ".join(terms)


def brute_force(data, terms, model_prior="scott_berger", inclusion=0.5, heredity="strong"):
    """Each allowed model's flags, prior, posterior, and the averaged fit, under Zellner's g = n."""
    n, blocks = len(data), {}
    for term in terms:
        block = data[[name for name in term.split(":") if name != "g"]].prod(axis=1).to_numpy()
        levels = [data.g == "q", data.g == "r"] if "g" in term else [1]
        blocks[term] = [block * level - np.mean(block * level) for level in levels]
    y, rows = data.y - data.y.mean(), []
    for size in range(len(terms) + 1):
        for model in combinations(terms, size):
            lacking = [set(term.split(":")) for term in terms if term not in model]
            if heredity == "strong" and any(
                lower < set(term.split(":")) for term in model for lower in lacking
            ):
                continue
            x = np.column_stack([np.empty((n, 0)), *(c for term in model for c in blocks[term])])
            fitted, k = x @ np.linalg.lstsq(x, y)[0], x.shape[1]
            q = np.sum((y - fitted) ** 2) / np.sum(y**2)
            factor = (1 + n) ** ((n - 1 - k) / 2) * (1 + n * q) ** (-(n - 1) / 2) * (k < n - 1)
            prior = inclusion**size * (1 - inclusion) ** (len(terms) - size)
            if model_prior == "scott_berger":
                prior = 1 / math.comb(len(terms), size)
            rows.append(([term in model for term in terms], prior, prior * factor, fitted))
    flags, prior, posterior, fitted = map(np.array, zip(*rows, strict=True))
    posterior /= posterior.sum()
    return flags, prior / prior.sum(), posterior, data.y.mean() + n / (n + 1) * posterior @ fitted


def check_enumeration(data, terms, **settings):
    found = priorbench.select(data, formula=formula(terms), prior="g", cores=1, **settings)
    flags, prior, posterior, fitted = brute_force(data, list(found.inclusion.index), **settings)
    assert found.joint_inclusion.to_numpy() == pytest.approx(flags.T * posterior @ flags, abs=1e-8)
    assert found.prior_inclusion.to_numpy() == pytest.approx(prior @ flags)
    assert found.size.to_numpy() == pytest.approx(np.bincount(flags.sum(1), posterior), abs=1e-8)
    best = np.sort(posterior[posterior > 0])[::-1][:100]
    assert found.models["probability"].to_numpy() == pytest.approx(best, abs=1e-8)
    assert found.predict(data)["mean"].to_numpy() == pytest.approx(fitted, abs=1e-7)
    assert f"all {len(flags):,} models" in str(found)
    assert set(map(bytes, found.parts.found.sampled)) <= set(map(bytes, flags))
    return found


@given(
    st.lists(st.sampled_from(PRODUCTS), min_size=1, max_size=10, unique=True),
    st.sampled_from(MODEL_PRIORS),
    st.sampled_from([0, 2, 16]),
)
def test_enumeration_of_any_terms_in_any_order(terms, model_prior, walked):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(enumeration, "_WALKED_TERMS", walked)
        check_enumeration(table(), terms, **model_prior)


@pytest.mark.parametrize("heredity", ["strong", "none"])
def test_enumeration_with_a_factor(heredity):
    terms = ["a", "b", "c", "g", "a:b", "b:c", "a:g", "b:g", "a:b:g"]
    check_enumeration(table(), terms, heredity=heredity)


def test_models_too_large_for_the_rows_are_counted_among_the_allowed():
    found = check_enumeration(table(n=10), PRODUCTS[:10])
    # Of the 113 graphs on subsets of four points, the full one and six with an edge fewer.
    assert "7 of the 113 models" in found.warnings[0]


def test_renaming_a_level_changes_nothing():
    first, second = (
        priorbench.select(INPUTS / name, formula="y ~ x*g")
        for name in ("interaction.csv", "interaction_renamed.csv")
    )
    assert first.inclusion.to_numpy() == pytest.approx(second.inclusion.to_numpy(), abs=1e-9)
    assert first.prior_inclusion.to_numpy() == pytest.approx([5 / 9, 5 / 9, 1 / 3])
    assert "strong heredity" in str(first) and first.to_dict()["heredity"] == "strong"


@pytest.mark.parametrize(("name", "chance"), [("interaction", 0.28), ("interaction_renamed", 1)])
def test_without_heredity_the_baseline_matters(name, chance):
    found = priorbench.select(INPUTS / f"{name}.csv", formula="y ~ x*g", heredity="none")
    assert found.inclusion["x"] == pytest.approx(chance, abs=0.005)
    assert "heredity" not in str(found)


@given(
    st.permutations("pqr"),
    st.floats(-50, 50),
    st.sampled_from(["y ~ a*b*g", "y ~ a*C(g, Sum) + b", "y ~ a + C(g) + a:g", "y ~ g/a"]),
    st.booleans(),
)
def test_baselines_and_origins_change_nothing(levels, shift, text, keeping):
    data, keep = table(), ["a:g"] if keeping and text == "y ~ a*b*g" else []
    moved = data.assign(g=data.g.map(dict(zip("pqr", levels, strict=True))), a=data.a + shift)
    first, second = (priorbench.select(d, formula=text, keep=keep) for d in (data, moved))
    assert first.inclusion.to_numpy() == pytest.approx(second.inclusion.to_numpy(), abs=1e-7)
    assert first.predict(data)["mean"].to_numpy() == pytest.approx(
        second.predict(moved)["mean"].to_numpy(), abs=1e-6
    )


def test_a_kept_interaction_keeps_its_lower_order_terms():
    found = priorbench.select(table(), formula="y ~ a*g + b", keep=["a:g"])
    assert list(found.inclusion.index) == ["b"]
    assert "In every model: Intercept + a + g + a:g" in str(found)
    with pytest.raises(priorbench.InputError, match=r"heredity keeps 'a'.*'g'"):
        priorbench.select(table(), formula="y ~ a*g", keep=["a:g"])


def test_a_kept_main_effect_satisfies_its_interactions():
    found = priorbench.select(table(), formula="y ~ a*g", keep=["a"])
    assert sorted(found.models["variables"]) == [[], ["g"], ["g", "a:g"]]


def test_bayes_factors_are_between_allowed_models():
    strong, free = (
        priorbench.select(table(), formula="y ~ a*g", heredity=name) for name in ("strong", "none")
    )
    models = ["a", "g", "a:g"], ["a"]
    assert strong.log_bayes_factor(*models) == free.log_bayes_factor(*models)
    with pytest.raises(priorbench.InputError, match=r"also needs \['g'\]"):
        strong.log_bayes_factor(["a", "a:g"])


def test_an_unknown_heredity_is_refused():
    with pytest.raises(priorbench.InputError, match="strong"):
        priorbench.select(table(), "y", heredity="weak")


@pytest.mark.parametrize("model_prior", MODEL_PRIORS)
@pytest.mark.slow
def test_the_search_agrees_with_enumeration(model_prior):
    exact, found = (
        priorbench.select(table(), formula="y ~ (a+b+c+g)**3", search=search, **model_prior)
        for search in ("exact", "mcmc")
    )
    assert found.converged
    assert (abs(found.inclusion - exact.inclusion) <= 4 * found.inclusion_mcse + 1e-4).all()
    assert not found.parts.heredity.missing(found.parts.found.sampled).any()


def test_the_search_crosses_to_an_interaction_with_no_main_effects():
    """Either factor alone, with its three idle columns, is far less likely than none or both."""
    rng = np.random.default_rng(0)
    g, h, noise = np.arange(8000) % 4, np.arange(8000) // 4 % 4, rng.standard_normal(8000)
    data = pd.DataFrame({"g": g, "h": h, "y": noise + 0.1 * (-1.0) ** (g + h)})
    exact, found = (
        priorbench.select(data, formula="y ~ C(g)*C(h)", search=search)
        for search in ("exact", "mcmc")
    )
    assert 0.1 < exact.inclusion.iloc[2] < 0.9 and exact.size[1:3].sum() < 1e-4
    assert found.converged
    assert (abs(found.inclusion - exact.inclusion) <= 4 * found.inclusion_mcse).all()


def test_a_search_too_large_for_exact_prior_probabilities():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.standard_normal((150, 25))).add_prefix("x")
    text = f"y ~ x0*({' + '.join(data.columns[1:])})"
    found = priorbench.select(data.assign(y=data.x0 * data.x1 + rng.normal(size=150)), formula=text)
    assert found.converged and found.median_model == ["x0", "x1", "x0:x1"]
    assert found.to_dict()["prior_inclusion"]["x0"] is None


@pytest.mark.parametrize("heredity", ["strong", "none"])
def test_a_saved_selection_keeps_its_heredity(heredity, tmp_path):
    found = priorbench.select(table(), formula="y ~ a*g", heredity=heredity)
    found.save(tmp_path / "chosen")
    assert str(priorbench.load(tmp_path / "chosen")) == str(found)


def test_a_selection_in_format_1_allowed_every_model():
    found = priorbench.load(ROOT / "tests" / "formats" / "1" / "selection_with_interaction")
    fresh = priorbench.select(INPUTS / "interaction.csv", formula="y ~ x*g", heredity="none")
    assert found.heredity == "none"
    # The last table's sds and intervals come from draws, which the saved one keeps.
    assert str(found).partition("Model-averaged")[0] == str(fresh).partition("Model-averaged")[0]
    # Another processor wrote the fixture, and rounds differently.
    assert dict(found.summary()["mean"]) == pytest.approx(dict(fresh.summary()["mean"]), rel=1e-12)
    assert found.log_bayes_factor(["x:g"]) == pytest.approx(fresh.log_bayes_factor(["x:g"]))

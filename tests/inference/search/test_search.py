"""Both searches against a fresh QR for each model."""

import numba
import numpy as np
import pytest
from helpers import reference_table, simulated
from hypothesis import given
from hypothesis import strategies as st

import priorbench
from priorbench.inference.search import enumeration, score_table
from priorbench.inference.search.g_priors import GPrior, integrate
from priorbench.inference.search.mcmc import sample_models
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.names import G_PRIORS
from priorbench.inference.search.plain import AllModels
from priorbench.inference.search.problem import SAMPLED_MODELS, make_problem

ROBUST, SCOTT_BERGER = GPrior("robust", {}), ModelPrior()


def singles(p):
    return [[j] for j in range(p)]


def check_against_plain(
    x, y, terms, kept=(), prior=ROBUST, model_prior=SCOTT_BERGER, tolerance=1e-9
):
    problem = make_problem(x, y, terms, kept, prior, model_prior)
    found, plain = enumeration.enumerate_models(problem, 1, 1, None), AllModels(x, y, terms, kept)
    weights = plain.probabilities(prior, model_prior)
    assert found.joint == pytest.approx(plain.models.T * weights @ plain.models, abs=tolerance)
    assert found.sizes == pytest.approx(
        np.bincount(plain.models.sum(axis=1), weights), abs=tolerance
    )
    best = np.sort(weights)[::-1][: len(found.best)]
    assert found.probabilities == pytest.approx(best, abs=tolerance)
    return problem, found


@given(
    st.lists(st.integers(1, 3), min_size=1, max_size=9),
    st.integers(6, 40),
    st.integers(0, 2),
    st.sampled_from(list(G_PRIORS)),
    st.sampled_from([SCOTT_BERGER, ModelPrior("uniform"), ModelPrior("bernoulli", 0.1)]),
)
def test_enumeration_on_any_layout(widths, n, fixed, prior, model_prior):
    starts = fixed + np.cumsum([0, *widths])
    terms = [
        list(range(start, start + width)) for start, width in zip(starts, widths, strict=False)
    ]
    x, y = simulated(n, np.arange(starts[-1]) % 3 == 0, seed=n)
    check_against_plain(x, y, terms, range(fixed), GPrior(prior, {}), model_prior)


def test_an_ill_conditioned_design():
    grid = np.linspace(1, 2, 60)
    x = grid[:, None] ** np.arange(1, 10)
    assert np.linalg.cond(x) > 1e9
    y = np.sin(5 * grid) + 0.01 * np.random.default_rng(0).standard_normal(60)
    check_against_plain(x, y, singles(9), tolerance=1e-6)


def test_a_near_perfect_fit():
    x, y = simulated(30, [1, 0, 2, 0, 0, 1, 0, 0, 3, 0], sigma=1e-9)
    check_against_plain(x, y, singles(10), tolerance=1e-6)


def test_pieces_merge_to_the_whole_and_cores_change_nothing(monkeypatch):
    data = reference_table("uscrime_log").to_numpy()
    problem, whole = check_against_plain(data[:, 1:12], data[:, 0], singles(11))
    monkeypatch.setattr(enumeration, "_WALKED_TERMS", 2)
    one, two = (enumeration.enumerate_models(problem, 1, cores, None) for cores in (1, 2))
    assert np.array_equal(one.joint, two.joint) and np.array_equal(one.sampled, two.sampled)
    assert one.joint == pytest.approx(whole.joint) and one.means == pytest.approx(whole.means)
    inclusion = np.diag(whole.joint)
    for found in (whole, one):
        errors = np.sqrt(inclusion * (1 - inclusion) / SAMPLED_MODELS)
        assert (abs(found.sampled.mean(axis=0) - inclusion) <= 4 * errors).all()


@pytest.mark.parametrize("search", ["exact", "mcmc"])
@pytest.mark.parametrize("columns", [(0, 1, 2), (6, 7, 8), (0, 5, 8)])
def test_rank_deficient_models_get_no_mass(search, columns):
    x, y = simulated(30, np.ones(9))
    x[:, columns[2]] = x[:, columns[0]] + x[:, columns[1]]
    found = priorbench.select(x, y, search=search)
    assert not found.parts.found.sampled[:, columns].all(axis=1).any()
    assert np.isfinite(found.summary()).all(axis=None)
    assert "rank-deficient" in found.warnings[0]


@pytest.mark.parametrize("terms", [singles(15), [[0, 1, 2], [3], [4, 5], *singles(15)[6:]]])
def test_mcmc_agrees_with_enumeration_within_its_stated_error(terms):
    data = reference_table("uscrime_log").to_numpy()
    problem = make_problem(data[:, 1:], data[:, 0], terms, [], ROBUST, SCOTT_BERGER)
    exact, found = (
        enumeration.enumerate_models(problem, 1, 1, None),
        sample_models(problem, 1, 1, None),
    )
    assert found.converged and found.errors.max() <= 0.003
    assert (abs(np.diag(found.joint - exact.joint)) <= 4 * found.errors).all()
    assert np.array_equal(found.best[0], exact.best[0])


@pytest.mark.slow
def test_mcmc_on_67_correlated_columns_repeats_within_its_error():
    x, y = simulated(88, [1, 0.7, 0.5, 0.4] + [0] * 63)
    x += 0.6 * x[:, ::-1] + 0.5 * x[:, :1]
    first, second = (priorbench.select(x, y, seed=seed) for seed in (1, 2))
    errors = np.hypot(first.inclusion_mcse, second.inclusion_mcse)
    assert (abs(first.inclusion - second.inclusion) <= 4.5 * errors + 1e-12).all()


def test_chains_in_different_modes_give_a_warning():
    """Two sets of four columns each explain y, but only whole, so no single move helps."""
    x, signal = simulated(200, np.zeros(12))
    for last in (3, 7):
        x[:, last - 3 : last] *= 100
        x[:, last] = signal - x[:, last - 3 : last].sum(axis=1) + 0.1 * x[:, last]
    with pytest.warns(priorbench.SamplingWarning, match="disagree"):
        priorbench.select(x, signal, search="mcmc", max_iterations=2000)


@numba.njit
def look_up(table, k, qs):
    return [score_table.score(table, k, q) for q in qs]


@pytest.mark.parametrize("prior", G_PRIORS)
@pytest.mark.parametrize(("n", "k"), [(6, 3), (50, 1), (400, 200), (100_000, 12)])
def test_the_table_keeps_its_error_bound(prior, n, k):
    x, y = simulated(n, np.zeros(k))
    problem = make_problem(x, y, singles(k), [], GPrior(prior, {}), SCOTT_BERGER)
    qs = 1 / (1 + np.exp(np.random.default_rng(0).uniform(-20, [5] * 150 + [60] * 50)))
    found = np.array(look_up(score_table.table_for(problem), k, qs)).T
    expected = np.array(integrate(problem.mixing(k), n, 1, k, np.log(qs)))
    assert found == pytest.approx(expected, abs=2 * score_table.TOLERANCE, rel=1e-13)

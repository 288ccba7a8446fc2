import numpy as np
import pytest
from helpers import simulated
from scipy import integrate, stats

from priorbench import log_bayes_factor
from priorbench.inference.search.g_priors import Fixed, GPrior
from priorbench.inference.search.marginals import log_marginal, log_prior_density
from priorbench.study.stages.criteria.compute import check_criteria


def test_the_matrix_is_what_theory_says():
    tables = check_criteria(replicates=30, seed=1)
    failures = tables["criteria"].query("not passed").groupby("prior")["number"].agg(set)
    assert failures.to_dict() == {
        "hyper_g": {2, 4},
        "g": {3},
        "vague": {1, 2, 3, 4},
        "identity": {5, 6},
        "unscaled": {6, 7},
    }
    assert tables["robust_properties"]["passed"].all()


def test_marginals_from_matrices_give_the_bayes_factor():
    x, y = simulated(12, [1, 0, 1])
    ones, mixing = np.ones((12, 1)), GPrior("robust", {}).mixing(12, 1, 3, 3)
    found = log_marginal(ones, x, y, mixing) - log_marginal(ones, x[:, :0], y, Fixed(1))
    q = np.linalg.lstsq(np.hstack([ones, x]), y)[1][0] / (12 * y.var())
    assert found == pytest.approx(log_bayes_factor(12, 1, 3, q), abs=1e-10)


def test_with_no_slopes_the_numerical_integral_over_sigma_is_the_closed_form():
    x, y = simulated(12, [])
    arguments = (np.ones((12, 1)), x, y, Fixed(1))
    assert log_marginal(*arguments, scaled_by_sigma=False) == pytest.approx(
        log_marginal(*arguments)
    )


def test_the_robust_prior_tends_to_its_intrinsic_prior():
    def mixed(t):
        return stats.norm.pdf(1, scale=t**0.5) * 0.5 * 2**-0.5 * t**-1.5

    mixing = GPrior("robust", {}).mixing(10**9, 1, 1, 1)
    found = np.exp(log_prior_density(mixing, 10**9, 1, np.ones(1)))[0]
    assert found == pytest.approx(integrate.quad(mixed, 0.5, np.inf)[0], rel=1e-6)

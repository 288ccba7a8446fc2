"""The aircraft-damage Poisson regression of Ntzoufras (2009), chapter 7."""

from collections.abc import Iterable
from itertools import combinations, compress

import numpy as np
import pandas as pd

from priorbench.assess.criteria import dic, residual_table
from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Sampling, pooled
from priorbench.core.seeds import named_rng, named_seed
from priorbench.families.parts.family import Family
from priorbench.inference.search.enumeration import enumerate_models
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.glm_problem import make_glm_problem
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.methods.method import Method
from priorbench.methods.registry import make_method
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.diagnostics import mean_error, rhat_and_ess
from priorbench.study.stages.aircraft.quadrature import exact_dic

PREDICTORS = ("type", "bombload", "airexp")
_POISSON = Family.named("poisson")
_PRIOR_VARIANCE = 1000.0
_TOP_COUNT = 6


def analyse(
    data: pd.DataFrame, textbook: pd.DataFrame, ess: int, seed: int
) -> dict[str, pd.DataFrame]:
    rows = []
    for size in range(len(PREDICTORS) + 1):
        for included in combinations(PREDICTORS, size):
            observed, posterior = _fit(data, included, ess, seed)
            fitted = FittedModel(_POISSON, posterior)
            model = {"model": _name(included), "converged": posterior.convergence.converged}
            model |= dic(fitted, observed)
            model["note"] = " ".join(message for _, message in posterior.convergence.cautions)
            draws = pooled(posterior.coefficients)
            design = np.column_stack([np.ones(len(data)), observed.x])
            rows.append(model | exact_dic(design, observed.y, _PRIOR_VARIANCE, draws))
    # The last model fitted is the full one.
    theirs = textbook.assign(source="textbook")
    theirs["ess"] = (theirs["sd"] / theirs["mcse"]) ** 2
    shape = (*posterior.intercept.shape, len(data))
    replicated = fitted.simulate(observed, posterior.size, named_rng(seed, "aircraft", "check"))
    replicated, means = replicated.reshape(shape), fitted.mean(observed).T.reshape(shape)
    return {
        "aircraft_posterior": pd.concat([_summarise(posterior.coefficients), theirs]),
        "aircraft_dic": pd.DataFrame(rows).merge(_probabilities(observed), on="model"),
        "aircraft_check": _check(observed.y, replicated, means),
        "aircraft_residuals": residual_table(fitted.at_centre(), observed),
        "aircraft_counts": _counts(observed.y, replicated),
    }


def _name(included: Iterable[str]) -> str:
    return " + ".join(included) or "none"


def _probabilities(observed: Observations) -> pd.DataFrame:
    """Of each model, under the robust prior. Nothing in them is simulated."""
    terms = [[j] for j in range(len(PREDICTORS))]
    problem = make_glm_problem(observed, _POISSON, terms, [], GPrior("robust", {}), ModelPrior())
    found = enumerate_models(problem, 0, 1, None)
    columns = {
        "model": [_name(compress(PREDICTORS, model)) for model in found.best],
        "probability": found.probabilities,
        "log_bf": [problem.log_bayes_factor(model) for model in found.best],
    }
    return pd.DataFrame(columns)


def _method(ess: int) -> Method:
    options = dict.fromkeys(("scale", "intercept_scale"), _PRIOR_VARIANCE**0.5)
    sampling = Sampling(ess=ess, cores=1)
    return make_method("normal", options, family=_POISSON, standardize=False, sampling=sampling)


def _fit(
    data: pd.DataFrame, included: tuple[str, ...], ess: int, seed: int
) -> tuple[Observations, Posterior]:
    observed = Observations.of(data[list(included)].to_numpy(float), data["damage"].to_numpy(float))
    posterior = _method(ess).fit(observed, named_seed(seed, "aircraft", included)).posterior
    assert posterior
    return observed, posterior


def _summarise(beta: Floats) -> pd.DataFrame:
    parts = []
    for scale, draws in (("beta", beta), ("exp_beta", np.exp(beta))):
        pooled = draws.reshape(len(draws), -1)
        lower, median, upper = np.quantile(pooled, [0.025, 0.5, 0.975], axis=1)
        rhat, ess = rhat_and_ess(draws)
        columns = {
            "source": "priorbench",
            "term": ["Intercept", *PREDICTORS],
            "scale": scale,
            "mean": pooled.mean(axis=1),
            "sd": pooled.std(axis=1, ddof=1),
            "mcse": mean_error(draws),
            "lower": lower,
            "median": median,
            "upper": upper,
            "geometric_mean": np.exp(beta.mean(axis=(1, 2))) if scale == "exp_beta" else np.nan,
            "ess": ess,
            "rhat": rhat,
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts)


def _check(y: Floats, replicated: Floats, mean: Floats) -> pd.DataFrame:
    """Posterior predictive mid-p values: counts tie often, and a tie counts half."""
    statistics = {
        "Pearson χ²": lambda counts: ((counts - mean) ** 2 / mean).sum(axis=-1),
        "Variance over mean": lambda counts: counts.var(axis=-1, ddof=1) / counts.mean(axis=-1),
        "Undamaged aircraft": lambda counts: (counts == 0).sum(axis=-1),
        "Largest count": lambda counts: counts.max(axis=-1),
    }
    rows = []
    for name, statistic in statistics.items():
        observed, simulated = statistic(y), statistic(replicated)
        exceeds = 0.5 + 0.5 * np.sign(simulated - observed)
        rows.append(
            (
                name,
                np.mean(observed),
                simulated.mean(),
                exceeds.mean(),
                mean_error(exceeds[None])[0],
            )
        )
    return pd.DataFrame(rows, columns=["statistic", "observed", "replicated", "p_value", "mcse"])


def _counts(y: Floats, replicated: Floats) -> pd.DataFrame:
    rows = []
    for count in range(_TOP_COUNT + 1):
        observed, simulated = (
            (np.minimum(v, _TOP_COUNT) == count).sum(axis=-1) for v in (y, replicated)
        )
        error = mean_error(simulated[None].astype(float))[0]
        rows.append(
            (count, observed, simulated.mean(), error, *np.quantile(simulated, [0.05, 0.95]))
        )
    return pd.DataFrame(rows, columns=["damage", "observed", "expected", "mcse", "lower", "upper"])

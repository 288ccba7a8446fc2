"""Consistency in a logistic and a Poisson regression, under the robust prior."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.core.seeds import named_rng
from priorbench.data.simulated.predictors import draw_predictors
from priorbench.families.binomial import Binomial
from priorbench.families.parts.family import Family
from priorbench.families.poisson import Poisson
from priorbench.inference.search.enumeration import enumerate_models
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.glm_problem import make_glm_problem
from priorbench.inference.search.model_priors import ModelPrior

_FAMILIES = (Binomial("binomial", "logit"), Poisson("poisson", "log"))


def glm_chances(section: Mapping[str, Any], seed: int) -> Iterator[dict[str, Any]]:
    """A row for each data set."""
    case = section["glm"]
    beta = np.array(case["beta"], float)
    for family in _FAMILIES:
        for truth, coefficients in (("sparse", beta), ("no_effect", 0 * beta)):
            for n in sorted(case["sample_sizes"]):
                for replicate in range(1, section["replicates"] + 1):
                    rng = named_rng(seed, "consistency", family.name, truth, n, replicate)
                    x = draw_predictors(rng, n, len(beta), case["predictors"])
                    y = family.simulate(rng, (x * coefficients).sum(axis=1), np.ones(n), None)
                    chance = _chance_of(coefficients, Observations.of(x, y), family)
                    yield {"truth": truth, "family": family.name, "n": n, "chance": chance}


def _chance_of(truth: Floats, observed: Observations, family: Family) -> float:
    terms = [[j] for j in range(len(truth))]
    problem = make_glm_problem(observed, family, terms, [], GPrior("robust", {}), ModelPrior())
    found = enumerate_models(problem, 0, 1, None)
    # The schema allows so few predictors that the list of the best models has them all.
    return float(found.probabilities[(found.best == (truth != 0)).all(axis=1)].sum())

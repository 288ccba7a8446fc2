"""The posterior probability of the true model as the sample grows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.seeds import named_rng
from priorbench.data.simulated.predictors import draw_predictors
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.names import G_PRIORS
from priorbench.inference.search.plain import AllModels
from priorbench.study.stages.consistency.glm import glm_chances

PRIORS = {name: GPrior(name, {}) for name in G_PRIORS} | {"fixed_g": GPrior("g", {"g": 100})}


def check_consistency(section: Mapping[str, Any], seed: int) -> dict[str, pd.DataFrame]:
    return {
        "consistency": _summarise(_linear_chances(section, seed), "prior"),
        "consistency_glm": _summarise(pd.DataFrame(glm_chances(section, seed)), "family"),
    }


def _linear_chances(section: Mapping[str, Any], seed: int) -> pd.DataFrame:
    beta = np.array(section["beta"], float)
    rows = []
    for truth, coefficients in (("sparse", beta), ("no_effect", 0 * beta)):
        for n in sorted(section["sample_sizes"]):
            for replicate in range(1, section["replicates"] + 1):
                rng = named_rng(seed, "consistency", truth, n, replicate)
                x = draw_predictors(rng, n, len(beta), section["predictors"])
                y = (x * coefficients).sum(axis=1) + section["sigma"] * rng.standard_normal(n)
                models = AllModels(x, y, [[j] for j in range(len(beta))])
                is_true = (models.models == (coefficients != 0)).all(axis=1)
                for name, prior in PRIORS.items():
                    chance = models.probabilities(prior, ModelPrior())[is_true].item()
                    rows.append((truth, name, n, chance))
    return pd.DataFrame(rows, columns=["truth", "prior", "n", "chance"])


def _summarise(chances: pd.DataFrame, rival: str) -> pd.DataFrame:
    summary = chances.groupby(["truth", rival, "n"], sort=False)["chance"].agg(
        mean="mean",
        se="sem",
        lower_quartile=lambda values: values.quantile(0.25),
        upper_quartile=lambda values: values.quantile(0.75),
        replicates="size",
    )
    return summary.reset_index()

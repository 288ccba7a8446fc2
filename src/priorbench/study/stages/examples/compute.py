"""Worked examples, made through the same functions that users call."""

import pandas as pd

from priorbench.api.fit import fit
from priorbench.api.select import select

_BEST_MODELS = 10


def work_examples(hald: pd.DataFrame, crime: pd.DataFrame, seed: int) -> dict[str, pd.DataFrame]:
    inclusion, models = [], []
    for example, data in {"Hald": hald, "US crime": crime}.items():
        found = select(data, "y", seed=seed, cores=1)
        uniform = select(data, "y", model_prior="uniform", cores=1)
        columns = {
            "example": example,
            "inclusion": found.inclusion,
            "inclusion_uniform": uniform.inclusion,
        }
        table = pd.DataFrame(columns).join(found.summary()["mean"])
        inclusion.append(table.reset_index(names="variable"))
        best = found.models.head(_BEST_MODELS)
        models.append(best.assign(example=example, variables=best["variables"].map(" + ".join)))
    return {
        "example_inclusion": pd.concat(inclusion),
        "example_models": pd.concat(models),
        **_linear(hald),
    }


def _linear(hald: pd.DataFrame) -> dict[str, pd.DataFrame]:
    data = hald.set_axis(hald.index + 1)
    fits = {prior: fit(data, formula="y ~ x1 + x2", prior=prior) for prior in ("flat", "g", "nig")}
    summaries = {prior: model.summary().iloc[:, :4] for prior, model in fits.items()}
    return {
        "linear_posterior": pd.concat(summaries, names=["prior", "parameter"]).reset_index(),
        "linear_cases": fits["flat"].cases(k=2).reset_index(names="case"),
    }

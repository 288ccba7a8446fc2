"""The priors cross-validated on real data, as `priorbench compare` does it."""

from collections.abc import Sequence

import pandas as pd
from sklearn.datasets import load_diabetes

from priorbench.api import compare
from priorbench.api.response import observations_of
from priorbench.api.results.comparison import describe_ranking
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.stages.parts.methods import Entry, method_of


def cross_validate(dataset: str, methods: Sequence[Entry], folds: int, seed: int) -> pd.DataFrame:
    if dataset == "diabetes":
        x, y = load_diabetes(return_X_y=True, scaled=False)
    else:
        table = pd.read_csv(STUDY_DATA / f"{dataset}.csv").to_numpy(float)
        x, y = table[:, 1:], table[:, 0]
    design = Design(make_dataset(x, y, Roles()))
    named = {entry["name"]: method_of(entry) for entry in methods}
    normal = Family.named("normal")
    rows = observations_of(design, normal)
    found = compare.cross_validate(named, design, normal, rows, folds, seed, "mse")
    ranking = found.table.drop(columns=found.table.filter(like="log_score").columns)
    labels = {entry["name"]: entry["label"] for entry in methods}
    facts = {"dataset": dataset, "n": len(y), "p": x.shape[1], "variance": y.var(ddof=1)}
    return ranking.reset_index().assign(**facts, label=lambda t: t["prior"].map(labels))


def collect(rankings: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(r.assign(verdict=describe_ranking(r.set_index("prior"))) for r in rankings)

"""The priors cross-validated on real data, by the function that users call."""

from collections.abc import Sequence

import pandas as pd
from sklearn.datasets import load_diabetes

from priorbench.api.compare import compare
from priorbench.api.results.comparison import describe_ranking
from priorbench.study.config.locations import STUDY_DATA


def cross_validate(dataset: str, priors: Sequence[str], folds: int, seed: int) -> pd.DataFrame:
    if dataset == "diabetes":
        x, y = load_diabetes(return_X_y=True, scaled=False)
    else:
        table = pd.read_csv(STUDY_DATA / f"{dataset}.csv").to_numpy(float)
        x, y = table[:, 1:], table[:, 0]
    found = compare(x, y, priors=priors, folds=folds, seed=seed, cores=1)
    facts = {"dataset": dataset, "n": len(y), "p": x.shape[1], "variance": y.var(ddof=1)}
    return found.table.reset_index().assign(**facts)


def collect(rankings: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(r.assign(verdict=describe_ranking(r.set_index("prior"))) for r in rankings)

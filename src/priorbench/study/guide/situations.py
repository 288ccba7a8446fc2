"""The studies' conditions, grouped as a user can place their own data, and the losses in each."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from priorbench.assess.pooled import excess_over_best
from priorbench.methods.registry import METHODS
from priorbench.study.results import StudyResults
from priorbench.study.simulation.summaries.losses import loss_of

SPARSE_SHARE = 0.1
NOISE_ENDS = (0.3, 1.5)  # of the signal-to-noise ratio
LEVELS = {
    "shape": ("n ≥ 2p", "p < n < 2p", "p ≥ n"),
    "sparsity": ("sparse", "dense", "real data"),
    "noise": ("high", "medium", "low"),
}
KEYS = list(LEVELS)
_KINDS = ("full", "penalised", "averaging")


def losses_by_situation(studies: Mapping[str, StudyResults]) -> pd.DataFrame:
    """One row for each situation and method, with the best method of a situation first."""
    fits = pd.concat([part for name, study in studies.items() for part in _fits(name, study)])
    parts = []
    for situation, own in fits.groupby(KEYS):
        cells = own.drop_duplicates(["condition", "method"]).set_index("method")
        found = excess_over_best(own, "loss").join(
            cells[["label", "is_prior"]].groupby("method").first(), on="method"
        )
        seconds = np.exp(np.log(cells["median_seconds"]).groupby("method").mean())
        places = own.drop_duplicates("condition")["study"].value_counts(sort=False)
        parts.append(
            found.assign(
                **dict(zip(KEYS, situation, strict=True)),
                seconds=found["method"].map(seconds),
                evidence=", ".join(f"{count} of {study}" for study, count in places.items()),
            )
        )
    table = pd.concat(parts, ignore_index=True)
    return table.assign(**{key: np.array(LEVELS[key])[table[key]] for key in KEYS})[
        [*KEYS, "method", "label", "is_prior", "conditions", "excess", "se", "seconds", "evidence"]
    ]


def _fits(name: str, study: StudyResults) -> Iterator[pd.DataFrame]:
    """Of the methods that anyone can run: those told the groups or the truth's size are not."""
    methods = study.methods[study.methods["method"].isin(METHODS)]
    rivals = methods["kind"].isin(_KINDS) & (methods["prior"] != "group_lasso")
    methods = methods[rivals].assign(is_prior=lambda table: table["kind"] == "full")
    timings = study.tables["timings"][["condition", "method", "median_seconds"]]
    fits = study.fits.merge(methods[["method", "label", "is_prior"]]).merge(timings)
    conditions = study.conditions.set_index("condition")
    for condition, own in fits.groupby("condition", sort=False):
        facts = conditions.loc[condition]
        own = own[(own["method"] != "regularized_horseshoe") | pd.isna(facts["p0"])]
        columns = ["method", "label", "is_prior", "replicate", "median_seconds"]
        yield own[columns].assign(
            study=name,
            condition=f"{name} {condition}",
            loss=own[loss_of(own)],
            **_place(facts, own),
        )


def _place(facts: pd.Series, fits: pd.DataFrame) -> dict[str, int]:
    """As positions in LEVELS. On real data, the best test R² stands in for the unknown truth."""
    n, p, ratio = facts[["n_train", "p", "signal_to_noise"]]
    sparsity = 0 if facts["signals"] <= SPARSE_SHARE * p else 1
    if pd.isna(ratio):
        explained = fits.groupby("method")["r2"].mean().max()
        sparsity, ratio = 2, explained / (1 - explained)
    shape = 0 if n >= 2 * p else 1 if n > p else 2
    return {"shape": shape, "sparsity": sparsity, "noise": int(np.searchsorted(NOISE_ENDS, ratio))}

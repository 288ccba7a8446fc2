"""`priorbench.load`, and the migration of earlier formats to today's."""

from typing import Any

import numpy as np

from priorbench.api.response import observations_of
from priorbench.api.results import storage
from priorbench.api.results.fit import Fit
from priorbench.api.results.fit_files import parts_of
from priorbench.api.results.selection import Selection
from priorbench.api.results.selection_parts import SelectionParts
from priorbench.api.selection_pooling import Averages
from priorbench.api.selection_problem import family_of, problem_of
from priorbench.core.errors import InputError
from priorbench.core.posterior import Posterior, pooled
from priorbench.families.parts.family import Family
from priorbench.inference.search.problem import Search


def load(folder: storage.Location) -> Fit | Selection:
    """Reopen a fit or a selection.

    Parameters
    ----------
    folder : str or path
        A folder that `save`, or `--out`, wrote.

    Returns
    -------
    Fit or Selection
        What was saved. It can predict. Residuals, LOO, refits and new Bayes factors need it to have
        been saved with `rows=True`.

    Examples
    --------
    >>> priorbench.fit(table, response="y").save("fitted")
    >>> priorbench.load("fitted").converged
    True
    """
    stored = storage.read(folder)
    if stored.kind not in ("fit", "selection"):
        raise InputError(f"{folder} holds a {stored.kind}, not a fit or a selection.")
    try:
        if stored.kind == "fit":
            return Fit(parts_of(stored if stored.is_current else _migrated_fit(stored)))
        return Selection(
            SelectionParts.from_stored(stored if stored.is_current else _migrated_selection(stored))
        )
    except (KeyError, TypeError) as error:
        raise InputError(f"The saved result in {folder} is damaged: {error}") from error


def _migrated_fit(stored: storage.Stored) -> storage.Stored:
    facts: dict[str, Any] = {"learnt": "", "predictability": {}} | stored.facts
    record, arrays = dict(facts.get("record", {})), stored.arrays
    facts |= {"pooling": record.pop("pooling", None) or {}, "record": record}
    if record.get("recipe"):
        record["recipe"] = record["recipe"] | {"guard": False}
    for name, values in stored.arrays.items():  # Format 3 has no random slopes.
        kind, _, term = name.partition("_")
        if kind == "sd":
            arrays = arrays | {f"root_{term}": values[None, None]}
        elif kind == "intercepts":
            arrays = arrays | {f"effects_{term}": values[None]}
    if "coefficients" not in arrays:  # Format 1 has only the draws.
        posterior = Posterior.from_stacked(
            arrays["draws"], Family.named(**facts["family"]).dispersion
        )
        arrays = arrays | {"coefficients": pooled(posterior.coefficients).mean(axis=1)}
    return stored._replace(facts=facts, arrays=arrays)


def _migrated_selection(stored: storage.Stored) -> storage.Stored:
    # Format 1 allowed every model, and had only the normal family.
    settings = {"heredity": "none", "family": "normal", "link": None, "event": None}
    settings |= stored.facts["settings"]
    # The evidence of an only table cancels, so it was not kept.
    arrays = {"log_evidences": np.zeros(1), "due_to_gaps": np.zeros(0)} | stored.arrays
    if "mean" not in arrays:  # Formats 1 and 2 hold the rows instead.
        design, saved = stored.design(), stored.arrays | stored.facts
        found = Search(**{key: saved[key] for key in Search._fields})
        problem = problem_of(design, settings, observations_of(design, family_of(settings)))
        arrays |= Averages.of(problem, found, arrays["draws"], len(design.x))._asdict()
    return stored._replace(facts=stored.facts | {"settings": settings}, arrays=arrays)

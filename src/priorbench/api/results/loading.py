"""`priorbench.load`."""

from priorbench.api.results import storage
from priorbench.api.results.fit import Fit
from priorbench.api.results.fit_files import parts_of
from priorbench.api.results.selection import Selection, restore_selection
from priorbench.core.errors import InputError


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
        return Fit(parts_of(stored)) if stored.kind == "fit" else restore_selection(stored)
    except (KeyError, TypeError) as error:
        raise InputError(f"The saved result in {folder} is damaged: {error}") from error

"""A fit as a folder, and back."""

from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from priorbench.api.results import storage, validation
from priorbench.api.results.record import Record
from priorbench.core.fitted import Fitted
from priorbench.core.posterior import Posterior
from priorbench.data.bare_design import BareDesign, strip
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.inference.conjugate.exact import ExactPosterior

_DIAGNOSTICS = ("converged", "worst_rhat", "least_ess", "iterations", "warnings", "divergences")
_QUICK_VALUES = 5_000_000  # rows times draws


def save_fit(
    fit: Any, folder: storage.Location, level: float, rows: bool, tables: Any = (), plots: Any = ()
) -> None:
    from priorbench.api.results.fit_page import page_of

    fitted, record, dataset = fit._fitted, fit._record, fit._design.dataset
    has_rows = fit._has_rows
    arrays = {"coefficients": fitted.coefficients}
    facts: dict[str, Any] = {"sampler": {}}
    tables, kinds = dict(tables), ["intervals"]
    if fitted.posterior:
        facts["sampler"] = {name: getattr(fitted.posterior, name) for name in _DIAGNOSTICS}
        arrays["draws"] = fitted.posterior.values
        kinds += ["traces", *["check"] * has_rows]
        quick = has_rows and record.rows * fitted.posterior.values[0].size < _QUICK_VALUES
        if quick and not record.performance:
            found, doubt = validation.without_refitting(fit._family, fit._data, fitted)
            record.performance = None if doubt else found
    if fitted.exact:
        arrays |= {f"exact_{key}": value for key, value in asdict(fitted.exact).items()}
    tables["summary"] = fit.summary(level).reset_index(names="parameter")
    if record.performance:
        tables["performance"] = fit.performance().reset_index(names="measure")
        kinds.append("calibration")
    if rows and has_rows:
        kinds.append("residuals")
        tables["residuals"] = _with_row_labels(fit.residuals(), dataset.row_word)
        if fitted.exact:
            tables["cases"] = _with_row_labels(fit.cases(level), dataset.row_word)
    else:
        dataset, facts["design"] = strip(fit._design)
    facts |= {"family": asdict(fit._family), "prior": fit.prior, "record": record.as_facts()}
    plots = {kind: partial(fit.plot, kind, level) for kind in kinds} | dict(plots)
    plots["intervals_in_units"] = partial(fit.plot, "intervals", level, "data")
    shown = [kind for kind in ("intervals", "check", "calibration", "projection") if kind in plots]

    def page(new: Any) -> str:
        return page_of(fit, level, {kind: new / f"{kind}.png" for kind in shown})

    storage.save(folder, storage.Stored("fit", facts, arrays, dataset), tables, plots, page)


def parts_of(stored: storage.Stored) -> tuple[Design, Family, Fitted, Record]:
    facts, arrays = stored.facts, stored.arrays
    family, posterior = Family.named(**facts["family"]), None
    if "draws" in arrays:
        posterior = Posterior(arrays["draws"], **facts["sampler"], dispersion=family.dispersion)
        # Format 1 has only the draws.
        arrays.setdefault("coefficients", posterior.pooled("coefficients").mean(axis=1))
    parts = {
        key.removeprefix("exact_"): value[()]
        for key, value in arrays.items()
        if key.startswith("exact_")
    }
    exact = ExactPosterior(**parts) if parts else None
    fitted = Fitted(arrays["coefficients"], facts["prior"], posterior, exact)
    bare = facts.get("design")
    design = BareDesign(stored.dataset, bare) if bare else Design(stored.dataset)
    return design, family, fitted, Record.from_facts(facts.get("record", {}))


def _with_row_labels(table: pd.DataFrame, word: str) -> pd.DataFrame:
    return table.set_axis(table.index.to_flat_index()).reset_index(names=word)

"""A fit as a folder, and back."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from priorbench.core.posterior import pooled
from priorbench.api.results import storage, validation
from priorbench.api.results.fit_parts import FitParts, Record
from priorbench.api.results.row_facts import RowFacts
from priorbench.core.clusters import Intercepts
from priorbench.core.fitted import Fitted, Predictability
from priorbench.core.posterior import Caution, Convergence, Posterior
from priorbench.families.parts.family import Family
from priorbench.imputation.imputer import Imputer
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.conjugate.exact import ExactPosterior

if TYPE_CHECKING:
    from priorbench.api.results.fit import Fit

_QUICK_VALUES = 5_000_000  # rows times draws


def save_fit(
    fit: "Fit",
    folder: storage.Location,
    level: float,
    rows: bool,
    intercepts: bool,
    more_tables: Mapping[str, pd.DataFrame] | None = None,
    more_plots: Mapping[str, Callable[[], Any]] | None = None,
    template: str = "fit.html",
    **more_values: Any,
) -> None:
    from priorbench.api.results.fit_page import page_of

    parts = fit.parts
    why_not = _measure_performance_if_quick(parts)
    if parts.design.has_rows:
        parts.record.row_facts = RowFacts.of(parts.design, parts.family, parts.observations)
    stored = _to_stored(parts, rows, intercepts or rows)
    tables = {**(more_tables or {}), **_tables(fit, level, rows)}
    plots = {**_plots(fit, level, rows), **(more_plots or {})}
    page = partial(page_of, fit, level, template, why_no_performance=why_not, **more_values)
    storage.save(folder, stored, tables, plots, page)


def _measure_performance_if_quick(parts: FitParts) -> str:
    """Gives the reason, if the fit is left without it."""
    posterior, record = parts.fitted.posterior, parts.record
    if record.performance:
        return ""
    if not parts.design.has_rows:
        return "it needs the rows, and this fit was reopened without them"
    if posterior and record.rows * posterior.size >= _QUICK_VALUES:
        return "it is slow for this fit"
    found, doubt = validation.without_refitting(
        parts.family, parts.observations, parts.fitted, is_imputed=bool(record.pooling)
    )
    if doubt:
        return f"{doubt}. So it needs refits"
    record.performance = found
    return ""


def _to_stored(parts: FitParts, rows: bool, intercepts: bool) -> storage.Stored:
    fitted = parts.fitted
    arrays = {"coefficients": fitted.coefficients}
    facts = {
        "family": asdict(parts.family),
        "prior": list(fitted.statement),
        "learnt": fitted.learnt,
        "predictability": dict(fitted.predictability),
        "record": parts.record.as_facts(),
        "sampler": {},
    }
    if fitted.posterior:
        checks = asdict(fitted.posterior.convergence)
        del checks["cautions"]
        facts["sampler"] = checks | {"warnings": fitted.warnings}
        arrays["draws"] = fitted.posterior.stacked
        for term, (_, sd, values) in enumerate(fitted.posterior.random_intercepts):
            arrays[f"sd_{term}"] = sd
            if intercepts:
                arrays[f"intercepts_{term}"] = values
    # With no more rows than coefficients, the closed form spans the rows, and so tells of any
    # person whether they were among them.
    if fitted.exact and (rows or parts.record.rows > len(fitted.coefficients)):
        arrays |= {f"exact_{key}": value for key, value in asdict(fitted.exact).items()}
    if imputer := parts.imputer:
        facts["imputer"], of_imputer = imputer.to_stored()
        arrays |= of_imputer
    if rows and parts.completed.fills:
        facts["filled"] = list(parts.completed.fills)
        arrays |= {f"fills_{j}": fills for j, fills in enumerate(parts.completed.fills.values())}
    return storage.Stored.of("fit", facts, arrays, parts.design, rows, intercepts)


def _tables(fit: "Fit", level: float, rows: bool) -> dict[str, pd.DataFrame]:
    tables = {"summary": fit.summary(level).reset_index(names="parameter")}
    if fit.parts.record.performance:
        tables["performance"] = fit.performance().reset_index(names="measure")
    # A group's label may name a person, so it is saved only with the rows.
    if rows and fit.parts.design.clusters:
        tables["random_intercepts"] = fit.random_intercepts(level).reset_index()
    if rows and not fit.parts.record.pooling:
        word = fit.parts.design.dataset.row_word
        tables["residuals"] = _with_row_labels(fit.residuals(), word)
        if fit.parts.fitted.exact:
            tables["cases"] = _with_row_labels(fit.cases(level), word)
    return tables


def _with_row_labels(table: pd.DataFrame, word: str) -> pd.DataFrame:
    return table.set_axis(table.index.to_flat_index()).reset_index(names=word)


def _plots(fit: "Fit", level: float, rows: bool) -> dict[str, Callable[[], Any]]:
    has_draws = fit.parts.fitted.posterior is not None
    possible = {
        "intervals": True,
        "traces": has_draws,
        "check": has_draws and fit.parts.design.has_rows,
        "calibration": bool(fit.parts.record.performance),
        "residuals": rows and not fit.parts.record.pooling,
    }
    plots: dict[str, Callable[[], Any]] = {
        kind: partial(fit.plot, kind, level) for kind, wanted in possible.items() if wanted
    }
    plots["intervals_in_units"] = partial(fit.plot, "intervals", level, "data")
    return plots


def parts_of(stored: storage.Stored) -> FitParts:
    facts, arrays = stored.facts, stored.arrays
    family, posterior, design = Family.named(**facts["family"]), None, stored.design()
    if "draws" in arrays:
        diagnostics = dict(facts["sampler"])
        cautions = [Caution("saved", message) for message in diagnostics.pop("warnings")]
        intercepts = []
        for term, levels in enumerate(design.clusters):
            sd = arrays[f"sd_{term}"]
            # Where they were withheld, no row is ever in a known group.
            values = np.zeros((1, *sd.shape)) if levels.withheld else arrays[f"intercepts_{term}"]
            intercepts.append(Intercepts(levels.name, sd, values))
        posterior = replace(
            Posterior.from_stacked(arrays["draws"], family.dispersion),
            random_intercepts=intercepts,
            convergence=Convergence(**diagnostics, cautions=cautions),
        )
        # Format 1 has only the draws.
        arrays.setdefault("coefficients", pooled(posterior.coefficients).mean(axis=1))
    closed_form = {
        key.removeprefix("exact_"): value[()]
        for key, value in arrays.items()
        if key.startswith("exact_")
    }
    exact = ExactPosterior(**closed_form) if closed_form else None
    fitted = Fitted(
        arrays["coefficients"], facts["prior"], posterior, exact, learnt=facts.get("learnt", ""),
        predictability={name: Predictability(*found) for name, found in facts.get("predictability", {}).items()},
    )
    record = Record.from_facts(facts.get("record", {}))
    fills = {name: arrays[f"fills_{j}"] for j, name in enumerate(facts.get("filled", []))}
    seed = record.recipe.seed if record.recipe else 0
    completed = CompletedTables(design, fills, seed, record.pooling.tables if record.pooling else 1)
    imputer = Imputer.from_stored(facts["imputer"], arrays) if "imputer" in facts else None
    return FitParts(design, family, fitted, record, completed, imputer)

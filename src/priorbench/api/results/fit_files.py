"""A fit as a folder, and back."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.results import storage, validation
from priorbench.api.results.curves import curves_that_matter
from priorbench.api.results.effect_words import kept_sentences
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.record import Record, RowFacts
from priorbench.core.baseline import Baseline
from priorbench.core.clusters import RandomEffects
from priorbench.core.fitted import Fitted, Pooling, Predictability
from priorbench.core.posterior import Caution, Convergence, Posterior
from priorbench.families.parts.family import Family
from priorbench.imputation.imputer import Imputer
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.conjugate.exact import ExactPosterior

_QUICK_VALUES = 5_000_000  # rows times draws
_QUICK_COLUMNS = 50


def save_fit(
    fit: FitParts,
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

    why_not = _measure_performance_if_quick(fit)
    if fit.design.has_rows:
        fit.record.row_facts = RowFacts.of(fit.design, fit.family, fit.observations)
    fit.record.kept_sentences = kept_sentences(fit, level)
    stored = _to_stored(fit, rows, intercepts or rows)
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
    found, doubt = validation.without_refitting(parts.family, parts.observations, parts.fitted)
    if not doubt:
        record.performance = found
    elif _is_worth_refitting(parts):
        parts.performance()
    else:
        return f"{doubt}. So it needs refits"
    return ""


def _is_worth_refitting(parts: FitParts) -> bool:
    """Only held-out rows show whether risks by a time are calibrated, and for a time to event one
    outlying row is often enough to spoil PSIS-LOO."""
    if not parts.family.kind.is_timed:
        return False
    is_small = len(parts.design.names) <= _QUICK_COLUMNS and not parts.is_imputed
    has_enough = (parts.record.events or 0) >= 2 * validation.FOLDS
    return is_small and has_enough and parts.record.recipe is not None


def _to_stored(parts: FitParts, rows: bool, intercepts: bool) -> storage.Stored:
    fitted = parts.fitted
    arrays = {"coefficients": fitted.coefficients}
    facts = {
        "family": asdict(parts.family),
        "prior": list(fitted.statement),
        "learnt": fitted.learnt,
        "predictability": dict(fitted.predictability),
        "pooling": asdict(fitted.pooling),
        "record": parts.record.as_facts(),
        "sampler": {},
    }
    if fitted.posterior:
        checks = asdict(fitted.posterior.convergence)
        del checks["cautions"]
        facts["sampler"] = checks | {"warnings": fitted.warnings}
        arrays["draws"] = fitted.posterior.stacked
        for term, effects in enumerate(fitted.posterior.random_effects):
            arrays[f"root_{term}"] = effects.root
            if intercepts:
                arrays[f"effects_{term}"] = effects.values
        if baseline := fitted.posterior.baseline:
            arrays |= {f"baseline_{key}": value for key, value in baseline._asdict().items()}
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


def _tables(fit: FitParts, level: float, rows: bool) -> dict[str, pd.DataFrame]:
    tables = {"summary": fit.summary(level).reset_index(names="parameter")}
    if fit.record.performance:
        tables["performance"] = validation.as_frame(fit.record.performance).reset_index(
            names="measure"
        )
    # A group's label may name a person, so it is saved only with the rows.
    if rows and fit.design.clusters:
        tables["random_intercepts"] = fit.random_intercepts(level).reset_index()
    if rows and not fit.is_imputed:
        word = fit.design.dataset.row_word
        tables["residuals"] = _with_row_labels(fit.residuals(), word)
        if fit.fitted.exact:
            tables["cases"] = _with_row_labels(fit.cases(level), word)
    return tables


def _with_row_labels(table: pd.DataFrame, word: str) -> pd.DataFrame:
    return table.set_axis(table.index.to_flat_index()).reset_index(names=word)


def _plots(fit: FitParts, level: float, rows: bool) -> dict[str, Callable[[], Any]]:
    from priorbench.api.results.fit_plots import plot_of

    has_draws = fit.fitted.posterior is not None
    possible = {
        "intervals": True,
        "traces": has_draws,
        "check": has_draws and fit.design.has_rows,
        "curves": fit.design.has_rows and bool(curves_that_matter(fit, level)),
        "survival": fit.family.kind.is_timed and fit.design.has_rows,
        "calibration": bool(fit.record.performance),
        "residuals": rows and not fit.is_imputed,
    }
    plots: dict[str, Callable[[], Any]] = {
        kind: partial(plot_of, fit, kind, level, "sd")
        for kind, wanted in possible.items()
        if wanted
    }
    plots["intervals_in_units"] = partial(plot_of, fit, "intervals", level, "data")
    return plots


def parts_of(stored: storage.Stored) -> FitParts:
    facts, arrays = stored.facts, stored.arrays
    family, posterior, design = Family.named(**facts["family"]), None, stored.design()
    if "draws" in arrays:
        diagnostics = dict(facts["sampler"])
        cautions = [Caution("saved", message) for message in diagnostics.pop("warnings")]
        effects = []
        for term, levels in enumerate(design.clusters):
            root = arrays[f"root_{term}"]
            # Where they were withheld, no row is ever in a known group.
            values = np.zeros_like(root[:, :1]) if levels.withheld else arrays[f"effects_{term}"]
            effects.append(RandomEffects(levels.name, root, values, design.varying_slopes[term]))
        posterior = replace(
            Posterior.from_stacked(arrays["draws"], family.dispersion),
            random_effects=effects,
            baseline=None
            if family.has_intercept
            else Baseline(*(arrays[f"baseline_{key}"] for key in Baseline._fields)),
            convergence=Convergence(**diagnostics, cautions=cautions),
        )
    closed_form = {
        key.removeprefix("exact_"): value[()]
        for key, value in arrays.items()
        if key.startswith("exact_")
    }
    exact = ExactPosterior(**closed_form) if closed_form else None
    fitted = Fitted(
        arrays["coefficients"],
        facts["prior"],
        posterior,
        exact,
        learnt=facts["learnt"],
        pooling=Pooling(**facts["pooling"]),
        predictability={
            name: Predictability(*found) for name, found in facts["predictability"].items()
        },
    )
    record = Record.from_facts(facts["record"])
    fills = {name: arrays[f"fills_{j}"] for j, name in enumerate(facts.get("filled", []))}
    seed = record.recipe.seed if record.recipe else 0
    completed = CompletedTables(design, fills, seed, fitted.pooling.tables)
    imputer = Imputer.from_stored(facts["imputer"], arrays) if "imputer" in facts else None
    return FitParts(design, family, fitted, record, completed, imputer)

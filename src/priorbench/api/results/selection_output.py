"""A selection as plain values, as text, and as a folder with a page."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from priorbench.api.response import observations_of
from priorbench.api.results import storage
from priorbench.api.results.fit_output import family_line, response_line
from priorbench.api.results.record import RowFacts
from priorbench.api.results.selection_parts import SelectionParts
from priorbench.data.design import INTERCEPT
from priorbench.report.text_table import json_ready, text_table

_MOST_JOINT_TERMS_IN_JSON = 100
_PRINTED_MODELS = 5
_VARIABLES_ON_PAGE, _MODELS_ON_PAGE = 40, 10


def selection_dict(selection: SelectionParts, level: float, exponentiate: bool) -> dict[str, Any]:
    small = len(selection.terms) <= _MOST_JOINT_TERMS_IN_JSON
    content = {
        "inclusion": selection.inclusion.to_dict(),
        "prior_inclusion": selection.prior_inclusion.to_dict(),
        "heredity": selection.settings["heredity"],
        "models": selection.models.to_dict("records"),
        "warnings": selection.warnings,
        "search": selection.settings["search"],
        "inclusion_mcse": selection.inclusion_mcse.to_dict() if selection.has_errors else None,
        "joint_inclusion": selection.joint_inclusion.to_dict() if small else None,
        "size": selection.size.tolist(),
        "best_model": selection.best_model,
        "median_model": selection.median_model,
        "coefficients": selection.summary(level).to_dict("index"),
        "prior": selection.averages.statement,
        "family": selection.family.name,
        "link": selection.family.link,
        "event": selection.settings["event"],
    }
    if selection.gaps.missingness:
        content["imputation"] = asdict(selection.gaps.missingness) | {"tables": selection.tables}
    if exponentiate:
        content["ratios"] = selection.summary(level, True).to_dict("index")
    return dict(json_ready(content))


def selection_text(selection: SelectionParts, level: float, exponentiate: bool) -> str:
    def joined(names: list[str]) -> str:
        return " + ".join(names) or "(none)"

    inclusion = selection.inclusion.to_frame()
    if selection.has_errors:
        inclusion["mcse"] = selection.inclusion_mcse
    if selection.heredity.interactions and selection.prior_inclusion.notna().all():
        inclusion["prior"] = selection.prior_inclusion
    inclusion = inclusion.sort_values("inclusion", ascending=False, kind="stable")
    likelier_than_not = [name for name in inclusion.index if name in selection.median_model]
    best = selection.models.head(_PRINTED_MODELS)
    best = best.set_index(best["variables"].map(joined)).drop(columns="variables")
    likely = selection.size[selection.size >= 0.01]
    summary = selection.summary(level, exponentiate)
    averaged = f"{selection.family.ratio_name}s" if exponentiate else "coefficients"
    sections = [
        f"{_heading(selection)}\n"
        f"In every model: {joined([INTERCEPT, *selection.settings['keep']])}\n"
        f"Median-probability model: {joined(likelier_than_not)}",
        text_table(inclusion, {"inclusion": ".4f", "mcse": ".4f", "prior": ".4f"}),
        text_table(best.rename_axis("Best models"), {"probability": ".3g", "log_bf": ".2f"}),
        f"Model size: {', '.join(f'{size} ({chance:.0%})' for size, chance in likely.items())}",
        f"Model-averaged {averaged}, with central {100 * level:g}% intervals\n"
        + text_table(summary),
        "\n".join([*selection.averages.statement, f"Search: {selection.found.description}"]),
    ]
    return "\n\n".join(sections)


def _heading(selection: SelectionParts) -> str:
    roles = selection.design.dataset.roles
    response = response_line(selection.design, selection.settings["event"])
    weighted = f", weighted by {roles.weights}" if roles.weights else ""
    heading = f"Response: {response} ({selection.averages.row_count} rows{weighted})"
    if missing := selection.gaps.missingness:
        heading += (
            f"\nMissing: {missing.sentence()} {selection.tables} completed tables were pooled."
        )
    if selection.family.is_linear:
        return heading
    return f"{heading}\nFamily: {family_line(selection.family, roles)}"


def save_selection(
    selection: SelectionParts, folder: storage.Location, rows: bool, command: str
) -> None:
    from priorbench.report.plots.selection import inclusion_figure, selection_figure

    inclusion, errors, models = selection.inclusion, selection.inclusion_mcse, selection.models
    tables = {
        "inclusion": pd.concat([inclusion, errors], axis=1).reset_index(names="variable"),
        "coefficients": selection.summary().reset_index(names="variable"),
        "models": models.assign(variables=models["variables"].map(" + ".join)),
    }
    plots = {
        "selection": partial(selection_figure, inclusion, errors, models),
        "inclusion": partial(inclusion_figure, inclusion, errors),
    }
    storage.save(
        folder, selection.to_stored(rows), tables, plots, partial(_page, selection, command)
    )


def _page(selection: SelectionParts, command: str, figures: Mapping[str, storage.Picture]) -> str:
    from priorbench.api.results.pages import ratios_in_steps, remarks_on_columns, render

    design, family, facts = selection.design, selection.family, RowFacts()
    if design.has_rows:
        facts = RowFacts.of(design, family, observations_of(design, family))
    ranked = selection.inclusion.sort_values(ascending=False, kind="stable")
    inclusion = ranked.head(max(_VARIABLES_ON_PAGE, len(selection.median_model)))
    summary, kept = selection.summary(), design.find_terms(selection.settings["keep"])
    columns = design.columns_of([*kept, *inclusion.index])
    return render(
        "selection.html",
        figures,
        found=selection,
        facts=facts,
        command=command,
        warnings=selection.warnings,
        converged=selection.found.converged,
        response=response_line(design, selection.settings["event"]),
        row_count=selection.averages.row_count,
        weights=design.dataset.roles.weights,
        family=family_line(family, design.dataset.roles),
        statement=selection.averages.statement,
        kept=kept,
        inclusion=inclusion.to_dict(),
        left_out=len(ranked) - len(inclusion),
        models=selection.models.head(_MODELS_ON_PAGE).to_dict("records"),
        scale=family.link_function.meaning,
        rows=summary.iloc[[0, *(j + 1 for j in columns)]].to_dict("index"),
        remarks=remarks_on_columns(design, facts, kept),
        has_shares="due_to_gaps" in summary,
        ratio=family.ratio_name,
        ratios=ratios_in_steps(family, selection.fitted, summary, facts),
        has_errors=selection.has_errors,
        missingness=selection.gaps.missingness,
        search=selection.found.description,
    )

"""A selection's page."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from priorbench.api.response import observations_of
from priorbench.api.results.fit_output import RATIOS, family_line, response_line
from priorbench.api.results.pages import SCALES, ratios_in_steps, remarks_on_columns, render
from priorbench.api.results.row_facts import RowFacts
from priorbench.api.results.selection_parts import Averages
from priorbench.api.results.storage import Picture
from priorbench.data.design import Design
from priorbench.families.parts.family import Family

if TYPE_CHECKING:
    from priorbench.api.results.selection import Selection

_VARIABLES, _MODELS = 40, 10


def page_of(
    found: "Selection",
    design: Design,
    family: Family,
    averages: Averages,
    figures: Mapping[str, Picture],
    kept: list[str],
    **more: Any,
) -> str:
    facts = RowFacts()
    if design.has_rows:
        facts = RowFacts.of(design, family, observations_of(design, family))
    ranked = found.inclusion.sort_values(ascending=False, kind="stable")
    inclusion = ranked.head(max(_VARIABLES, len(found.median_model)))
    summary, ratio, ratios = found.summary(), RATIOS.get(family.link), {}
    if ratio:
        medians = np.median(averages.draws[1 : len(summary)], axis=1)
        ratios = ratios_in_steps(summary.iloc[1:], medians, facts)
    columns = design.columns_of([*kept, *inclusion.index])
    return render(
        "selection.html",
        figures,
        found=found,
        facts=facts,
        command=found.command,
        warnings=found.warnings,
        response=response_line(design.response_name, found.event),
        row_count=averages.row_count,
        weights=design.dataset.roles.weights,
        family=family_line(family, design.dataset.roles),
        statement=averages.statement,
        kept=kept,
        inclusion=inclusion.to_dict(),
        left_out=len(ranked) - len(inclusion),
        models=found.models.head(_MODELS).to_dict("records"),
        scale=SCALES[family.link],
        rows=summary.iloc[[0, *(j + 1 for j in columns)]].to_dict("index"),
        remarks=remarks_on_columns(design, facts, kept),
        has_shares="due_to_gaps" in summary,
        ratio=ratio,
        ratios=ratios,
        **more,
    )

"""`--curves`: a data set's numeric columns as s(x)."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from priorbench.data.design import Design
from priorbench.numerics.curves import FEWEST_VALUES


def straight_columns(design: Design, terms: Collection[str]) -> dict[str, str]:
    """Of these terms, those that are a column which could bend and which no other term uses. Each
    comes with its column."""
    uses, frame, terms = design.uses(), design.dataset.frame, set(terms)
    counts = Counter(use.column for use in uses)
    return {
        use.term: use.column
        for use in uses
        if use.term in terms
        and counts[use.column] == 1
        and use.function == ""
        and not use.interacts
        and not isinstance(frame[use.column].dtype, pd.CategoricalDtype)
        and frame[use.column].nunique() >= FEWEST_VALUES
    }


def with_curves(design: Design, keep: Collection[str]) -> Design:
    """A kept column stays a line, whose slope is the effect that was asked for."""
    from priorbench.data.formula.syntax import spell_name

    kept = {name.casefold() for name in [*keep, *design.kept_terms([])]}
    shrunk = [term.name for term in design.terms if term.name.casefold() not in kept]
    curved = straight_columns(design, shrunk)
    if not curved:
        return design
    response, terms = design.spelt()
    right = (
        f"s({spell_name(curved[name])})" if name in curved else text for name, text in terms.items()
    )
    roles = replace(
        design.dataset.roles, response=None, formula=f"{response} ~ {' + '.join(right)}"
    )
    return Design(replace(design.dataset, roles=roles))

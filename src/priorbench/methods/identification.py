"""What the data alone cannot settle in a generalised linear model."""

import numpy as np

from priorbench.core.errors import InputError, listing
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution
from priorbench.families.parts.family import Family
from priorbench.families.parts.separation import separating_columns
from priorbench.numerics.rank import first_dependent_column, refuse_exact_fit
from priorbench.numerics.scaling import centre_and_spread

_MOST_NAMED = 40


def check_kept(data: Observations) -> None:
    """Under their flat prior in the normal family, kept columns must be independent."""
    if data.shrunk.all():
        return
    kept = data.with_columns(~data.shrunk & ~data.guards)
    design = np.column_stack([np.ones(len(kept.y)), centre_and_spread(kept.x)[0]])
    if (dependent := first_dependent_column(design)) is not None:
        raise InputError(
            f"The kept column {kept.names[dependent - 1]!r} is a combination of those before it. "
            "Keep fewer terms."
        )


def check_identified(
    data: Observations, family: Family, tails: str, follows_sigma: bool = True
) -> list[Caution]:
    """Refuse an improper posterior; return a warning where only the prior keeps it proper.

    The prior's `tails` are "flat", "heavy" or "light". Unless its scale follows σ, wide data leave
    the normal family's posterior improper.
    """
    family.check(data.response)
    data = data.without_guards()
    (n, p), signs = data.x.shape, family.kind.extremes(data.response)
    design = np.column_stack([np.ones(n), centre_and_spread(data.x)[0]])
    if family.variance_has_free_factor and (
        p < n - 1 or (family.is_gaussian and not follows_sigma)
    ):
        refuse_exact_fit(design, centre_and_spread(family.linear_predictor(data.y))[0])
    if tails == "flat" and (dependent := first_dependent_column(design)) is not None:
        raise InputError(
            f"Column {data.names[dependent - 1]!r} is a combination of those before it, so the "
            "flat prior has no proper posterior. Use the normal prior."
        )
    if p >= n and signs.any():
        cause = "Separation: with as many predictors as rows, outcomes can be predicted perfectly"
    elif columns := separating_columns(design, signs):
        names = listing((data.names[j - 1] for j in columns), _MOST_NAMED)
        cause = f"Separation: some outcomes are predicted perfectly by {names}"
    else:
        return []
    if tails == "flat":
        raise InputError(
            f"{cause}, so the flat prior has no proper posterior. Use the normal prior."
        )
    advice = "Drop a column that gives the outcome away, and merge rare levels."
    if tails == "heavy":
        advice += (
            " The posterior has this prior's heavy tails, and may have no mean: rely on the "
            "intervals, or use the default prior, adaptive."
        )
    message = f"{cause}. Only the prior limits how large these coefficients are. {advice}"
    return [Caution("separation", message)]


def check_clusters(data: Observations, family: Family) -> None:
    """Refuse random intercepts that cannot be told from the rows' own noise."""
    if family.link_function.needs_positive:
        raise InputError("A random intercept could make the inverse link's mean negative. Use log.")
    is_binary = family.kind.is_binary(data.response)
    for name, levels, known, _ in data.clusters:
        if (family.dispersion or is_binary) and known == data.count:
            raise InputError(
                f"Every row has its own {name}, so the groups' spread cannot be told from the "
                "noise. Leave that term out."
            )
        one_of_each = np.zeros(known)
        one_of_each[levels] = data.y
        if family.variance_has_free_factor and np.array_equal(one_of_each[levels], data.y):
            raise InputError(
                f"The response is constant within each {name}, so no noise is left. Give one row "
                "for each, and no random intercept."
            )

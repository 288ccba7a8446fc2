"""What the data alone cannot settle in a generalised linear model."""

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.clusters import Clustering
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
    n, p = data.x.shape
    design = np.column_stack([np.ones(n), centre_and_spread(data.x)[0]])
    design, signs = family.kind.comparisons(design, data.response)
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
        advice = "That is usual in such a table: judge the fit by its performance on new rows."
    elif columns := separating_columns(design, signs):
        names = listing((data.names[j - 1] for j in columns), _MOST_NAMED)
        cause = f"Separation: some outcomes are predicted perfectly by {names}"
        advice = "Drop a column that gives the outcome away, and merge rare levels."
    else:
        return []
    if tails == "flat":
        raise InputError(
            f"{cause}, so the flat prior has no proper posterior. Use the normal prior."
        )
    if tails == "heavy":
        advice += (
            " The posterior has this prior's heavy tails, and may have no mean: rely on the "
            "intervals, or use the default prior, adaptive."
        )
    message = f"{cause}. Only the prior limits how large these coefficients are. {advice}"
    return [Caution("separation", message)]


def check_clusters(data: Observations, family: Family) -> None:
    """Refuse random effects that cannot be told from the rows' own noise."""
    if family.link_function.needs_positive:
        raise InputError("A random intercept could make the inverse link's mean negative. Use log.")
    is_binary = family.kind.is_binary(data.response)
    for clustering in data.clusters:
        name, levels, known = clustering.name, clustering.levels, clustering.known
        if (family.dispersion or is_binary) and known == data.count:
            raise InputError(
                f"Every row has its own {name}, so the groups' spread cannot be told from the "
                "noise. Leave that term out."
            )
        if family.variance_has_free_factor and _is_constant_within(data.y, levels, known):
            raise InputError(
                f"The response is constant within each {name}, so no noise is left. Give one row "
                "for each, and no random intercept."
            )
        _check_slopes(clustering, data, family)


def _is_constant_within(values: Floats, levels: Integers, count: int) -> bool:
    one_of_each = np.zeros(count)
    one_of_each[levels] = values
    return np.array_equal(one_of_each[levels], values)


def _check_slopes(clustering: Clustering, data: Observations, family: Family) -> None:
    name, slopes = clustering.name, clustering.slopes
    for slope, values in zip(slopes.names, clustering.slope_columns.T, strict=True):
        # A fold may have one value of a column, which then has no slope at all.
        if np.ptp(values) and _is_constant_within(values, clustering.levels, clustering.known):
            raise InputError(
                f"{slope} is constant within each {name}, so no {name} has a slope of its own. "
                f"Take it out of the term with | {name}."
            )
    largest = np.bincount(clustering.levels, data.frequencies).max()
    if slopes.names and family.variance_has_free_factor and largest <= clustering.effects:
        raise InputError(
            f"No {name} has more than {clustering.effects} rows, so its own intercept and slopes "
            f"would fit them exactly, and cannot be told from noise. Use (1 | {name})."
        )

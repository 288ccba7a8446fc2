"""The order in which terms best recover a model's mean predictions."""

from collections.abc import Sequence

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family
from priorbench.inference.projection.draws import fit_rates
from priorbench.numerics.scaling import centre_and_spread

_REFITTED = 4  # of the candidates, by their score statistics


def search_forward(
    family: Family,
    data: Observations,
    rates: Floats,
    terms: Sequence[Sequence[int]],
    parents: Sequence[Sequence[int]],
    kept: Sequence[int],
    size: int,
) -> list[int]:
    """The kept terms and then the others, each of which may enter once its parents have."""
    x, order = centre_and_spread(data.x, data.weights)[0], list(kept)
    exposed, one = data.scale * data.frequencies, np.ones(1)

    def fit(chosen: list[int]) -> tuple[float, Floats, Floats]:
        design = np.column_stack([np.ones(len(x)), *(x[:, terms[t]] for t in chosen)])
        eta = design @ fit_rates(family, design, data, rates[None])[0]
        law = Family.named("poisson") if family.scale_role == "exposure" else family
        return float(exposed @ law.unit_deviance(rates, eta, one, 1.0)), design, eta

    _, design, eta = fit(order)
    while len(order) < size:
        roots = np.sqrt(exposed / np.maximum(family.variance(eta, one, np.inf), 1e-300))
        slopes, residuals = (roots * family.slope(eta))[:, None], roots * (rates - family.rate(eta))
        rest = x * slopes - design * slopes @ np.linalg.lstsq(design * slopes, x * slopes)[0]
        entered, least = set(order), 1e-16 * np.sum(slopes**2)
        free = [t for t in range(len(terms)) if t not in entered and entered.issuperset(parents[t])]
        alone = (residuals @ rest) ** 2 / np.maximum(np.sum(rest**2, axis=0), least)
        gains = [
            alone[terms[t][0]] if len(terms[t]) == 1 else _gain(rest[:, terms[t]], residuals, least)
            for t in free
        ]
        best = np.argsort(np.negative(gains), kind="stable")[: 1 if family.is_linear else _REFITTED]
        fits = {free[i]: fit([*order, free[i]]) for i in best}
        order.append(min(fits, key=lambda term: fits[term][0]))
        _, design, eta = fits[order[-1]]
    return order


def _gain(columns: Floats, residuals: Floats, least: float) -> float:
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return float(np.sum((residuals @ left[:, sizes**2 > least]) ** 2))

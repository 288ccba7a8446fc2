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
    """The kept terms and then the others, by their gain for each term added.

    An interaction brings its parents with it, as they may be worth nothing alone.
    """
    x, order = centre_and_spread(data.x, data.weights)[0], list(kept)
    exposed, one = data.response.denominator * data.frequencies, np.ones(1)

    def fit(chosen: list[int]) -> tuple[float, Floats, Floats]:
        design = np.column_stack([np.ones(len(x)), *(x[:, terms[t]] for t in chosen)])
        eta = design @ fit_rates(family, design, data, rates[None])[0]
        return float(exposed @ family.divergence(rates, eta)), design, eta

    deviance, design, eta = fit(order)
    while len(order) < size:
        roots = np.sqrt(exposed / np.maximum(family.variance(eta, one, np.inf), 1e-300))
        slopes, residuals = (roots * family.slope(eta))[:, None], roots * (rates - family.rate(eta))
        rest = x * slopes - design * slopes @ np.linalg.lstsq(design * slopes, x * slopes)[0]
        least = 1e-16 * np.sum(slopes**2)
        alone = (residuals @ rest) ** 2 / np.maximum(np.sum(rest**2, axis=0), least)
        steps, gains = _steps(parents, set(order), size - len(order)), []
        for step in steps:
            new = [j for term in step for j in terms[term]]
            gain = alone[new[0]] if len(new) == 1 else _gain(rest[:, new], residuals, least)
            gains.append(gain / len(step))
        best = np.argsort(np.negative(gains), kind="stable")[: 1 if family.is_linear else _REFITTED]
        fits = {i: fit([*order, *steps[i]]) for i in best}
        chosen = max(fits, key=lambda i: (deviance - fits[i][0]) / len(steps[i]))
        order += steps[chosen]
        deviance, design, eta = fits[chosen]
    return order


def _steps(parents: Sequence[Sequence[int]], entered: set[int], room: int) -> list[list[int]]:
    """Each term that may enter, after those of its parents that have not."""
    steps = (
        [*(parent for parent in own if parent not in entered), term]
        for term, own in enumerate(parents)
        if term not in entered
    )
    return [step for step in steps if len(step) <= room]


def _gain(columns: Floats, residuals: Floats, least: float) -> float:
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return float(np.sum((residuals @ left[:, sizes**2 > least]) ** 2))

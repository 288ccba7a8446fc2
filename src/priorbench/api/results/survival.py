"""A fit's survival curves. They are found at evenly spaced times, and so show no one's own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from priorbench.api.results.effect_words import shown
from priorbench.api.results.effects import Population
from priorbench.api.results.fit_parts import FitParts
from priorbench.assess.scores import weight_below
from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.errors import InputError
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.risk_sets import RiskSets
from priorbench.numerics.summary import tails

_TIMES, _DRAWS, _MOST_ROWS = 40, 400, 500
_MOST_CURVES, _FEWEST_IN_GROUP = 5, 15
_RISK_GROUPS = ("Lowest third of risk", "Middle third", "Highest third")


def _curve(model: FittedModel, eta: Floats, weights: Floats, level: float) -> pd.DataFrame:
    """The share of these rows without an event, by time: its `mean`, `lower` and `upper`."""
    baseline, relative = model.posterior.baseline, np.exp(np.minimum(eta, 600))
    assert baseline
    times = np.linspace(0, baseline.times[-1], _TIMES + 1)
    draws = np.array([weights @ np.exp(-own * relative) for own in baseline.at(times)])
    lower, upper = np.quantile(draws / weights.sum(), tails(level), axis=1)
    mean = draws.mean(axis=1) / weights.sum()
    return pd.DataFrame({"mean": mean, "lower": lower, "upper": upper}, times)


def _some_of(rows: Flags, order: Floats) -> Integers:
    """Evenly spaced in this order, if there are too many."""
    places = np.flatnonzero(rows)[np.argsort(order[rows])]
    return places[np.linspace(0, len(places) - 1, min(len(places), _MOST_ROWS)).round().astype(int)]


def _model_and_risks(fit: FitParts) -> tuple[FittedModel, Floats]:
    """Of the first completed table."""
    model = FittedModel.of(fit.family, fit.fitted.of_table(0))
    risks = model.at_centre().linear_predictor(fit.observations)[:, 0]
    return replace(model, posterior=model.posterior.thinned_to(_DRAWS)), risks


def adjusted_curves(fit: FitParts, level: float) -> dict[str, pd.DataFrame]:
    """Of all the rows, with the first kept column set to each of its usual values."""
    (model, risks), data, frame = _model_and_risks(fit), fit.observations, fit.completed.frame(0)
    some = _some_of(np.ones(len(risks), bool), risks)
    rows, frame = data.chosen(some), frame.iloc[some]
    settings, population = {"All the rows": rows}, Population.of_training(fit)
    for column in population.kept_columns()[:1]:
        # A value that the formula cannot take in every row must not cost the fit's page.
        with suppress(InputError):
            if len(values := population.shown_values(column)) <= _MOST_CURVES:
                settings = {
                    f"{column} = {shown(one)}": rows.with_x(population.encode(frame, column, one))
                    for one in values
                }
    return {
        name: _curve(model, model.linear_predictor(own), own.frequencies, level)
        for name, own in settings.items()
    }


def curves_by_risk(fit: FitParts, level: float) -> dict[str, pd.DataFrame]:
    """In thirds of the rows, with Kaplan and Meier's curve as `observed`."""
    (model, risks), data = _model_and_risks(fit), fit.observations
    below = weight_below(np.unique(risks, return_inverse=True)[1], data.frequencies)
    thirds = (3 * below / data.total_weight).astype(int)
    groups = {name: thirds == third for third, name in enumerate(_RISK_GROUPS) if third in thirds}
    if len(groups) < 2 or min(data.frequencies @ own for own in groups.values()) < _FEWEST_IN_GROUP:
        groups = {"All the rows": np.ones(len(risks), bool)}
    curves = {}
    for name, members in groups.items():
        rows, response = data.chosen(_some_of(members, risks)), data.response[members]
        curve = _curve(model, model.linear_predictor(rows), rows.frequencies, level)
        times = curve.index.to_numpy(float)
        observed = RiskSets(response, data.frequencies[members]).survival(times)
        is_followed = times <= response.denominator.max()
        curves[name] = curve.assign(observed=np.where(is_followed, observed, np.nan))
    return curves

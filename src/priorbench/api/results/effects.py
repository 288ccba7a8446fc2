"""A standardised effect: the mean outcome with one column set to a value in every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import denominator_of
from priorbench.api.results.fit_parts import FitParts
from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError, errors_at, listing, unknown
from priorbench.data.design import Design
from priorbench.data.numbers import label_of, loose_meaning
from priorbench.model.fitted_model import FittedModel
from priorbench.model.summary import summarise_pooled
from priorbench.numerics.scaling import multiple, round_step
from priorbench.numerics.summary import SUMMARY

MOST_VALUES = 50
_COMPLETIONS = 20  # of new rows that have missing values


def column_named(design: Design, name: str) -> str:
    """One of the model's predictors."""
    known = design.dataset.predictors
    alike = [name] if name in known else [n for n in known if n.casefold() == name.casefold()]
    if len(alike) != 1:
        raise unknown("predictor", name, known)
    return alike[0]


def is_factor(design: Design, column: str) -> bool:
    return isinstance(design.dataset.frame[column].dtype, pd.CategoricalDtype)


@dataclass(frozen=True)
class Population:
    """The rows that an effect is averaged over. With missing values there are several tables of
    them, and each takes an equal run of the draws."""

    fit: FitParts
    observed: pd.DataFrame
    tables: Sequence[pd.DataFrame]

    @classmethod
    def of_training(cls, fit: FitParts) -> "Population":
        tables = [fit.completed.frame(table) for table in range(fit.completed.count)]
        return cls(fit, fit.design.dataset.frame, tables)

    @classmethod
    def of_new(cls, fit: FitParts, frame: pd.DataFrame) -> "Population":
        imputer = fit.imputer
        if imputer is None or frame[fit.design.dataset.imputed_columns].notna().all(axis=None):
            return cls(fit, frame, [frame])
        copies = imputer.complete(frame, _COMPLETIONS)
        places = np.split(np.arange(len(copies)), _COMPLETIONS)
        return cls(fit, frame, [copies.iloc[rows] for rows in places])

    @property
    def weights(self) -> Floats:
        name = self.fit.design.dataset.roles.weights
        given = name in self.observed
        return self.observed[name].to_numpy(float) if given else np.ones(len(self.observed))

    def usual_values(self, column: str) -> list[Any]:
        """A factor's levels, a column's only two values, or its quartiles."""
        given = self.observed[column]
        if is_factor(self.fit.design, column):
            return list(given.cat.categories)
        seen = given.notna().to_numpy()
        values, counts = given.to_numpy(float)[seen], self.weights[seen]
        if len(distinct := np.unique(values)) < 2:
            raise InputError(f"{column} has one value in these rows. Give two, with --values.")
        quartiles = _quartiles(values, counts)
        if len(distinct) > 2 and quartiles[0] == quartiles[1]:
            # Most rows share one value, so it is set against the median of the rest.
            rest = values != quartiles[0]
            other = np.quantile(values[rest], 0.5, weights=counts[rest], method="inverted_cdf")
            quartiles = np.sort([quartiles[0], other])
        return list((distinct if len(distinct) == 2 else quartiles).tolist())

    def kept_columns(self) -> list[str]:
        """Those with a kept term of their own, in the order in which they were kept."""
        kept = self.fit.record.kept
        uses = [use for use in self.fit.design.uses() if use.term in kept and not use.interacts]
        by_order = sorted(uses, key=lambda use: kept.index(use.term))
        return list(dict.fromkeys(use.column for use in by_order))

    def shown_values(self, column: str) -> list[Any]:
        """The usual ones, rounded for a page, since a quartile is one person's value."""
        values = self.usual_values(column)
        if is_factor(self.fit.design, column) or self.observed[column].nunique() <= 2:
            return values
        step = round_step((values[1] - values[0]) / 5)
        return [multiple(value, step) for value in values]

    def encode(self, table: pd.DataFrame, column: str, value: Any) -> Floats:
        """With the column set to this value in every row."""
        everywhere = pd.Series(value, table.index, table[column].dtype).array
        return self.fit.design.encode(table.assign(**{column: everywhere}))

    def means(self, column: str, values: Sequence[Any], groups: Sequence[Flags]) -> Floats:
        """Group x value x pooled draw. For events out of trials it is the chance, for a count the
        mean at each row's own exposure, and for a time to event the risk by the horizon."""
        design, whole = (
            self.fit.design,
            FittedModel.of(self.fit.family, self.fit.fitted).of_predictions,
        )
        denominator = denominator_of(design, self.observed)
        weights, size = self.weights * denominator, whole.posterior.size
        shares = np.array_split(np.arange(size), len(self.tables))
        if size == 1:
            shares = [np.zeros(1, int)] * len(self.tables)
        found = np.zeros((len(groups), len(values), size))
        for table, draws in zip(self.tables, shares, strict=True):
            model = FittedModel(whole.family, whole.posterior.chosen(draws))
            for place, value in enumerate(values):
                with errors_at(f"With {column} = {label_of(value)}"):
                    x = self.encode(table, column, value)
                    for number, rows in enumerate(groups):
                        found[number, place, draws] += model.average_rate(x[rows], weights[rows])
        if design.dataset.roles.exposure:
            exposures = [np.average(denominator[g], weights=self.weights[g]) for g in groups]
            found *= np.array(exposures)[:, None, None]
        return found / (len(self.tables) if size == 1 else 1)


def _quartiles(values: Floats, counts: Floats) -> Floats:
    """Those that NumPy would give if each row were written out so many times."""
    order = np.argsort(values)
    ends, places = np.cumsum(counts[order]), (counts.sum() - 1) * np.array([0.25, 0.75])
    below, above = (
        values[order][np.searchsorted(ends, f(places), "right")] for f in (np.floor, np.ceil)
    )
    return np.asarray(below + (above - below) * (places % 1))


def typed_values(design: Design, column: str, given: Sequence[Any]) -> list[Any]:
    """As the column holds them. A labelled column takes its codes and its labels alike."""
    book, found = design.dataset.codebooks.get(column), list[Any]()
    for value in given:
        code = book.find(label_of(value)) if book else None
        if is_factor(design, column):
            label = book.names.get(code, code) if book and code is not None else label_of(value)
            found.append(_level(column, label, list(design.dataset.frame[column].cat.categories)))
        else:
            number = loose_meaning(label_of(value if code is None else code))
            if isinstance(number, str) or not np.isfinite(number):
                raise InputError(f"{column} holds numbers, and {value!r} is none.")
            found.append(float(number))
    if not 2 <= len(set(found)) == len(found) <= MOST_VALUES:
        raise InputError(f"Give from 2 to {MOST_VALUES} different values, not {listing(given, 6)}.")
    return found


def _level(column: str, label: str, levels: list[str]) -> str:
    alike = [level for level in levels if loose_meaning(level) == loose_meaning(label)]
    if label not in levels and len(alike) != 1:
        raise unknown(f"level of {column}", label, levels)
    return label if label in levels else alike[0]


def summarise_effect(
    fit: FitParts, values: Sequence[Any], means: Floats, level: float
) -> pd.DataFrame:
    """From value x pooled draw. Each later value is set against the first."""
    with np.errstate(all="ignore"):
        differences, ratios = means[1:] - means[0], means[1:] / means[0]
    # A ratio of means that may be 0 or below says nothing.
    has_ratio = (means[1:] > 0).all(axis=1) & (means[0] > 0).all()
    draws = np.vstack([means, differences, np.where(has_ratio[:, None], ratios, 0.0)])
    if not np.isfinite(draws).all():
        raise InputError("Those values are too far from the data for a finite mean.")
    if posterior := fit.fitted.posterior:
        by_chain = draws.reshape(len(draws), *posterior.intercept.shape)
        with np.errstate(all="ignore"):
            table = summarise_pooled(by_chain, fit.fitted.pooling, level)
    else:
        table = pd.DataFrame({"mean": draws[:, 0]}).reindex(columns=SUMMARY)
    table.iloc[len(draws) - len(ratios) + np.flatnonzero(~has_ratio)] = np.nan
    tags = [""] if len(values) == 2 else [f" at {label_of(value)}" for value in values[1:]]
    names = [*values, *(f"{kind}{tag}" for kind in ("difference", "ratio") for tag in tags)]
    return table.set_axis(pd.Index(names, dtype=object))

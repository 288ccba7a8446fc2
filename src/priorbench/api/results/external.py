"""A result scored on a new table with outcomes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types, name_of
from priorbench.api.response import response_of
from priorbench.api.results import storage, validation
from priorbench.api.results.effect_request import weights_in
from priorbench.api.results.fit_output import response_line
from priorbench.api.results.pages import MEASURES, render, with_intervals
from priorbench.api.results.prediction import rows_of, warn_unless_converged
from priorbench.assess.held_out import HeldOut, scores_and_rates
from priorbench.assess.performance import net_benefit
from priorbench.core.arrays import Flags, Floats
from priorbench.core.clusters import fold_units
from priorbench.core.errors import DataWarning, InputError, listing
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Rows
from priorbench.data.dataset import as_table
from priorbench.data.design import Design
from priorbench.data.new_rows import SUBGROUP
from priorbench.data.numbers import label_of, loose_meaning
from priorbench.families.parts.family import Family
from priorbench.imputation.imputer import Imputer
from priorbench.model.baselines import with_horizon
from priorbench.model.fitted_model import COMPLETIONS, FittedModel
from priorbench.numerics.risk_sets import outcomes_by
from priorbench.numerics.threads import workers
from priorbench.report.text_table import json_ready, text_table

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
OVERALL, _SMALL, _UNLABELLED = "(all)", "(the smaller ones)", "(missing)"
_FINE_THRESHOLDS = np.arange(1, 96) / 100
_METHOD = "external validation"


@dataclass
class Validation:
    """The first five are a fit's or a selection's."""

    design: Design
    family: Family
    fitted: Fitted
    imputer: Imputer | None
    event: str | None
    data: Any
    by: str | None = None
    drop_missing: bool = False
    thresholds: Sequence[float] = THRESHOLDS
    at: float | None = None

    def __post_init__(self) -> None:
        check_types({"drop_missing": self.drop_missing, "thresholds": self.thresholds})
        check_types({"at": self.at})
        self.family = with_horizon(self.family, self.at, self.fitted.posterior)
        self.by = name_of(self.by)
        roles = self.design.dataset.roles
        extras = [*self.design.response_columns, *roles.denominator_columns]
        weights = weights_in(self.design, self.data)
        frame = self.design.new_rows(self.data, [*extras, *weights], self.drop_missing, self.by)
        counts = frame[weights[0]].to_numpy(float) if weights else np.ones(len(frame))
        if (counts < 0).any() or (counts % 1).any():
            raise InputError(f"Column {weights[0]!r}: a weight is a whole number, 0 or more.")
        self.frame = frame[counts > 0]
        if counts.sum() < 2:
            raise InputError("A validation needs at least 2 rows.")
        with workers(1):
            self.held = self._scored(counts[counts > 0])

    def _outcomes(self) -> Floats:
        """A class must mean what it did in the fit, however few of them these rows have."""
        design, frame = self.design, self.frame
        if self.event is None:
            return design.response(frame)
        labels = np.array(
            [loose_meaning(label_of(v)) for v in design.response_as_given(frame)], object
        )
        event = loose_meaning(self.event)
        # A fit of format 3 has only its event, and 1 goes with 0.
        known = [label_of(value) for value in design.classes] or (["0", "1"] if event == 1 else [])
        others = set(labels) - {event}
        if len(others) > 1 or (known and others - set(map(loose_meaning, known))):
            given = listing(sorted(set(map(label_of, labels))), 5)
            raise InputError(
                f"Column {design.response_name!r} holds {given}, and the fit's has "
                f"{listing(known) or 'two values'}, with {self.event!r} as the event."
            )
        return np.asarray(labels == event, float)

    def _scored(self, weights: Floats) -> HeldOut:
        rows = rows_of(self.design, self.imputer, self.frame)
        rows = replace(rows, response=response_of(self.design, self.frame, self._outcomes()))
        possible, wanted = self.family.kind.possible(rows.response)
        if not possible.all():
            row = int(possible.argmin())
            raise InputError(
                f"Column {self.design.response_name!r}, {self.design.place(self.frame, row)}: "
                f"a {self.family.name} response must be {wanted}, not {rows.y[row]:.10g}."
            )
        horizon = self.family.horizon
        if horizon and np.isnan(outcomes_by(horizon, rows.response, weights)[1]).any():
            raise InputError(
                f"No new row was followed until time {horizon:.10g}, so the risks by then cannot "
                "be checked. Give an earlier time with --at."
            )
        scores, rates, eta = self._predicted(rows)
        if not np.isfinite(rates).all():
            place = self.design.place(self.frame, int(np.isfinite(rates).argmin()))
            raise InputError(f"New {place} is too far from the data for a finite prediction.")
        clusters = np.full(len(rates), -1)
        if rows.clusters:
            units, of_rows = np.unique(fold_units(rows.clusters).levels, return_inverse=True)
            if len(units) < len(rates):
                clusters = of_rows
        observed = np.full(len(rates), rows.response.mean_rate(weights))
        unused = np.full(len(rates), np.nan)
        patterns = np.unique(rates, return_inverse=True)[1]
        return HeldOut(
            rows.response, weights, scores, rates, observed, patterns, unused, clusters, eta
        )

    def _predicted(self, rows: Rows) -> tuple[Floats, Floats, Floats]:
        model = FittedModel.of(self.family, self.fitted)
        if self.fitted.posterior is None and rows.completions:
            model = FittedModel(self.family, model.posterior.chosen(np.zeros(COMPLETIONS, int)))
        if self.fitted.posterior is None and self.family.dispersion:
            # An estimate has no σ, and so no density.
            rates = model.expected_rate(rows)
            return np.full(len(rates), np.nan), rates, self.family.linear_predictor(rates)
        scores, rates, eta = scores_and_rates(model, rows)
        if not self.family.is_linear:
            return scores, rates, eta
        # A linear mean needs no draws, except in a row with missing values.
        estimate = FittedModel.at_estimate(self.family, self.fitted)
        exact = estimate.expected_rate(replace(rows, completions=None))
        return scores, np.where(np.isnan(exact), rates, exact), eta

    @cached_property
    def groups(self) -> dict[str, Any]:
        """All the rows come first. Small groups count as one."""
        members: dict[str, Flags] = {}
        if self.by is not None:
            labels = pd.Categorical(self.frame[SUBGROUP])
            names = [*map(label_of, labels.categories), _UNLABELLED]
            codes = np.where(labels.codes < 0, len(names) - 1, labels.codes)
            is_large = (
                np.bincount(codes, self.held.weights, len(names)) >= validation.FEWEST_IN_GROUP
            )
            if not 0 < is_large.sum() <= validation.MOST_GROUPS:
                raise InputError(
                    f"{self.by} has {is_large.sum():,} groups of {validation.FEWEST_IN_GROUP} rows "
                    f"or more, and there may be 1 to {validation.MOST_GROUPS}."
                )
            members = {names[code]: codes == code for code in np.flatnonzero(is_large)}
            if self.held.weights[~is_large[codes]].sum() >= validation.FEWEST_IN_GROUP:
                members[_SMALL] = ~is_large[codes]
        members = {OVERALL: np.ones(len(self.frame), bool)} | members
        return validation.of_groups(self.family, self.held, members)

    @cached_property
    def benefit(self) -> pd.DataFrame | None:
        is_of_chances = self.family.of_predictions.kind.has_classes
        return net_benefit(self.family, self.held, self.thresholds) if is_of_chances else None

    @property
    def _how(self) -> dict[str, Any]:
        horizon = self.family.horizon
        return {"method": _METHOD} | ({"horizon": horizon} if horizon else {})

    def as_frame(self) -> pd.DataFrame:
        tables = {
            name: validation.as_frame(group | {"method": _METHOD})
            for name, group in self.groups.items()
        }
        table = tables[OVERALL] if self.by is None else pd.concat(tables, names=[self.by, None])
        table.attrs = self._how
        if self.benefit is not None:
            table.attrs["net_benefit"] = self.benefit.to_dict("index")
        return table

    def to_dict(self) -> dict[str, Any]:
        benefit = None if self.benefit is None else self.benefit.reset_index().to_dict("records")
        groups = {name: group for name, group in self.groups.items() if name != OVERALL}
        content = self.groups[OVERALL] | {"by": self.by, "groups": groups, "net_benefit": benefit}
        return dict(
            json_ready(content | ({"horizon": self.family.horizon} if self.family.horizon else {}))
        )

    def to_text(self) -> str:
        overall = self.groups[OVERALL]
        events = "" if overall["events"] is None else f", with {overall['events']:,} events"
        table = validation.as_frame(overall | {"method": _METHOD})
        sections = [f"Performance on {overall['rows']:,} new rows{events}\n{text_table(table)}"]
        sections += filter(None, [validation.on_horizon(self._how)])
        if self.by is not None:
            each = validation.side_by_side(self.groups).rename_axis(self.by)
            sections.append(f"By {self.by}, with standard errors\n{text_table(each)}")
        if self.benefit is not None:
            sections.append(
                "Net benefit of treating those whose chance is at least the threshold. The gain is "
                "over the better of treating all and none.\n"
                + text_table(self.benefit, dict.fromkeys(map(str, self.benefit), "z.4f"))
            )
        return "\n\n".join(sections)

    def save(self, folder: storage.Location, notes: Sequence[str] = (), command: str = "") -> None:
        from priorbench.report.plots import checks

        what = validation.predicted_quantity(self.family, self.design.response_name)
        bins = validation.calibration(self.family, self.held)
        plots = {"calibration": lambda: checks.calibration_figure(bins, what)}
        tables = {
            "performance": self.as_frame()
            .rename_axis([*filter(None, [self.by]), "measure"])
            .reset_index()
        }
        if self.benefit is not None:
            curve = net_benefit(self.family, self.held, _FINE_THRESHOLDS.tolist())
            tables["net_benefit"] = curve.reset_index()
            plots["net_benefit"] = lambda: checks.benefit_figure(curve)

        def page(figures: Mapping[str, storage.Picture]) -> str:
            return render(
                "validation.html",
                figures,
                response=response_line(self.design, self.event),
                on_horizon=validation.on_horizon(self._how),
                overall=self.groups[OVERALL],
                rows=with_intervals(self.groups[OVERALL]["measures"]),
                by=self.by,
                groups=validation.side_by_side(self.groups),
                benefit=self.benefit,
                measures=MEASURES,
                warnings=notes,
                command=command,
            )

        stored = storage.Stored.of("validation", self.to_dict(), {}, self.design, rows=False)
        source = getattr(self.data, "source", None)
        storage.save(
            folder,
            stored._replace(dataset=replace(stored.dataset, source=source)),
            tables,
            plots,
            page,
        )


def validation_of(result: Any, data: Any, **settings: Any) -> Validation:
    """Of a fit or a selection."""
    warn_unless_converged(result.converged)
    parts = result.parts
    table = data if isinstance(data, np.ndarray | list) else as_table(data)
    return Validation(
        parts.design, parts.family, parts.fitted, parts.imputer, result.event, table, **settings
    )


def validate(result: Any, data: Any, out: storage.Location | None, **settings: Any) -> pd.DataFrame:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = validation_of(result, data, **settings)
    for warning in caught:
        warnings.warn(warning.message, stacklevel=3)
    if out is not None:
        found.save(out, notes_on(result, caught))
    return found.as_frame()


def notes_on(result: Any, caught: Sequence[warnings.WarningMessage]) -> list[str]:
    """On the new data, and then on the result."""
    notes = [str(warning.message) for warning in caught if warning.category is DataWarning]
    return [*dict.fromkeys(notes), *(f"In the fit: {message}" for message in result.warnings)]

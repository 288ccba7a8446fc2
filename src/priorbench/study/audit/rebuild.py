"""Make again each table that follows from another, and compare. None of the study's code runs."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.summaries import CELL, with_replicates_needed
from priorbench.study.audit.checks import Finding, Opened, is_by_todays_code
from priorbench.study.audit.table_match import Match, as_stored, match
from priorbench.study.run.code import PRIORS, modules_of
from priorbench.study.simulation.design.as_tables import with_levels
from priorbench.study.simulation.design.choices import (
    estimands_by_cell,
    main_estimands,
    precision_of,
)
from priorbench.study.simulation.summaries.derived import DerivedTables
from priorbench.study.simulation.summaries.details import (
    DETAILS,
    ESTIMATES,
    KEYS,
    details_from_estimates,
    read_details,
    tables_of_details,
)
from priorbench.study.simulation.summaries.estimands import estimands
from priorbench.study.simulation.summaries.summarise import columns_of_fits
from priorbench.study.stage import stages_of
from priorbench.study.stages.calibration.compute import uniformity_tests
from priorbench.study.stages.claims.compute import judge_claims

# Each number in a table of fits is off by up to 5e-10 of itself, and an interval adds up several.
_TEN_DIGITS = 1e-8
# The column of the fits that a table summarises, where its rows do not name one.
_MEASURE_OF = {
    **dict.fromkeys(("pmse", "paired", "guide", "empirical", "published"), "pmse"),
    **dict.fromkeys(("excess_risk", "paired_risk"), "excess_risk"),
    **dict.fromkeys(("widths", "intervals"), "width"),
    "coefficient_error": "coefficient_error",
}
# These are differences of fits, and lose the digits that the fits share.
_IN_UNITS = {"mean", "se", "lower", "upper", "wanted", "difference", "width_se", "ours"}
_IN_UNITS |= {"difference_se", "difference_lower", "difference_upper"}
_IN_UNITS |= {"our_se", "their_se", "variant_se"}
_WITHOUT_UNITS = {"ratio_se": 1, "coverage_se": 1, "excess": 1, "gap": 1e4, "variant_gap": 1e4}

# In an earlier format, the table of fits may lack what these columns need.
_COLUMN_NEEDS = {"worst_rhat": "rhat", "least_ess": "ess", "at_bound": "at_bound"}
_COLUMN_NEEDS |= dict.fromkeys(("median_iterations", "most_iterations"), "iterations")
_COLUMN_NEEDS |= {"divergences": "divergences"}
_TABLE_NEEDS = _MEASURE_OF | {"failures": "error"}
_OF_CALIBRATION = ("the counts of fits in calibration",)
_BOOTSTRAPPED = {*_MEASURE_OF, "claims", "questions", "claim_parts"}


class Rebuilder(Opened):
    def findings(self) -> Iterator[Finding]:
        if "simulation" in self.config:
            yield from self._simulation()
            if DETAILS in self.manifest["outputs"]:
                yield from self._details()
            else:
                yield from self._without_details()
        if {"criteria", "criteria_evidence"} <= self.tables.keys():
            yield self._compare(
                "criteria", self.tables["criteria_evidence"].drop(columns="evidence")
            )
        if {"calibration", "calibration_ranks"} <= self.tables.keys():
            tests = uniformity_tests(self.tables["calibration"], self.tables["calibration_ranks"])
            yield self._compare("calibration", tests)._replace(unchecked=_OF_CALIBRATION)
        if "claims" in self.config:
            yield from self._claims()

    @cached_property
    def _levels(self) -> pd.DataFrame:
        return with_levels(self.tables["fits"][CELL].drop_duplicates(), self.config)

    @cached_property
    def _fits(self) -> pd.DataFrame:
        """As a run has them: without the varied keys, and with no text for no error."""
        fits = self.tables["fits"]
        fits = fits.drop(columns=self._levels.columns.difference(CELL), errors="ignore")
        fits = fits.assign(
            **{name: np.nan for name in columns_of_fits(self.config) if name not in fits}
        )
        return fits.assign(error=fits["error"].mask(fits["error"] == ""))

    @cached_property
    def _derived(self) -> dict[str, Any]:
        extras = self._fits.columns.difference(columns_of_fits(self.config), sort=False)
        return DerivedTables(self._fits, list(extras), self.config).makers()

    def _simulation(self) -> Iterator[Finding]:
        fits = self.tables["fits"]
        absent = [
            name for name in [*columns_of_fits(self.config), *self._levels] if name not in fits
        ]
        if absent and self.format.has_every_column:
            yield Finding(False, f"tables/fits.csv: it lacks the column {absent[0]}")
            return
        levels = fits[list(self._levels)].drop_duplicates()
        for fault in match(levels, as_stored(self._levels), lambda *_: 0).faults:
            yield Finding(False, f"tables/fits.csv: {fault}")
        lacking = [column for column, need in _COLUMN_NEEDS.items() if need in absent]
        for name, make in self._derived.items():
            if (
                f"tables/{name}.csv" in self.manifest["outputs"]
                and _TABLE_NEEDS.get(name) not in absent
            ):
                made = self.format.as_it_was_made(name, make(), self.tables)
                if made is not None:
                    yield self._compare(name, made, lacking)

    def _claims(self) -> Iterator[Finding]:
        evidence = dict(self.tables)
        if "simulation" in self.config:
            # Today's have columns that an earlier format's lack.
            evidence |= {n: as_stored(self._derived[n]()) for n in ("conditions", "methods")}
        stages = stages_of(self.config)
        if not self.format.has_todays_claims:
            return
        if any(name not in evidence for stage in stages for name in stage.evidence):
            return
        judges, margins = modules_of(stages, "claims"), self.config["claims"]
        for name, table in judge_claims(judges, evidence, margins, self.config["seed"]).items():
            if name in self.tables:
                yield self._compare(name, table)

    def _details(self) -> Iterator[Finding]:
        details = read_details(self.folder / DETAILS)
        found = match(self.tables["fits"][KEYS], as_stored(details[KEYS]), lambda *_: 0)
        if found.faults:
            yield Finding(False, f"{DETAILS}: {found.faults[0]}")
            return
        yield Finding(True, "", (DETAILS,))
        for name, table in tables_of_details(details, self.config).items():
            if (made := self.format.as_it_was_made(name, table, self.tables)) is not None:
                yield self._compare(name, made)

    def _without_details(self) -> Iterator[Finding]:
        if "selection_levels" in self.tables:
            made = self.format.selection_from_levels(self.tables)
            yield from [] if made is None else [self._compare("selection", made)]
        if "estimates" in self.tables:
            yield self._main_estimands()

    def _main_estimands(self) -> Finding:
        estimates, file = self.tables["estimates"], "tables/estimands.csv"
        try:
            details = details_from_estimates(estimates, self.config)
        except (KeyError, ValueError):
            return Finding(False, f"{ESTIMATES}: it has rows or columns that are not the study's")
        made = as_stored(estimands(details, estimands_by_cell(self.config)))
        stored = self.tables["estimands"]
        is_main = stored["estimand"].astype(str).isin(main_estimands(self.config))

        def allowance(made: pd.DataFrame, column: str) -> Any:
            # An error is the difference of two numbers, each rounded to ten digits of its own.
            size = made[["truth", "bias", "empirical_se", "width"]].abs().sum(axis="columns")
            return _TEN_DIGITS * (made[column].abs().fillna(0) + size + size**2)

        if faults := match(stored[is_main].reset_index(drop=True), made, allowance).faults:
            return Finding(False, f"{file}: {'; '.join(faults[:3])}")
        others = () if is_main.all() else ("all but the main estimands in estimands",)
        return Finding(True, "", (file,), others)

    def _compare(self, name: str, made: pd.DataFrame, lacking: list[str] | None = None) -> Finding:
        stored, made, file = self.tables[name], as_stored(made), f"tables/{name}.csv"
        left = [column for column in lacking or () if column in stored]
        # Near a mean of zero, `needed` turns on digits that the fits do not keep. It is worked out
        # from the stored means instead, once those are known to be right.
        skipped = {*left, "needed"} if name == "summary" else {*left}
        if not self.format.has_every_column:
            left += [column for column in stored if column not in made]
            skipped |= {*stored} ^ {*made}
            if name == "conditions":
                # They left a fact blank in the other conditions if one grid varied it.
                for key in {*made} & {*stored} & {*self._levels}:
                    blank = stored[key].isna() | stored[key].eq("")
                    made[key] = made[key].mask(made.index.isin(stored.index[blank]), stored[key])
        found = match(stored, made, partial(self._allowance, name), skipped)
        if name == "summary" and not found.faults:
            needed = with_replicates_needed(stored, precision_of(self.config))
            found = match(stored, as_stored(needed), partial(self._allowance, name))
        unchecked = [f"{', '.join(left)} in {name}"] if left else []
        if found.reworded and self._has_todays_code(file):
            found = Match(found.faults + found.reworded, [])
        if found.reworded:
            unchecked.append(f"the wording of {name}")
        if found.faults:
            return Finding(False, f"{file}: {'; '.join(found.faults[:3])}")
        return Finding(True, "", (file,), tuple(unchecked))

    def _has_todays_code(self, file: str) -> bool:
        """Only then must its words and layout be today's."""
        stages = stages_of(self.config)
        loaded_by_name = {
            "summarise_simulation.py": PRIORS,
            "judge_claims.py": modules_of(stages, "claims"),
        }
        return any(
            is_by_todays_code(self.manifest, file, script, also)
            for script, also in loaded_by_name.items()
        )

    def _allowance(self, name: str, made: pd.DataFrame, column: str) -> Any:
        size = made[column].abs().replace(np.inf, 0).fillna(0)
        if column == "needed":
            return 1 + _TEN_DIGITS * size
        if column in _IN_UNITS:
            size = size + self._size_of_fits(name, made)
        allowed = _TEN_DIGITS * (size + _WITHOUT_UNITS.get(column, 0))
        if name in _BOOTSTRAPPED:
            return allowed + self.format.bootstrap_allowance(made, column)
        return allowed

    @cached_property
    def _sizes(self) -> dict[Any, float]:
        """The mean absolute value, by condition, method and column."""
        values = self._fits.select_dtypes("number").abs().replace(np.inf, np.nan)
        means = values.groupby([self._fits[key] for key in CELL]).mean().fillna(0)
        return dict(means.stack().items())

    def _size_of_fits(self, name: str, made: pd.DataFrame) -> Any:
        if not {*CELL} <= {*made}:
            return 1.0  # shares and ratios
        measures = made.get("measure", made.get("extra", [_MEASURE_OF.get(name)] * len(made)))
        return sum(
            np.array(
                [
                    self._sizes.get(key, 0)
                    for key in zip(made["condition"], made[side], measures, strict=True)
                ]
            )
            for side in ("method", "reference")
            if side in made
        )

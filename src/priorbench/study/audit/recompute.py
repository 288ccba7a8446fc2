"""Redo fits from their seeds, and compare every measure with the stored one."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.estimands import applied
from priorbench.assess.estimate import ROWS_WITH_INTERVALS
from priorbench.assess.measures import MEASURES
from priorbench.core.seeds import named_rng
from priorbench.data.simulated.replicate import Replicate
from priorbench.study.audit import checks
from priorbench.study.audit.checks import Finding
from priorbench.study.audit.table_match import allowed_gap
from priorbench.study.audit.trust import check_trust, study_needs_trust
from priorbench.study.formats import format_of
from priorbench.study.run.code import digest_of_script
from priorbench.study.run.manifest import Manifest, all_records
from priorbench.study.simulation.design.as_tables import with_levels
from priorbench.study.simulation.design.choices import inherited_methods
from priorbench.study.simulation.fitting.measuring import (
    DATA_TOLERANCE,
    Wanted,
    measured,
    schema_of,
)
from priorbench.study.simulation.fitting.plan import fit_digest, measuring
from priorbench.study.simulation.fitting.replicate import Outcome, Row, fit_replicate
from priorbench.study.simulation.summaries.extras import extras_of
from priorbench.study.simulation.summaries.summarise import as_printed
from priorbench.study.stage import Config

_SOLVER_TOLERANCE = 1e-4  # an optimiser stops at about four digits
_OLD_SOLVER_TOLERANCE = 0.05
# A few runs clear most fits. Only all of them can fail one.
_FEW_RUNS, _ALL_RUNS = 4, 20
_NAMES = {"condition", "method", "replicate", "status", "fingerprint", "environment", "error"}
# These describe the chains, and other chains owe them nothing.
_DIAGNOSTICS = {"pmse_mcse", "divergences", "rhat", "ess", "iterations", "at_bound"}


def recompute(
    folder: Path,
    manifest: Manifest,
    count: int,
    seed: int,
    trust: bool = False,
    data: Path | None = None,
) -> Iterator[Finding]:
    """A finding for each fit, and then one for them all."""
    config, fits = checks.config_of(manifest), checks.stored_fits(folder, manifest)
    check_trust(study_needs_trust(config), trust)
    files = checks.own_copy(folder, manifest, data)
    chosen = named_rng(seed, "audit").choice(len(fits), min(count, len(fits)), replace=False)
    rows, exact = fits.iloc[np.sort(chosen)], 0
    for finding, is_identical in redo_fits(rows, manifest, files.home):
        exact += is_identical
        yield finding
    commit = (manifest.get("source") or {}).get("commit")
    origin = f"The study was made by commit {commit[:7]}. " if commit else ""
    yield Finding(
        True,
        f"{origin}Today's code gives the same digits in {exact} of {len(rows)} fits.",
        checked=(checks.FITS,) if len(rows) == len(fits) else (),
        unchecked=("the diagnostics of fits that were not identical",) if exact < len(rows) else (),
    )


def redo_fits(rows: pd.DataFrame, manifest: Manifest, home: Path) -> Iterator[tuple[Finding, bool]]:
    """For each of these rows of the table of fits: the finding, and whether it has its digits."""
    config = checks.config_of(manifest)
    varied = with_levels(rows[["condition", "method"]], config).columns.difference([*_NAMES])
    for row in rows.drop(columns=varied, errors="ignore").to_dict("records"):
        spec = checks.spec_of(config, row)
        outcome = fit_replicate(spec, row["replicate"], home)
        refit = Refit(spec, outcome, home, config, measuring(config))
        finding = refit.compare(row, manifest, len(rows))
        where = f"condition {row['condition']}, {row['method']}, replicate {row['replicate']}"
        is_identical = finding.text.startswith(("identical", "failed again"))
        yield Finding(finding.passed, f"{where}: {finding.text}"), is_identical


@dataclass
class Refit:
    """One fit that was made again."""

    spec: dict[str, Any]
    outcome: Outcome
    home: Path
    config: Config
    wanted: Wanted

    def compare(self, old: Mapping[Any, Any], manifest: Manifest, fits: int) -> Finding:
        """With each column of `old`. `fits` is the number that share the risk of a false alarm."""
        new = self.outcome.row
        fingerprints = old["fingerprint"], new.get("fingerprint", math.nan)
        if not np.isclose(*fingerprints, rtol=DATA_TOLERANCE, atol=0, equal_nan=True):
            return Finding(False, "different data: the regenerated data set is not the one fitted")
        statuses = f"{old['status']} then, {new['status']} now"
        if (old["status"] == "failed") != (new["status"] == "failed"):
            return Finding(False, f"same data, different fit: {statuses}")

        codes = {f.get("code") for f in all_records(manifest).values()}
        # The manifest does not tell which code made an inherited fit, or what it was measured by.
        is_inherited = self.spec["method"]["name"] in inherited_methods(self.config)
        same_code = {fit_digest(self.spec), _code_of_measures()} <= codes and not is_inherited
        strict = same_code and old["environment"] == new["environment"]
        other = f"other {'environment' if same_code else 'code'}"
        test = "exact test: same environment" if strict else other
        then = {name: _number(value) for name, value in old.items() if name not in _NAMES}
        if is_inherited:
            then = {name: value for name, value in then.items() if not math.isnan(value)}
        now = {name: _number(self._values.get(name)) for name in then}
        unlike = [n for n in then if as_printed(n, then[n]) != as_printed(n, now[n])]

        def both(name: str) -> str:
            return f"{name} {then[name]:.10g} then, {now[name]:.10g} now"

        if not unlike and old["status"] == new["status"]:
            failed = new["status"] == "failed"
            return Finding(True, "failed again, as recorded" if failed else f"identical ({test})")
        if strict or new["status"] == "failed":
            said = "; ".join(map(both, unlike)) or statuses
            return Finding(False, f"same data, different fit: {said} ({test})")

        was_inexact = self.spec["method"].get("prior") in format_of(manifest).inexact_solvers
        share = _OLD_SOLVER_TOLERANCE if was_inexact else _SOLVER_TOLERANCE
        measures = {name: then[name] for name in unlike if name not in _DIAGNOSTICS}
        apart = self._beyond_chance(measures, share, fits * len(then.keys() - _DIAGNOSTICS))
        if not apart:
            return Finding(True, f"within Monte Carlo error (Monte Carlo test: {other})")
        said = "; ".join(f"{both(name)} ±{allowed:.2g}" for name, allowed in apart.items())
        return Finding(False, f"same data, different fit: {said} (Monte Carlo test: {other})")

    @cached_property
    def _values(self) -> Row:
        return self._measure(self.outcome)

    def _measure(self, outcome: Outcome) -> Row:
        """As the table of fits has them."""
        row = measured(outcome.row, self._same_data, self.wanted, self.home)
        table = pd.DataFrame([row], columns=schema_of(self.wanted).names)
        return row | {
            str(name): values.iloc[0] for name, values in extras_of(table, self.config).items()
        }

    def _same_data(self, _replicate: int) -> Replicate:
        assert self.outcome.data
        return self.outcome.data

    def _beyond_chance(
        self, then: dict[str, float], share: float, comparisons: int
    ) -> dict[str, float]:
        """The measures that lie further from today's than is allowed, with what is allowed.

        The Monte Carlo error is measured here, by fitting the same data with other random numbers.
        Nothing that the study stored can widen it.
        """
        now = {name: _number(self._values.get(name)) for name in then}
        gaps = {name: abs(then[name] - now[name]) for name in then}
        apart = {
            name: share * abs(now[name])
            for name in then
            if not gaps[name] <= share * abs(now[name])
        }
        runs = [self._values]
        for count in (_FEW_RUNS, _ALL_RUNS):
            if not apart:
                break
            runs += [self._another_run(number) for number in range(len(runs), count)]
            results = [name for name in self._values if name == "pmse" or applied(name)]
            is_random = len({str([run.get(name) for name in results]) for run in runs}) > 1
            for name in list(apart):
                values = np.array([_number(run.get(name)) for run in runs])
                finite, allowed = values[np.isfinite(values)], share * abs(now[name])
                if len(finite) > 1 and count == _FEW_RUNS:
                    allowed += 3 * finite.std(ddof=1)
                elif len(finite) > 1:
                    allowed += float(allowed_gap(finite, comparisons))
                    allowed += _step(name, finite, self._same_data(0)) if is_random else 0
                apart[name] = float(allowed)
                recurs = np.isclose(values, then[name], rtol=share, atol=0, equal_nan=True).any()
                if recurs or gaps[name] <= allowed:
                    del apart[name]
        return apart

    def _another_run(self, number: int) -> Row:
        """A method's name seeds its random numbers, and not its data."""
        entry = self.spec["method"]
        spec = self.spec | {"method": entry | {"name": f"{entry['name']}, run {number}"}}
        replicate = self.outcome.row["replicate"]
        return self._measure(fit_replicate(spec, replicate, self.home, self._same_data))


def _step(measure: str, values: Any, data: Replicate) -> float:
    """What a count changes by when one interval ends on the other side of its value. That can
    happen too seldom to show in the spread of the runs."""
    p, signals = data.x.shape[1], 0 if data.beta is None else np.count_nonzero(data.beta)
    counted = {
        "model_size": 1,
        "coverage": p,
        "prediction_coverage": min(len(data.y_test), ROWS_WITH_INTERVALS),
        "correct_inclusion": signals,
        "false_inclusion": p - signals,
        "mcc": math.sqrt(min(signals, p - signals)),
        "auc": len(data.y_test) - 1,
    }
    if measure in counted:
        return 1.001 / max(counted[measure], 1)  # a whole step must pass, however it was rounded
    # A user's measure or extra is taken for a count if it is always whole.
    return float(measure not in MEASURES and (values % 1 == 0).all())


def _number(value: Any) -> float:
    return math.nan if value is None or isinstance(value, str) else float(value)


@cache
def _code_of_measures() -> str:
    return digest_of_script("fit_block.py", [], wording=False)

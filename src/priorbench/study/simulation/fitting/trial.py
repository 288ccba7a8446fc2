"""One call of each of the user's methods and measures, and of each public function, before the
study starts."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from priorbench.core.errors import ContractError, InputError, OwnCodeError, errors_at, listing
from priorbench.core.estimates import Term
from priorbench.study.methods import own_key, public_key
from priorbench.study.simulation.design.choices import measures_of
from priorbench.study.simulation.fitting.measuring import own_measure
from priorbench.study.simulation.fitting.plan import Block, plan_blocks
from priorbench.study.simulation.fitting.replicate import Outcome, fit_replicate, scenario_of
from priorbench.study.stage import Config
from priorbench.user_code.process import end_processes

_NOTICED_SECONDS, _NOTICED_SLOWNESS = 0.2, 10
_LONGEST_START = 60  # seconds; a fit that takes longer is not timed twice


def try_methods(blocks: Iterable[Block], home: Path) -> tuple[dict[str, float], list[str]]:
    """How much slower than guessed each is, and notes. A mere error may be one data set's."""
    cheapest: dict[str, Block] = {}
    for block in sorted(blocks, key=lambda block: block.seconds / len(block.replicates)):
        if own_key(block.spec["method"]) or public_key(block.spec["method"]):
            cheapest.setdefault(block.spec["method"]["name"], block)
    slowness, notes = {}, []
    try:
        for name, block in cheapest.items():
            place = f"simulation.methods.{name}, tried in {block.cell}"
            row, data, fit, error = _first_fit(block, home, place)
            if error:
                notes.append(f"Warning: {place}: {' '.join(row['error'].split())}")
                continue
            if data and fit and fit.estimates:
                notes += _check_names(
                    place, fit.estimates.terms, data.truth, fit.predictions is None
                )
            if public_key(block.spec["method"]):
                continue  # its first call may compile, and so tells nothing of its time
            seconds, guess = row["seconds"], block.seconds / len(block.replicates)
            slow = max(_NOTICED_SECONDS, _NOTICED_SLOWNESS * guess)
            if slow < seconds < _LONGEST_START:
                # The first call also pays for imports and compiling.
                seconds = _first_fit(block, home, place).row.get("seconds", seconds)
            slowness[name] = seconds / guess
            if seconds > slow:
                notes.append(
                    f"One fit of {name} took {seconds:.2g} s. To have jobs sized for that, "
                    f"give it seconds: {float(format(seconds, '.1g')):g}"
                )
    finally:
        end_processes()
    return slowness, notes


def _first_fit(block: Block, home: Path, place: str) -> Outcome:
    try:
        outcome = fit_replicate(block.spec, block.replicates[0], home)
    except (OSError, OwnCodeError) as fault:
        raise InputError(f"{place}: {fault}") from fault
    if isinstance(outcome.error, ContractError):
        raise InputError(f"{place}: {outcome.error}")
    return outcome


def _check_names(
    place: str, given: Collection[str], truth: Collection[str], gives_no_more: bool
) -> list[str]:
    """A name that is spelt otherwise than its truth would leave the report blank."""
    if not truth or not given or not set(given).isdisjoint(truth):
        return []
    fault = f"{place}: it estimates {listing(given, 6)}, and the truth is of {listing(truth, 6)}."
    if gives_no_more:
        raise InputError(f"{fault} Give them the same names.")
    return [f"Warning: {fault} Only its predictions are measured."]


def try_measures(config: Config, home: Path) -> None:
    """On a made-up fit. A measure may need what only some conditions have, such as the truth."""
    own = [entry["function"] for entry in measures_of(config).values() if "function" in entry]
    specs = {block.cell.partition("[")[0]: block.spec for block in plan_blocks(config)}
    for reference in own:
        failure = None
        for spec in specs.values():
            try:
                data = scenario_of(spec, home).make(1)
            except OwnCodeError:
                continue
            p = data.x.shape[1]
            ones: dict[str, Any] = {
                "coefficients": np.ones(p + 1),
                "lower": np.zeros(p),
                "upper": np.full(p, 2.0),
            }
            ones["terms"] = [
                {"name": name, **Term(1.0, 0.5, 0.0, 2.0)._asdict()} for name in data.truth
            ]
            try:
                with errors_at("simulation.measures"):
                    own_measure(reference, ones | {"pmse": 1.0}, data, home)
                break
            except OwnCodeError as error:
                failure = failure or error
        else:
            if failure:
                raise failure

"""Fit and measure a selection's first replicates in this process, by the calls that jobs make."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from priorbench.study.develop.selection import Selection
from priorbench.study.simulation.fitting.measuring import measured, schema_of
from priorbench.study.simulation.fitting.plan import fit_spec, measuring
from priorbench.study.simulation.fitting.replicate import Row, fit_block, fit_replicate, scenario_of
from priorbench.user_code.process import end_processes


class Fault(NamedTuple):
    condition: str
    method: str
    replicate: int
    error: Exception


class Attempt(NamedTuple):
    fits: pd.DataFrame  # as a job measures them
    faults: list[Fault]


def attempt(selection: Selection, replicates: int, stop_at_fault: bool = False) -> Attempt:
    rows, faults = [], []
    try:
        for row, errors in _measured_fits(selection, replicates):
            rows.append(row)
            faults += [Fault(row["condition"], row["method"], row["replicate"], e) for e in errors]
            if faults and stop_at_fault:
                break
    finally:
        end_processes()
    table = pa.Table.from_pylist(rows, schema_of(measuring(selection.config)))
    return Attempt(table.to_pandas(), faults)


def _measured_fits(selection: Selection, replicates: int) -> Iterator[tuple[Row, list[Exception]]]:
    config, home = selection.config, selection.files.home
    wanted = measuring(config)
    applicable = [pairing for pairing in selection.pairings if not pairing.reason]
    for name, of_cell in groupby(applicable, key=lambda pairing: pairing.cell.name):
        specs = [
            (fit_spec(config, pairing.cell, pairing.method), pairing.replicates(replicates))
            for pairing in of_cell
        ]
        # Each data set is made once, for all the methods and measures.
        make = lru_cache(1)(scenario_of(specs[0][0], home).make)
        for number in range(1, max(count for _, count in specs) + 1):
            for spec in (spec for spec, count in specs if number <= count):
                outcome = fit_replicate(spec, number, home, make)
                # A job measures what it stored, and stores the ends of intervals in fewer digits.
                block, _ = fit_block(spec, [number], {number: outcome.row}, make)
                errors = [outcome.error] if outcome.error else []
                row = measured(block.to_pylist()[0], make, wanted, home, errors)
                yield row | {"condition": name, "method": spec["method"]["name"]}, errors

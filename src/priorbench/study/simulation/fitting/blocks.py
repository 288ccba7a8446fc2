"""The files that hold fits. They are not Snakemake's outputs, so no failure deletes one."""

import csv
import logging
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.data.simulated.replicate import Replicate
from priorbench.study.config.locations import OWN
from priorbench.study.methods import watched_as
from priorbench.study.results import TIMINGS
from priorbench.study.run import provenance
from priorbench.study.simulation.fitting.measuring import Wanted, measured, schema_of
from priorbench.study.simulation.fitting.orders import BlockOrder, blocks_in, replicates_of
from priorbench.study.simulation.fitting.replicate import Maker, Row, Spec, fit_block, scenario_of
from priorbench.user_code.usage import Changes, record_of
from priorbench.user_code.workspace import origins_of

_MOST_KEPT_VALUES = 20_000_000
_ROWS_OF_OVERHEAD = 100  # a frame's column takes as much memory as so many more
_write = partial(pq.write_table, compression="zstd", use_dictionary=False, write_statistics=False)


def overlapping(block: str, changes: Changes) -> Iterator[Path]:
    """Whole blocks that share replicates with this one, in its folder, whose name fixes the
    settings and the code. They let a block grow, or change size, without repeating a fit."""
    wanted = set(replicates_of(block))
    for other in blocks_in(Path(block).parent):
        if wanted.isdisjoint(replicates_of(other)):
            continue
        if provenance.is_usable(other, changes) and not provenance.recorded(other).get("retry"):
            yield other


def _remembering(spec: Spec) -> Maker:
    """A cell's data sets are made once for all its methods and measures, if they fit in memory."""
    scenario = scenario_of(spec)
    kept: dict[int, Replicate] = {}

    def make(replicate: int) -> Replicate:
        data = kept.get(replicate) or scenario.make(replicate)
        size = data.x.size + 2 * data.x_test.size
        if data.tables:
            size += (len(data.y) + len(data.y_test) + _ROWS_OF_OVERHEAD) * data.table.shape[1]
        if (len(kept) + 1) * size <= _MOST_KEPT_VALUES:
            kept[replicate] = data
        return data

    return make


def as_pack(table: pa.Table) -> Callable[[Path], None]:
    return partial(_write, table.combine_chunks())


def fit_and_measure(blocks: Sequence[BlockOrder], wanted: Wanted) -> pa.Table:
    """Make the blocks that are missing, and measure all. One's fault does not stop the others."""
    faults, tables, schema, current = [], [], schema_of(wanted), None
    changes = Changes(origins_of(OWN))
    timings = TIMINGS / f"{time.time_ns()}.csv"
    for block in blocks:
        path, series, spec = block.path, block.series, block.series.spec
        names = {"condition": series.cell, "method": series.method}
        if series.cell != current:
            current, make = series.cell, _remembering(spec)
        try:
            if provenance.is_usable(path, changes):
                stored = pq.ParquetFile(path).read(use_threads=False)
            else:
                stored, seconds = _fill(path, spec, series.code, make, changes)
                _append(timings, ([*names.values(), *timed] for timed in seconds.items()))
            started = _cpu_seconds()
            rows = [names | measured(row, make, wanted) for row in stored.to_pylist()]
            tables.append(pa.Table.from_pylist(rows, schema))
            logging.info("Measured %s in %.4f s", path, _cpu_seconds() - started)
        except Exception as error:
            logging.exception("%s failed", path)
            faults.append(error)
    if faults:
        raise faults[0]
    return pa.concat_tables(tables)


def _fill(
    path: str, spec: Spec, code: str, make: Maker, changes: Changes
) -> tuple[Any, dict[int, float]]:
    done: dict[int, Row] = {}
    others = list(overlapping(path, changes))
    for other in others:
        done |= {row["replicate"]: row for row in pq.ParquetFile(other).read().to_pylist()}
    started = _cpu_seconds()
    table, seconds = fit_block(spec, replicates_of(path), done, make)
    computed, spent = len(set(replicates_of(path)) - set(done)), _cpu_seconds() - started
    # A program may fail for want of a library of its own, which no digest covers.
    doubtful = "command" in spec["method"] and set(table["status"].to_pylist()) == {"failed"}
    references = [watched_as(spec["method"]), spec["design"].get("generator", "")]
    earlier = [provenance.recorded(other).get("used", {}) for other in others]
    facts = {"used": record_of(OWN, references, earlier), "retry": doubtful}
    with provenance.recorded_file(path, "fit_block", code, (), **facts) as file:
        _write(table, file)
    logging.info("Fits computed: %d, for %s in %.4f s", computed, path, spent)
    return table, seconds


def _cpu_seconds() -> float:
    """With those of a command, but not of the process that runs a user's Python, until it ends."""
    return time.process_time() + sum(os.times()[2:4])


def _append(file: Path, rows: Iterable[Sequence[object]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)


def remove_fits(blocks: Iterable[str]) -> None:
    """Of these blocks' methods and cells, in blocks of any size."""
    for folder in {Path(block).parent for block in blocks}:
        for file in blocks_in(folder):
            provenance.remove_recorded(file)


def remove_replaced(blocks: Iterable[str], packs: Iterable[Path]) -> None:
    """Packs of earlier plans, and blocks whose every fit is in a block of this plan."""
    planned = defaultdict(set)
    for block in map(Path, blocks):
        planned[block.parent].add(block)
    old = {*Path("packs").glob("*.parquet"), *Path("growth").glob("*.parquet")} - set(packs)
    for folder, own in planned.items():
        held = {number for block in own if block.exists() for number in replicates_of(block)}
        old |= {b for b in blocks_in(folder) if b not in own and held >= set(replicates_of(b))}
    for file in old:
        provenance.remove_recorded(file)

"""The files that hold fits. They are not Snakemake's outputs, so no failure deletes one."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from priorbench.files.digests import file_digest
from priorbench.study.run import provenance
from priorbench.study.stages.simulation.compute import Row, fit_block


def replicates_of(block: str | Path) -> range:
    first, last = Path(block).stem.split("-")
    return range(int(first), int(last) + 1)


def overlapping(block: str) -> Iterator[Path]:
    """Whole blocks that share replicates with this one, in its folder, whose name fixes the
    settings and the code. They let a block grow, or change size, without repeating a fit."""
    wanted = set(replicates_of(block))
    for other in sorted(Path(block).parent.glob("[0-9]*-[0-9]*.parquet")):
        if provenance.is_as_recorded(other) and not wanted.isdisjoint(replicates_of(other)):
            yield other


def fill_blocks(blocks: Sequence[tuple[str, dict[str, Any], str]]) -> str:
    """Make those that are missing, and list them all. One's fault does not stop the others."""
    faults = []
    for path, spec, code in blocks:
        if not Path(path).exists():
            try:
                _fill(path, spec, code)
            except Exception as error:
                logging.exception("%s failed", path)
                faults.append(error)
    if faults:
        raise faults[0]
    return json.dumps({path: file_digest(Path(path)) for path, *_ in blocks}, indent=1)


def _fill(path: str, spec: dict[str, Any], code: str) -> None:
    started = time.process_time()
    done: dict[int, Row] = {}
    for other in overlapping(path):
        done |= {row["replicate"]: row for row in pq.read_table(other).to_pylist()}
    table = fit_block(spec, replicates_of(path), done)
    with provenance.recorded_file(path, "fit_block", code) as file:
        pq.write_table(table, file)
    computed, seconds = len(set(replicates_of(path)) - set(done)), time.process_time() - started
    logging.info("Fits computed: %d, for %s in %.3f s", computed, path, seconds)

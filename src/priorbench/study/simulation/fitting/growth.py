"""Add replicates to cells until their means are precise enough.

A cell is judged after each whole block, in order, and by its own fits alone. Where it stops
therefore depends neither on the number of cores nor on what an earlier run left.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess import summaries
from priorbench.study.simulation.fitting.block_names import block_path, in_blocks
from priorbench.study.simulation.fitting.blocks import fit_and_measure
from priorbench.study.simulation.fitting.measuring import Wanted, schema_of


def deciding_measures(wanted: Wanted, precision: summaries.Precision) -> list[str]:
    return list(precision if isinstance(precision, Mapping) else wanted["measures"])


def is_precise(fits: pd.DataFrame, measures: list[str], precision: summaries.Precision) -> bool:
    """A measure that has no value cannot be made more precise."""
    means = summaries.summarise(fits, measures, summaries.Mean())
    means = summaries.with_replicates_needed(means, precision)
    return not summaries.is_imprecise(means).any()


def grow_cells(
    cells: Sequence[tuple[Any, ...]],
    packs: Sequence[Path],
    wanted: Wanted,
    precision: summaries.Precision,
) -> tuple[pa.Table, list[str]]:
    """The fits that were added to those in the packs, and the blocks that hold them. Each of the
    cells has the first fields of a `plan.Growth`."""
    measures = deciding_measures(wanted, precision)
    columns = [*summaries.CELL, *measures]
    start = pa.concat_tables(pq.ParquetFile(pack).read(columns) for pack in packs).to_pandas()
    added, paths = [schema_of(wanted).empty_table()], []
    for cell, methods, first, most, step in cells:
        names = [spec["method"]["name"] for _, spec, _ in methods]
        fits = start[(start["condition"] == cell) & start["method"].isin(names)]
        for replicates in in_blocks(first, most, step):
            if is_precise(fits, measures, precision):
                break
            blocks = [
                (block_path(folder, replicates), spec, code, cell) for folder, spec, code in methods
            ]
            added.append(fit_and_measure(blocks, wanted))
            paths += [path for path, *_ in blocks]
            fits = pd.concat([fits, added[-1].select(columns).to_pandas()], ignore_index=True)
    return pa.concat_tables(added), paths

"""Add replicates to cells until their means are precise enough.

A cell is judged after each whole block, in order, and by its own fits alone. Where it stops
therefore depends neither on the number of cores nor on what an earlier run left.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from priorbench.assess import summaries
from priorbench.study.simulation.fitting.blocks import fit_and_measure
from priorbench.study.simulation.fitting.measuring import Wanted, schema_of
from priorbench.study.simulation.fitting.orders import BlockOrder, GrowthOrder, in_blocks


def deciding_measures(wanted: Wanted, precision: summaries.Precision) -> list[str]:
    return list(precision if isinstance(precision, Mapping) else wanted["measures"])


def is_precise(fits: pd.DataFrame, measures: list[str], precision: summaries.Precision) -> bool:
    """A measure that has no value cannot be made more precise."""
    means = summaries.summarise(fits, measures, summaries.Mean())
    means = summaries.with_replicates_needed(means, precision)
    return not summaries.is_imprecise(means).any()


def grow_cells(
    cells: Sequence[GrowthOrder],
    packs: Sequence[Path],
    wanted: Wanted,
    precision: summaries.Precision,
) -> tuple[pa.Table, list[str]]:
    """The fits that were added to those in the packs, and the blocks that hold them."""
    measures = deciding_measures(wanted, precision)
    columns = [*summaries.CELL, *measures]
    start = pa.concat_tables(pq.ParquetFile(pack).read(columns) for pack in packs).to_pandas()
    added, paths = [schema_of(wanted).empty_table()], []
    for order in cells:
        names = [series.method for series in order.series]
        fits = start[(start["condition"] == order.cell) & start["method"].isin(names)]
        for replicates in in_blocks(order.first, order.most, order.step):
            if is_precise(fits, measures, precision):
                break
            blocks = [BlockOrder(series, replicates) for series in order.series]
            added.append(fit_and_measure(blocks, wanted))
            paths += [block.path for block in blocks]
            fits = pd.concat([fits, added[-1].select(columns).to_pandas()], ignore_index=True)
    return pa.concat_tables(added), paths

"""A dataset as part of a saved result, in today's format and in the earlier ones."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.data.dataset import Dataset, Roles

DATA_FILE = "data.parquet"


def write_dataset(dataset: Dataset, folder: Path) -> dict[str, Any]:
    """Write the frame, and return the entries that describe it in the result's index."""
    index = dataset.frame.index
    rows = index if index.dtype.kind == "i" else pd.Index([str(row) for row in index])
    dataset.frame.set_axis(rows.rename(None)).to_parquet(folder / DATA_FILE)
    return {
        "roles": asdict(dataset.roles),
        "predictors": dataset.predictors,
        "row_word": dataset.row_word,
        "notes": dataset.notes,
    }


def read_dataset(folder: Path, index: dict[str, Any]) -> Dataset:
    """`index` is the whole of the result's index, with its `format_version`."""
    return Dataset(
        frame=pd.read_parquet(folder / DATA_FILE),
        roles=Roles(**index["roles"]),
        predictors=index["predictors"],
        row_word=index["row_word"],
        notes=index["notes"],
    )

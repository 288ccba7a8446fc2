"""A dataset as part of a saved result, in today's format and in the earlier ones."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.data.codebook import Codebook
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
        "codebooks": {name: dict(book.names) for name, book in dataset.codebooks.items()},
        "labels_are_values": dataset.labels_are_values,
    }


def read_dataset(folder: Path, index: dict[str, Any]) -> Dataset:
    """`index` is the whole of the result's index, with its `format_version`."""
    if index["format_version"] < 3:
        # These put a file's labels in place of its codes, and their coefficients mean that.
        index = index | {"codebooks": {}, "labels_are_values": True}
    return Dataset(
        frame=pd.read_parquet(folder / DATA_FILE),
        roles=Roles(**index["roles"]),
        predictors=index["predictors"],
        row_word=index["row_word"],
        notes=index["notes"],
        codebooks={name: Codebook(names) for name, names in index["codebooks"].items()},
        labels_are_values=index["labels_are_values"],
    )

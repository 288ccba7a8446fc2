"""A dataset as part of a saved result, in today's format and in the earlier ones."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.data.codebook import Codebook
from priorbench.data.dataset import Dataset, Roles

DATA_FILE = "data.parquet"


def write_dataset(dataset: Dataset, folder: Path) -> dict[str, Any]:
    """Write the rows, if any, and return the entries that describe them in the result's index."""
    frame = dataset.frame
    if len(frame):
        is_numbered = frame.index.dtype.kind == "i"
        rows = frame.index if is_numbered else pd.Index([str(row) for row in frame.index])
        frame.set_axis(rows.rename(None)).to_parquet(folder / DATA_FILE)
    return {
        "columns": list(frame.columns),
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
    has_file = index["format_version"] < 3 or DATA_FILE in index["files"]
    frame = (
        pd.read_parquet(folder / DATA_FILE) if has_file else pd.DataFrame(columns=index["columns"])
    )
    return Dataset(
        frame=frame,
        roles=Roles(**index["roles"]),
        predictors=index["predictors"],
        row_word=index["row_word"],
        notes=index["notes"],
        codebooks={name: Codebook(names) for name, names in index["codebooks"].items()},
        labels_are_values=index["labels_are_values"],
    )

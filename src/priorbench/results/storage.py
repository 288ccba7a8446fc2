"""Saved results: a folder with result.json, the data that were used, arrays, tables and plots."""

import json
import os
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.atomic import atomic_folder
from priorbench.csv_text import write_csv
from priorbench.data.dataset import Dataset, Roles
from priorbench.errors import InputError, listing
from priorbench.text_table import json_ready

FORMAT = 1
_INDEX = "result.json"
Location = str | os.PathLike[str]


class Stored(NamedTuple):
    kind: str
    facts: dict[str, Any]
    arrays: dict[str, Any]
    dataset: Dataset


def check_target(folder: Location) -> None:
    """Only an earlier result is ever replaced, and only if nothing was added to its folder."""
    path = Path(folder)
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path} is a file; the output must be a folder.")
    try:
        own = {_INDEX, *json.loads((path / _INDEX).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    if foreign := sorted({entry.name for entry in path.iterdir()} - own - {".DS_Store"}):
        raise InputError(f"{path} holds other files ({listing(foreign, 3)}). Choose a new folder.")
    if path.resolve() == Path.cwd():
        raise InputError("The output cannot replace the current folder. Choose a new one.")


def save(
    folder: Location,
    stored: Stored,
    tables: Mapping[str, pd.DataFrame],
    plots: Mapping[str, Callable[[], Any]],
) -> None:
    from priorbench.plots.style import house_style, save_figure

    check_target(folder)
    dataset = stored.dataset
    with atomic_folder(Path(folder)) as new, house_style():
        index = dataset.frame.index
        rows = index if index.dtype.kind == "i" else pd.Index([str(row) for row in index])
        dataset.frame.set_axis(rows.rename(None)).to_parquet(new / "data.parquet")
        np.savez(new / "arrays.npz", allow_pickle=False, **stored.arrays)
        for name, table in tables.items():
            write_csv(table, new / f"{name}.csv")
        for name, plot in plots.items():
            save_figure(plot(), new / f"{name}.png")
        content = {
            "format_version": FORMAT,
            "kind": stored.kind,
            "files": sorted(file.name for file in new.iterdir()),
            "roles": asdict(dataset.roles),
            "predictors": dataset.predictors,
            "row_word": dataset.row_word,
            "notes": dataset.notes,
            "facts": json_ready(stored.facts),
        }
        (new / _INDEX).write_bytes(json.dumps(content, indent=1, ensure_ascii=False).encode())


def read(folder: Location) -> Stored:
    path = Path(folder)
    if not (path / _INDEX).is_file():
        raise InputError(f"{path} is not a saved fit or selection: it has no {_INDEX}.")
    try:
        content = json.loads((path / _INDEX).read_bytes())
        if content["format_version"] > FORMAT:
            raise InputError(f"{path} has format {content['format_version']}; upgrade priorbench.")
        with np.load(path / "arrays.npz", allow_pickle=False) as arrays:
            loaded = dict(arrays)
        frame = pd.read_parquet(path / "data.parquet")
        described = (content[key] for key in ("predictors", "row_word", "notes"))
        dataset = Dataset(frame, Roles(**content["roles"]), *described)
        return Stored(content["kind"], content["facts"], loaded, dataset)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"The saved result in {path} is damaged: {error}") from error

"""Saved results: a folder with result.json, arrays, tables, plots, a page and perhaps the rows."""

import base64
import json
import warnings
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.core.errors import DataWarning, InputError
from priorbench.data.bare_design import BareDesign, strip
from priorbench.data.dataset import Dataset
from priorbench.data.design import Design
from priorbench.data.stored import DATA_FILE, read_dataset, write_dataset
from priorbench.files.csv_text import write_csv
from priorbench.files.digests import file_digest, value_digest
from priorbench.files.writing import Location as Location
from priorbench.files.writing import Record, Target, checksums, write_json
from priorbench.report.text_table import json_ready

FORMAT = 4  # format 1 has no checksums
_INDEX = "result.json"
_NO_FONT = (
    "The plots have boxes for letters that their fonts lack; the tables have the names in full. "
    "For Chinese, Japanese or Korean, install Noto Sans CJK, and delete the fontlist file in the "
    "folder that matplotlib.get_cachedir() names."
)


class Stored(NamedTuple):
    kind: str
    facts: dict[str, Any]
    arrays: dict[str, Any]
    dataset: Dataset
    is_current: bool = True  # or else it has an earlier format

    @classmethod
    def of(
        cls,
        kind: str,
        facts: dict[str, Any],
        arrays: dict[str, Any],
        design: Design,
        rows: bool,
        groups: bool = False,
    ) -> "Stored":
        """Without `rows`, only what encodes new rows is kept of the design."""
        if rows:
            design.require_rows()
            return cls(kind, facts, arrays, design.dataset)
        dataset, encoding = strip(design, groups)
        return cls(kind, facts | {"design": encoding}, arrays, dataset)

    def design(self) -> Design:
        encoding = self.facts.get("design")
        return BareDesign(self.dataset, encoding) if encoding else Design(self.dataset)


class Picture(NamedTuple):
    """A saved plot, for a page to embed."""

    file: Path
    inches: float  # its width
    lacks_letters: bool  # no font had them, so boxes stand in their place
    remark: str = ""  # what its reader must not miss

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.file.read_bytes()).decode()


def check_target(folder: Location, source: Path | None, kind: str = "") -> Target:
    """Only an earlier result is ever replaced, and only if its folder is as it was written.
    `source` is the file that the data came from."""
    target = Target(folder, _INDEX, _listed)
    index = target.path / _INDEX
    if kind == "validation" and index.exists() and json.loads(index.read_bytes())["kind"] != kind:
        raise InputError(
            f"{folder} holds a model, which a validation would replace. Choose another."
        )
    if source and source.resolve().is_relative_to(target.path):
        raise InputError(
            f"{folder} holds the data, {source.name}, which saving there would replace. Choose "
            "another folder."
        )
    return target


def _listed(content: dict[str, Any]) -> Record:
    if content["kind"] not in ("fit", "selection", "comparison", "validation"):
        raise ValueError("This is another program's index.")
    if content["format_version"] == 1:
        return dict.fromkeys(content["files"])
    _check_index(content)
    return dict(content["files"])


def save(
    folder: Location,
    stored: Stored,
    tables: Mapping[str, pd.DataFrame],
    plots: Mapping[str, Callable[[], Any]],
    page: Callable[[Mapping[str, Picture]], str],
) -> None:
    from priorbench.report.style import house_style

    with check_target(folder, stored.dataset.source, stored.kind).replaced() as new, house_style():
        described = write_dataset(stored.dataset, new)
        np.savez(new / "arrays.npz", allow_pickle=False, **stored.arrays)
        for name, table in tables.items():
            write_csv(table, new / f"{name}.csv")
        pictures = {name: _draw(plot, new / f"{name}.png") for name, plot in plots.items()}
        (new / "report.html").write_text(page(pictures), "utf-8")
        content = {
            "format_version": FORMAT,
            "kind": stored.kind,
            "files": checksums(new),
            **described,
            "facts": json_ready(stored.facts),
        }
        # JSON has its own ways with keys and tuples, so digest what a reader will see.
        content = json.loads(json.dumps(content))
        write_json(content | {"checksum": value_digest(content)}, new / _INDEX)
    if any(picture.lacks_letters for picture in pictures.values()):
        warnings.warn(_NO_FONT, DataWarning, stacklevel=3)


def _draw(plot: Callable[[], Any], file: Path) -> Picture:
    from priorbench.report.style import save_figure

    figure = plot()
    with warnings.catch_warnings():
        # matplotlib would warn of each missing letter in each plot.
        warnings.filterwarnings("ignore", "Glyph")
        lacking = save_figure(figure, file)
    return Picture(file, figure.get_figwidth(), bool(lacking), str(figure.get_label()))


def _check_index(content: dict[str, Any]) -> None:
    entries = {key: value for key, value in content.items() if key != "checksum"}
    if content.get("checksum") != value_digest(entries):
        raise ValueError(f"{_INDEX} does not match its checksum.")


def _check_intact(path: Path, content: dict[str, Any]) -> None:
    """The tables and plots are for people, and may be edited or deleted."""
    _check_index(content)
    for name in content["files"].keys() & {"arrays.npz", DATA_FILE}:
        if file_digest(path / name) != content["files"][name]:
            raise ValueError(f"{name} does not match its checksum.")


def read(folder: Location) -> Stored:
    path = Path(folder)
    if not (path / _INDEX).is_file():
        raise InputError(f"{path} is not a saved fit or selection: it has no {_INDEX}.")
    try:
        content = json.loads((path / _INDEX).read_bytes())
        if content["format_version"] > FORMAT:
            raise InputError(f"{path} has format {content['format_version']}; upgrade priorbench.")
        if content["format_version"] != 1 or "checksum" in content:
            _check_intact(path, content)
        with np.load(path / "arrays.npz", allow_pickle=False) as arrays:
            loaded = dict(arrays)
        dataset, is_current = read_dataset(path, content), content["format_version"] == FORMAT
        return Stored(content["kind"], content["facts"], loaded, dataset, is_current)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"The saved result in {path} is damaged: {error}") from error

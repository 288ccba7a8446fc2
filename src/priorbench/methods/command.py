"""A method in any language, as a program that reads and writes files. docs/own-parts.md has the
protocol."""

import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError, OwnCodeError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution
from priorbench.core.table_task import TableTask
from priorbench.methods.own import Given, OwnMethod, horizon_of
from priorbench.methods.own_answer import PARTS
from priorbench.user_code.command_folder import folder_for, possible_files

_TIMEOUT = 600.0
_MOST_SAID, _MOST_READ = 240, 10_000
# How R, Python, Julia, Java and C++ say that memory or the disk ran out.
_OF_THE_MACHINE = re.compile(
    "cannot allocate|vector memory|MemoryError|out of memory|bad_alloc|no space left|disk quota",
    re.IGNORECASE,
)
# How R, Python and Julia begin a warning. R may put its call first, and its text on the next line.
_WARNING = re.compile(r"\b(\w*Warning)(?: messages?| in [^\n]*)?:\s*(?:1: )?(?:In .* :\s*)?(.*)")


@dataclass(frozen=True)
class Command(OwnMethod):
    files: Sequence[str] = field(kw_only=True, default=())  # as the config lists them

    @property
    def title(self) -> str:
        return " ".join([Path(self.source[0]).name, *self.source[1:]])

    def run(self, data: Given, seed: int) -> Fitted:
        with tempfile.TemporaryDirectory(prefix="priorbench-") as scratch:
            folder = Path(scratch)
            if isinstance(data, TableTask):
                _write_tables(folder, data)
            else:
                _write_arrays(folder, data, self.outcomes(data))
            # R's seeds are signed 32-bit numbers.
            settings = {"seed": seed % 2**31, "family": self.family.name, "link": self.family.link}
            _write_settings(folder, settings | horizon_of(data) | dict(self.options))
            said = self._run(folder)
            written = [name for name in PARTS if (folder / f"{name}.csv").exists()]
            if not written:
                raise ContractError(
                    f"{self.title} wrote neither coefficients.csv nor predictions.csv, nor "
                    "estimates.csv, into the folder that is its last argument."
                )
            answer = {name: self._read(folder / f"{name}.csv") for name in written}
        parts: dict[str, Any] = dict(answer)
        if "extras" in answer:
            parts["extras"] = answer["extras"].to_dict("list")
        if "estimates" in answer:
            parts |= self._by_column(answer["estimates"])
        warned = [Caution(*found) for found in _WARNING.findall(said)]
        return replace(self.fitted(parts, data), warned=warned)

    def _by_column(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        """From estimates.csv, which has a row for each name."""
        table = table.rename(columns=lambda name: str(name).strip().lower())
        table = table.rename(columns={"estimate": "estimates"})
        known = {"estimates", "se", "lower", "upper"}
        if "estimates" not in table or not known >= {*table} or table.index.dtype.kind in "iu":
            raise ContractError(
                f"estimates.csv from {self.title} must have a first column of names, then estimate "
                "and any of se, lower and upper."
            )
        return {str(name): column for name, column in table.items()}

    def _run(self, folder: Path) -> str:
        """Returns the end of its output."""
        named = (*possible_files(self.source[1:], dict(self.options)), *self.files)
        if not Path(self.source[0]).is_absolute():
            named += (self.source[0],)
        place = folder_for(" ".join(self.source), self.home.absolute(), named)
        code, said = self._call(folder, place.path)
        while code and place.supply_missing(said):
            code, said = self._call(folder, place.path)
        # A shell reports a signal to its child as 128 more than its number.
        if code in (-signal.SIGKILL, 128 + signal.SIGKILL):
            raise OSError(f"{self.title} was killed, perhaps for want of memory.")
        said = said.replace(f"{folder}/", "").replace(f"{place.path}/", "")
        if code:
            said = " ".join(said.split())
            message = f"{self.title} ended with status {code}: {said[-_MOST_SAID:]}"
            if _OF_THE_MACHINE.search(said):
                raise OSError(message)
            raise OwnCodeError(message)
        return said

    def _call(self, folder: Path, working_folder: Path) -> tuple[int, str]:
        """The exit status, and the end of the output."""
        limit = self.timeout or _TIMEOUT
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                [*self.source, str(folder)],
                cwd=working_folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                code = process.wait(limit)
            except subprocess.TimeoutExpired:
                raise OwnCodeError(
                    f"{self.title} ran past its timeout of {limit:g} seconds."
                ) from None
            finally:
                # Whatever it started ends with it.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            log.seek(max(log.tell() - _MOST_READ, 0))
            return code, log.read().decode(errors="replace")

    def _read(self, file: Path) -> pd.DataFrame:
        """Row names come under an empty heading from R and pandas, or as a column of words."""
        try:
            table = pd.read_csv(file, dtype=object)
            first = table.iloc[:, 0]
            are_words = first.notna().all() and pd.to_numeric(first, errors="coerce").isna().all()
            if table.shape[1] > 1 and (first.name == "Unnamed: 0" or are_words):
                table = table.set_index(first.name)
            return table.astype(float)
        except ValueError as error:
            raise ContractError(
                f"{file.name} from {self.title} must be a line of names, then numbers separated "
                f"by commas ({error})."
            ) from None


def _write_tables(folder: Path, task: TableTask) -> None:
    """A program reads these, and no spreadsheet, so text is written as it is."""
    truth = None if task.truth is None else pd.DataFrame([task.truth])
    for name, table in {"train": task.table, "test": task.rows_to_predict, "truth": truth}.items():
        if table is not None:
            table.to_csv(folder / f"{name}.csv", index=False, na_rep="NA")


def _write_arrays(folder: Path, data: Observations, y: Floats) -> None:
    names, offered = [*data.names], data.offered
    of_y = ["y"] if y.ndim == 1 else ["time", "y"]
    _write(folder / "train.csv", [*of_y, *names], np.column_stack([y, data.x]))
    _write(folder / "test.csv", names, data.x[:0] if data.x_new is None else data.x_new)
    if offered.get("x_val") is not None:
        rows = np.column_stack([offered["y_val"], offered["x_val"]])
        _write(folder / "validation.csv", ["y", *names], rows)
    if offered.get("clusters") is not None:
        _write(folder / "clusters.csv", ["cluster"], offered["clusters"][:, None])
    if "beta" in offered:
        truth = np.append(offered["beta"], offered["sigma"])
        _write(folder / "truth.csv", [*names, "sigma"], truth[None])


def _write_settings(folder: Path, settings: dict[str, Any]) -> None:
    """One row of CSV has no room for a vector or a type, so R gets them in its own notation too."""
    cells = {name: _as_cell(value) for name, value in settings.items()}
    pd.DataFrame([cells]).to_csv(folder / "settings.csv", index=False)
    (folder / "settings.R").write_text(_as_r(settings) + "\n", "utf-8")


def _as_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return _as_r(value)
    return json.dumps(value) if isinstance(value, list | dict) else value


def _as_r(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, dict):
        return f"list({', '.join(f'{_as_r(key)} = {_as_r(v)}' for key, v in value.items())})"
    if isinstance(value, list):
        # c() would turn values of several types into one.
        types = {type(item) for item in value}
        is_vector = types <= {int, float} or types in ({str}, {bool})
        return f"{'c' if is_vector else 'list'}({', '.join(map(_as_r, value))})"
    # R spells numbers, and escapes text, as JSON does.
    return json.dumps(value, ensure_ascii=False)


def _write(file: Path, names: list[str], values: Floats) -> None:
    np.savetxt(file, values, "%.17g", ",", header=",".join(names), comments="")

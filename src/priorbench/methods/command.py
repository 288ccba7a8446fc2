"""A method in any language, as a program that reads and writes files. docs/own-parts.md has the
protocol."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError, OwnCodeError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.methods.own import ANSWERS, OwnMethod

_TIMEOUT = 600.0
_MOST_SAID = 240


class Command(OwnMethod):
    @property
    def title(self) -> str:
        return " ".join([Path(self.source[0]).name, *self.source[1:]])

    def estimate(self, data: Observations, seed: int) -> Fitted:
        with tempfile.TemporaryDirectory(prefix="priorbench-") as scratch:
            folder = Path(scratch)
            _write(folder / "train.csv", ["y", *data.names], np.column_stack([data.y, data.x]))
            new = data.x[:0] if data.x_new is None else data.x_new
            _write(folder / "test.csv", [*data.names], new)
            # R's seeds are signed 32-bit numbers.
            settings = {"seed": seed % 2**31, "family": self.family.name, "link": self.family.link}
            pd.DataFrame([settings | dict(self.options)]).to_csv(
                folder / "settings.csv", index=False
            )
            self._run(folder)
            written = [name for name in ANSWERS if (folder / f"{name}.csv").exists()]
            if not written:
                raise ContractError(
                    f"{self.title} wrote neither coefficients.csv nor predictions.csv into the "
                    "folder that is its last argument."
                )
            answer = {name: self._read(folder / f"{name}.csv") for name in written}
        return self.fitted(answer, data)

    def _run(self, folder: Path) -> None:
        limit = self.timeout or _TIMEOUT
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                [*self.source, str(folder)],
                cwd=self.home if self.home.is_dir() else folder,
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
            log.seek(max(log.tell() - 4 * _MOST_SAID, 0))
            said = log.read().decode(errors="replace")
        if code == -signal.SIGKILL:
            raise OSError(f"{self.title} was killed, perhaps for want of memory.")
        if code:
            said = " ".join(said.replace(f"{folder}/", "").replace(f"{self.home}/", "").split())
            raise OwnCodeError(f"{self.title} ended with status {code}: {said[-_MOST_SAID:]}")

    def _read(self, file: Path) -> Floats:
        """Less the row names, which R and pandas write under an empty heading."""
        try:
            table = pd.read_csv(file, dtype=object)
            return np.asarray(table.drop(columns="Unnamed: 0", errors="ignore"), float)
        except ValueError as error:
            raise ContractError(
                f"{file.name} from {self.title} must be a line of names, then numbers separated "
                f"by commas ({error})."
            ) from None


def _write(file: Path, names: list[str], values: Floats) -> None:
    np.savetxt(file, values, "%.17g", ",", header=",".join(names), comments="")

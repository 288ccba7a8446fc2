"""What every rule's script does around its work: keep a log, read inputs, and record outputs."""

import gc
import logging
import os
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from priorbench.study.config.locations import OWN
from priorbench.study.run.provenance import LOGS_MARK, recorded_file
from priorbench.user_code.process import end_processes
from priorbench.user_code.usage import record_of

# Importing Numba and pandas makes a million objects that the collector need not keep visiting.
gc.set_threshold(200_000, 50, 50)


class Job:
    """Within `with`, the study's folder is the working directory, and output goes to the log."""

    def __init__(self, snakemake: Any) -> None:
        self._snakemake, self.params = snakemake, snakemake.params
        self._start, self._log = Path.cwd(), Path(snakemake.log[0]).absolute()
        # An importing workflow may have put a prefix before every path.
        self._folder = next(place for place in self._log.parents if place.name == "logs").parent

    def __enter__(self) -> "Job":
        os.chdir(self._folder)
        LOGS_MARK.mkdir(parents=True, exist_ok=True)
        self._terminal, self._started = os.dup(2), time.process_time()
        with self._log.open("wb") as stream:
            for descriptor in (1, 2):
                os.dup2(stream.fileno(), descriptor)
        logging.basicConfig(level="INFO")
        logging.captureWarnings(True)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, Exception):
            logging.error("The job failed", exc_info=error)
            reason = " ".join(str(error).split()) or type(error).__name__
            os.dup2(self._terminal, 2)
            sys.exit(f"Rule {self._snakemake.rule} failed: {reason} (see {self._snakemake.log[0]})")
        end_processes()
        working = sum(os.times()[:4]) - self._started
        logging.info("CPU seconds: %.2f starting, %.2f working", self._started, working)
        gc.freeze()

    def paths(self, name: str) -> list[Path]:
        """The input of this name."""
        given = self._snakemake.input.get(name) or []
        return [self._start / path for path in ([given] if isinstance(given, str) else given)]

    def tables(self, name: str = "tables") -> dict[str, Any]:
        """The CSV files of this input, as frames by their names."""
        from priorbench.files.csv_text import read_csv

        return {path.stem: read_csv(path) for path in self.paths(name)}

    def write(self, results: Any, kept: Iterable[str] = ()) -> None:
        """Each result is a frame, text, or a function that writes a file.

        Several come by the names of their files, less the suffix. `kept` are files that the job
        wrote as it went, and that are not Snakemake's outputs.
        """
        inputs = [self._name_of(path) for path in self._snakemake.input]
        more = {"used": record_of(OWN), "revision": self.params.get("revision"), "kept": list(kept)}
        with ExitStack() as stack:
            for output in map(self._name_of, self._snakemake.output):
                file = recorded_file(output, self._snakemake.rule, self.params.code, inputs, **more)
                result = results[Path(output).stem] if isinstance(results, Mapping) else results
                _write(result, stack.enter_context(file))

    def _name_of(self, path: str) -> str:
        """In the study's folder. A file from elsewhere goes by its last name."""
        whole = self._start / path
        is_inside = whole.is_relative_to(self._folder)
        return whole.relative_to(self._folder).as_posix() if is_inside else whole.name


def _write(result: Any, path: Path) -> None:
    if isinstance(result, str):
        path.write_bytes(result.encode())
    elif callable(result):
        result(path)
    else:
        from priorbench.files.csv_text import write_csv

        write_csv(result, path)

"""What happens around every job's function: keep a log, load inputs, write and record outputs."""

import gc
import logging
import os
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.core.modules import definition
from priorbench.files.csv_text import read_csv, write_csv
from priorbench.study.config.own_files import OWN
from priorbench.study.run.provenance import recorded_file
from priorbench.user_code.process import end_processes
from priorbench.user_code.usage import record_of


def execute(
    snakemake: Any, function: str, arguments: dict[str, Any], inputs: Any, code: str, key: str
) -> None:
    rule, log, outputs = snakemake.rule, snakemake.log[0], dict(snakemake.output.items())
    # All that the job prints goes to its log, a user's own code included.
    terminal = os.dup(2)
    with Path(log).open("wb") as stream:
        for descriptor in (1, 2):
            os.dup2(stream.fileno(), descriptor)
    logging.basicConfig(level="INFO")
    logging.captureWarnings(True)
    try:
        work = definition(function)
        started = time.process_time()
        results = work(**arguments, **_loaded(inputs))
        if not isinstance(results, Mapping):
            results = dict.fromkeys(outputs, results)
        with ExitStack() as stack:
            for name, output in outputs.items():
                file = recorded_file(
                    output, rule, code, snakemake.input, key=key, used=record_of(OWN)
                )
                _write(results[name], stack.enter_context(file))
    except Exception as error:
        logging.exception("The job failed")
        reason = " ".join(str(error).split()) or type(error).__name__
        os.dup2(terminal, 2)
        sys.exit(f"Rule {rule} failed: {reason} (see {log})")
    end_processes()
    logging.info("CPU seconds: %.2f starting, %.2f working", started, sum(os.times()[:4]) - started)
    gc.freeze()


def _loaded(given: Any) -> Any:
    if isinstance(given, str):
        return read_csv(Path(given)) if given.endswith(".csv") else Path(given)
    if isinstance(given, Mapping):
        return {name: _loaded(part) for name, part in given.items()}
    return [_loaded(part) for part in given]


def _write(result: Any, path: Path) -> None:
    if isinstance(result, pd.DataFrame):
        write_csv(result, path)
    elif isinstance(result, str):
        path.write_bytes(result.encode())
    else:
        result(path)

"""What every script does around its work: keep a log, write whole files, record their origin."""

import gc
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from priorbench.files.writing import atomic_file
from priorbench.study.run.provenance import record

# Importing Numba and pandas makes a million objects that the collector need not keep visiting.
gc.set_threshold(200_000, 50, 50)


@contextmanager
def job(snakemake: Any) -> Iterator[dict[str, Path]]:
    """Yields a temporary path for each named output; they take their places if all goes well."""
    logging.basicConfig(filename=snakemake.log[0], filemode="w", level="INFO", encoding="utf-8")
    logging.captureWarnings(True)
    started = time.process_time()
    try:
        with ExitStack() as stack:
            temporary = {
                name: stack.enter_context(atomic_file(Path(path)))
                for name, path in snakemake.output.items()
            }
            yield temporary
            for name, path in snakemake.output.items():
                record(
                    path, temporary[name], snakemake.rule, snakemake.input, snakemake.params.code
                )
    except Exception as error:
        logging.exception("The job failed")
        sys.exit(f"Rule {snakemake.rule} failed: {error}\nThe details are in {snakemake.log[0]}.")
    logging.info("CPU seconds: %.2f starting, %.2f working", started, time.process_time() - started)
    gc.freeze()

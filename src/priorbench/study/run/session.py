"""What happens before and after Snakemake's jobs, in the study's folder as working directory."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from priorbench.core.errors import listing
from priorbench.study.run import folder
from priorbench.study.run.forecast import Forecast
from priorbench.study.run.provenance import recorded
from priorbench.study.run.streams import diverted
from priorbench.study.run.study import Study
from priorbench.study.simulation.fitting.blocks import remove_fits


class Session:
    def __init__(self, study: Study) -> None:
        self._study, self._folder = study, Path.cwd()
        self._lock: ExitStack | None = None
        self._has_records = False  # Snakemake's, of an earlier run
        self.status: Forecast | None = None

    @property
    def is_running(self) -> bool:
        return self._lock is not None

    def claim_folder(self) -> None:
        self._has_records = folder.LOCK.exists()
        self._lock = folder.lock_folder()

    def release_folder(self) -> None:
        if self._lock:
            self._lock.close()

    def prepare(self, home: Path, refit: bool) -> Iterator[str]:
        """Try the user's code, which is in `home`; mend the folder, if it was claimed; and say what
        there is to do. With `refit`, no fit is reused."""
        study = self._study
        grown = (block for pack in study.pack_files for block in recorded(pack).get("kept", []))
        files = list(dict.fromkeys([*study.outputs, *study.kept_files, *grown]))
        yield from folder.set_aside_old_results(dry_run=not self.is_running)
        used = [recorded(name).get("used", {}) for name in files if Path(name).exists()]
        for thing, why in dict(
            pair for own in used for pair in own.get("untold", {}).items()
        ).items():
            yield f"Your code uses {thing!r}, and {why}. What used it is redone."
        if changed := sorted({thing for record in used for thing in study.changes.since(record)}):
            yield f"Your code uses {listing(changed, 4)}, which changed. What used it is redone."
        if self.is_running:
            yield from folder.repair(files)
            if refit:
                remove_fits(block.path for pack in study.packs.values() for block in pack)
        if study.packs:
            self.status = Forecast(study)
            with open(os.devnull, "w") as nowhere, diverted(nowhere):  # noqa: PTH123
                notes = self.status.try_out(home)
            yield from notes
            yield from self.status.describe_work()
        if self.is_running:
            folder.remove_unplanned(files)
            if not self._has_records:
                # Without its records of what made them, Snakemake would trust any old outputs.
                folder.remove(study.outputs)

    def progress(self) -> tuple[int, float]:
        """The fits that are still to do, and a guess at their CPU seconds."""
        return self.status.left() if self.status else (0, 0.0)

    def conclude(self) -> tuple[list[str], bool]:
        """Lines on the fits that went wrong, and whether every method has a usable one."""
        if not self._study.packs:
            return [], True
        return (self.status or Forecast(self._study)).conclude()

    def on_start(self) -> None:
        """For plain Snakemake, which has chosen its jobs by now."""
        self.claim_folder()
        atexit.register(self.release_folder)
        for line in folder.set_aside_old_results(dry_run=False):
            print(line, file=sys.stderr)

    def on_success(self) -> None:
        lines, usable = self.conclude()
        print(*lines, sep="\n", file=sys.stderr)
        if not usable:
            sys.exit(1)

"""The study that is challenged, and the checks that come before anything is built on it."""

import math
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from priorbench.assess.summaries import CELL
from priorbench.core.errors import InputError, OwnCodeError
from priorbench.core.seeds import named_rng
from priorbench.files.digests import file_digest
from priorbench.study.audit import checks
from priorbench.study.audit.checks import Finding
from priorbench.study.audit.recompute import redo_fits
from priorbench.study.audit.verification import check_study
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.run.manifest import MANIFEST, Manifest, read_manifest
from priorbench.study.simulation.design.choices import pairings
from priorbench.study.simulation.fitting.cost import seconds_for_a_fit
from priorbench.study.simulation.fitting.measuring import DATA_TOLERANCE
from priorbench.study.simulation.fitting.replicate import scenario_of
from priorbench.study.stage import Config

_MOST_REDONE = 20
_DEARER = 2  # a fit that is redone costs at most so many times its method's cheapest


@dataclass
class Parent:
    folder: Path
    data: Path | None  # a folder with the files that a copy leaves out

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder)

    @cached_property
    def checksum(self) -> str:
        return file_digest(self.folder / MANIFEST)

    @cached_property
    def config(self) -> Config:
        config = checks.config_of(self.manifest)
        if "simulation" not in config:
            raise InputError(f"{self.folder} has no simulation, so there is nothing to challenge.")
        return config

    @cached_property
    def fits(self) -> pd.DataFrame:
        return checks.stored_fits(self.folder, self.manifest)

    @cached_property
    def files(self) -> OwnFiles:
        return checks.own_copy(self.folder, self.manifest, self.data)

    def check_tables(self) -> Iterator[Finding]:
        """Its figures and its page are not inherited."""
        return check_study(self.folder, self.manifest, with_pages=False)

    def check_data(self, fits: pd.DataFrame) -> Iterator[Finding]:
        """One data set of each cell, to fail early. All are checked as the new fits come in."""
        for row in (
            fits.dropna(subset="fingerprint").drop_duplicates("condition").to_dict("records")
        ):
            spec = checks.spec_of(self.config, row)
            try:
                made = scenario_of(spec, self.files.home).make(row["replicate"]).fingerprint
            except OwnCodeError as error:
                yield Finding(False, f"condition {row['condition']}: {error}")
                continue
            if not math.isclose(made, row["fingerprint"], rel_tol=DATA_TOLERANCE):
                place = f"condition {row['condition']}, replicate {row['replicate']}"
                yield Finding(
                    False, f"{place}: the data, made again, are not those that were fitted"
                )

    def spot_check(self, fits: pd.DataFrame, salt: str) -> Iterator[tuple[Finding, bool]]:
        """Redo one cheap fit of each method. The `salt` keeps the parent from knowing which."""
        sampling, rng = self.config["simulation"]["sampling"], named_rng(0, self.checksum, salt)
        costs = pd.DataFrame(
            [
                (cell.name, method["name"], seconds_for_a_fit(method, cell, sampling))
                for cell, method, reason in pairings(self.config)
                if not reason and self._can_run(method)
            ],
            columns=[*CELL, "cost"],
        ).merge(fits[CELL].drop_duplicates())
        cheap = costs[costs["cost"] <= _DEARER * costs.groupby("method")["cost"].transform("min")]
        candidates = fits.merge(cheap[CELL])
        shuffled = candidates.iloc[rng.permutation(len(candidates))]
        chosen = shuffled.drop_duplicates("method").head(_MOST_REDONE).sort_index()
        return redo_fits(chosen, self.manifest, self.files.home)

    def _can_run(self, method: Config) -> bool:
        program = method.get("command", [None])[0]
        return not program or bool(shutil.which(program)) or (self.files.home / program).is_file()

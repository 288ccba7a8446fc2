"""What the Snakefile knows of a study. Nothing here changes a file."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, errors_at
from priorbench.study.config.locations import BUILT_IN_STUDIES, OWN
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.config.resolve import resolve_config
from priorbench.study.config.yaml_file import read_values, read_yaml
from priorbench.study.run.manifest import MANIFEST
from priorbench.study.run.provenance import RECORDS, is_stale, revision_due
from priorbench.study.simulation.fitting.plan import Block, Growth, plan_growth, plan_packs
from priorbench.study.simulation.summaries.details import DETAILS
from priorbench.study.stage import Config, Plot, Stage, stages_of
from priorbench.study.stages.calibration.plan import calibrations
from priorbench.user_code.usage import Changes

INPUTS = "inputs.json"
INHERITED_PACK = "packs/inherited.parquet"
RESOLVED = "resolved_by_priorbench"  # the one key of the config that `priorbench run` writes


@dataclass
class Study:
    config: Config  # resolved
    sources: dict[str, str]  # the user's file behind each name in `own/`
    origins: dict[str, str]  # and the user's folder behind each of its folders

    @classmethod
    def of(cls, config: Config, files: OwnFiles) -> "Study":
        sources = {name: str(path) for name, path in files.sources.items()}
        origins = {name: str(path) for name, path in files.origins.items()}
        return cls(config, sources, origins if "own" in config else {})

    def as_snakemake_config(self) -> dict[str, Any]:
        return {RESOLVED: json.dumps(asdict(self))}

    def section(self, name: str) -> dict[str, Any]:
        """With the seed."""
        if name not in self.config:
            raise InputError(f"The study's config has no section {name}.")
        return {**self.config[name], "seed": self.config["seed"]}

    def sections(self, *names: str) -> Config:
        """Some of the config, or else all. The checksums of the user's files are left out, since a
        comment changes them and no result."""
        wanted = {key: self.config[key] for key in names or self.config}
        return wanted | {"own": {"shapes": own_facts(self.config, "shapes")}}

    @cached_property
    def stages(self) -> list[Stage]:
        return stages_of(self.config)

    @cached_property
    def packs(self) -> dict[str, list[Block]]:
        return plan_packs(self.config)

    @cached_property
    def growth(self) -> dict[str, list[Growth]]:
        return plan_growth(self.config)

    @cached_property
    def _packs_by_cell(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for name, blocks in self.packs.items():
            for block in blocks:
                found[block.cell].add(name)
        return found

    def packs_grown_by(self, job: str) -> list[str]:
        return sorted(set().union(*(self._packs_by_cell[grown.cell] for grown in self.growth[job])))

    @property
    def pack_files(self) -> list[str]:
        """The files of measured fits."""
        return [
            *([INHERITED_PACK] if "inherited" in self.config.get("simulation", {}) else []),
            *(f"packs/{name}.parquet" for name in self.packs),
            *(f"growth/{name}.parquet" for name in self.growth),
        ]

    @cached_property
    def calibrations(self) -> dict[str, list[dict[str, Any]]]:
        return calibrations(self.config)

    @cached_property
    def tables(self) -> list[str]:
        return [name for stage in self.stages for name in stage.tables]

    @cached_property
    def printed_tables(self) -> list[str]:
        return [name for stage in self.stages for name, t in stage.tables.items() if t.layout]

    @cached_property
    def figures(self) -> dict[str, Plot]:
        return {name: plot for stage in self.stages for name, plot in stage.figures.items()}

    @cached_property
    def results(self) -> list[str]:
        """Every output of the workflow that the manifest describes."""
        return [
            INPUTS,
            *self.pack_files,
            *(f"calibration/{name}.csv" for name in self.calibrations),
            *(f"tables/{name}.csv" for name in self.tables),
            *([DETAILS] if "simulation" in self.config else []),
            *(f"tables/{name}.tex" for name in self.printed_tables),
            *(f"figures/{name}.{kind}" for name in self.figures for kind in ("png", "pdf")),
            "report.html",
        ]

    @property
    def outputs(self) -> list[str]:
        return [*self.results, MANIFEST]

    @property
    def checksums(self) -> dict[str, str]:
        return own_facts(self.config, "files")

    @property
    def own_files(self) -> list[str]:
        return [(OWN / name).as_posix() for name in self.checksums]

    @property
    def kept_files(self) -> list[str]:
        """What jobs write beside their outputs, so that no failure deletes it."""
        return [*(block.path for pack in self.packs.values() for block in pack), *self.own_files]

    @cached_property
    def changes(self) -> Changes:
        return Changes({name: Path(place) for name, place in self.origins.items()})

    def revision(self, output: str, folder: Path) -> int:
        kept = []
        if output == INPUTS:
            # Files that only the fits opened were copied in when the last run ended.
            records = (folder / RECORDS / OWN).rglob("*.json")
            copies = (str(file.relative_to(folder / RECORDS).with_suffix("")) for file in records)
            kept = [*self.own_files, *(c for c in copies if is_stale(c, self.changes, folder))]
        return revision_due(output, kept, self.changes, folder)


def merged(raw: Any, more_files: Sequence[Path], overrides: Mapping[str, Any]) -> Any:
    """With Snakemake's further --configfile and --config."""
    if more_files or overrides:
        from snakemake.utils import update_config

        for more in [*map(read_yaml, more_files), read_values(dict(overrides))]:
            update_config(raw, more)
    return raw


def read_study(config: Config, workflow: Any, is_module: bool) -> Study:
    """The study that Snakemake was asked for. An importing workflow gives its `config`."""
    if RESOLVED in config:
        return Study(**json.loads(config[RESOLVED]))
    if is_module:
        files = OwnFiles()
        with errors_at("The config of the module"):
            return Study.of(resolve_config(config, files), files)
    # Snakemake reads YAML 1.1, in which `off` and 007 are not text. So the files are read again.
    settings = workflow.config_settings
    first, *others = [Path(file) for file in settings.configfiles] or [BUILT_IN_STUDIES["quick"]]
    files = OwnFiles(first.parent)
    with errors_at(first.name):
        raw = merged(read_yaml(first), others, settings.config)
        return Study.of(resolve_config(raw, files), files)

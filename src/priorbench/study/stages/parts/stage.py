"""A stage, as found in its folder."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from priorbench.core.modules import definition
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stages import FOLDER, NAMES
from priorbench.study.stages.parts.job import Job, csv_paths

Config = dict[str, Any]


class Table(NamedTuple):
    caption: str
    layout: Callable[[Any], Any] | None = None  # from all tables; without one, it is not printed
    see: Callable[[Any], Iterable[str]] | None = None  # for each row, the table that it points to


class Plot(NamedTuple):
    caption: str
    draw: Callable[..., Any]  # its other parameters name the tables that it takes
    options: Mapping[str, Any] = {}

    @property
    def tables(self) -> list[str]:
        return [
            name for name in inspect.signature(self.draw).parameters if name not in self.options
        ]


@dataclass(frozen=True)
class Stage:
    package: str  # the stage's `__name__`, whose last part is its section of the config
    position: int  # in the report
    plan: Callable[[Config], Iterable[Job]]
    resolve: Callable[[Config, OwnFiles], None] | None = None  # what the schema cannot express
    evidence: Callable[[Config], list[str]] = lambda config: []  # what its claims are judged on
    pages: Callable[[Mapping[str, Any]], list[str]] = lambda config: ["page"]
    config: Mapping[str, Any] = field(default_factory=dict)  # of the study that it is part of

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    @property
    def folder(self) -> Path:
        return Path(FOLDER, self.name)

    @property
    def templates(self) -> list[Path]:
        return [self.folder / f"{name}.html" for name in self.pages(self.config)]

    def module(self, name: str) -> Any:
        there = (self.folder / f"{name}.py").is_file()
        return import_module(f"{self.package}.{name}") if there else None

    def _listed(self, kind: str) -> Any:
        """TABLES or FIGURES: a dict, or a function that makes one from the config."""
        listed = getattr(self.module(kind), kind.upper(), {})
        return listed(self.config) if callable(listed) else listed

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        return dict(self._listed("tables"))

    @cached_property
    def figures(self) -> Mapping[str, Plot]:
        return dict(self._listed("figures"))

    def jobs(self) -> list[Job]:
        tables = csv_paths(self.tables)
        return [
            replace(job, function=f"{self.package}.{job.function}", patterns=job.patterns or tables)
            for job in self.plan(dict(self.config))
        ]


def stages_of(config: Mapping[str, Any]) -> list[Stage]:
    found = (
        definition(f"priorbench.study.stages.{name}:STAGE") for name in NAMES if name in config
    )
    return sorted(
        (replace(stage, config=config) for stage in found), key=lambda stage: stage.position
    )

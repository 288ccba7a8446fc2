"""A stage, as found in its folder."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from priorbench.core.modules import definition
from priorbench.study.stages import FOLDER, NAMES
from priorbench.study.stages.parts.job import Job, csv_paths

Config = dict[str, Any]


class Table(NamedTuple):
    caption: str
    layout: Callable[[Any], Any] | None = None  # from all tables; without one, it is not printed


class Plot(NamedTuple):
    caption: str
    draw: Callable[..., Any]  # its parameters name the tables that it takes

    @property
    def tables(self) -> list[str]:
        return list(inspect.signature(self.draw).parameters)


@dataclass(frozen=True)
class Stage:
    package: str  # the stage's `__name__`, whose last part is its section of the config
    position: int  # in the report
    plan: Callable[[Config], Iterable[Job]]
    resolve: Callable[[Config, Path], None] | None = None  # what the schema cannot express
    evidence: tuple[str, ...] = ()  # the tables that its claims are judged on

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    @property
    def folder(self) -> Path:
        return Path(FOLDER, self.name)

    def module(self, name: str) -> Any:
        there = (self.folder / f"{name}.py").is_file()
        return import_module(f"{self.package}.{name}") if there else None

    @property
    def tables(self) -> Mapping[str, Table]:
        return dict(self.module("tables").TABLES)

    @property
    def figures(self) -> Mapping[str, Plot]:
        return getattr(self.module("figures"), "FIGURES", {})

    def jobs(self, config: Config) -> list[Job]:
        tables = csv_paths(self.tables)
        return [
            replace(job, function=f"{self.package}.{job.function}", patterns=job.patterns or tables)
            for job in self.plan(config)
        ]


def stages_of(config: Mapping[str, Any]) -> list[Stage]:
    found = (
        definition(f"priorbench.study.stages.{name}:STAGE") for name in NAMES if name in config
    )
    return sorted(found, key=lambda stage: stage.position)

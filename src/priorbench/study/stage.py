"""A section of the config, and what it adds to the report. Its rules are in workflow/rules/."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

Config = dict[str, Any]
# In the order of the report.
STAGE_NAMES = (
    "simulation",
    "logistic",
    "prior_shapes",
    "zou_hastie",
    "consistency",
    "criteria",
    "examples",
    "aircraft",
    "calibration",
    "claims",
)
# The simulation has a file for each of these. A small stage has one file for them all.
_PARTS_OF_REPORT = ("tables", "figures", "findings")


class Table(NamedTuple):
    caption: str
    layout: Callable[[Any], Any] | None = None  # from all tables; without one, it is not printed
    see: Callable[[Any], Iterable[Any]] | None = None  # for each row, the Evidence it points to
    # Further sentences of the caption, each from all the tables and the printed cells.
    notes: Sequence[Callable[[Any, Any], str]] = ()

    def as_printed(self, tables: Any) -> tuple[Any, str]:
        """The cells and the caption, of one that has a layout."""
        assert self.layout
        cells = self.layout(tables).astype(str)
        return cells, self.caption_for(tables, cells)

    def caption_for(self, tables: Any, cells: Any) -> str:
        return " ".join(filter(None, [self.caption, *(note(tables, cells) for note in self.notes)]))


class Drawing(NamedTuple):
    """A plot as plain values, for a rule's params."""

    function: str  # module:name
    tables: list[str]
    options: dict[str, Any]


class Plot(NamedTuple):
    caption: str
    draw: Callable[..., Any]  # its other parameters name the tables that it takes
    options: Mapping[str, Any] = {}

    @property
    def reference(self) -> str:
        return f"{self.draw.__module__}:{self.draw.__name__}"

    @property
    def tables(self) -> list[str]:
        parameters = inspect.signature(self.draw).parameters
        return [name for name in parameters if name not in self.options]

    @property
    def drawing(self) -> Drawing:
        return Drawing(self.reference, self.tables, dict(self.options))


@dataclass(frozen=True)
class Stage:
    """Its files are found by their names, which docs/architecture.md lists. Any may be absent."""

    name: str
    config: Mapping[str, Any]  # of the whole study

    @property
    def files(self) -> dict[str, Path]:
        study = Path(__file__).parent
        folders = [study / "stages" / self.name]
        if self.name == "simulation":
            folders = [study / "simulation" / "design", study / "simulation" / "report"]
        return {file.name: file for folder in folders for file in sorted(folder.glob("*.*"))}

    def module(self, name: str) -> Any:
        file = self.files.get(f"{name}.py")
        if name in _PARTS_OF_REPORT:
            file = file or self.files.get("report.py")
        if file is None:
            return None
        place = file.relative_to(Path(__file__).parent).with_suffix("")
        return import_module(".".join(["priorbench.study", *place.parts]))

    @property
    def templates(self) -> list[Path]:
        pages = [file for name, file in self.files.items() if name.startswith("page")]
        if "claims" in self.config and "claims.html" in self.files:
            pages.append(self.files["claims.html"])
        return pages

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        return self._listed("tables")

    @cached_property
    def figures(self) -> Mapping[str, Plot]:
        return self._listed("figures")

    @property
    def evidence(self) -> list[str]:
        """The tables that its claims are judged on."""
        wanted = getattr(self.module("claims"), "EVIDENCE", ())
        return [name for name in wanted if name in self.tables]

    def _listed(self, kind: str) -> Mapping[str, Any]:
        """TABLES or FIGURES: a dict, or a function that makes one from the config."""
        listed = getattr(self.module(kind), kind.upper(), {})
        return dict(listed(self.config) if callable(listed) else listed)


def stages_of(config: Mapping[str, Any]) -> list[Stage]:
    return [Stage(name, config) for name in STAGE_NAMES if name in config]

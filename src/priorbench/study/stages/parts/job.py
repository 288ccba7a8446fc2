"""One run of one of the workflow's rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from priorbench.files.code_digest import code_digest
from priorbench.files.digests import file_digest, value_digest


@dataclass(frozen=True)
class Job:
    """`function` is called with the arguments and the inputs, of which CSV files arrive as frames.

    It returns each output by name, or the only one: a frame, text, or a function that writes it.
    """

    rule: str
    function: str  # as "module:name"; a stage names its own modules from its folder
    arguments: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, str | Sequence[str] | Mapping[str, str]] = field(default_factory=dict)
    patterns: Mapping[str, str] = field(default_factory=dict)  # by default, the stage's tables
    after: Sequence[str] = ()  # further inputs, which are not handed to the function
    part: str = ""  # fills {part} in the patterns, for a rule with several jobs
    keeps: Sequence[str] = ()  # files that it writes as it goes, and that outlive its failure
    uses: Sequence[str | Path] = ()  # definitions that it loads by name, and files that it reads
    wording: bool = True  # whether the code's prose can reach its outputs
    group: str | None = None  # on a cluster, jobs of one group may share a submission
    megabytes: int = 1500
    minutes: int = 10

    @property
    def outputs(self) -> list[str]:
        return [pattern.format(part=self.part) for pattern in self.patterns.values()]

    @property
    def log_pattern(self) -> str:
        first = PurePosixPath(next(iter(self.patterns.values())))
        return f"logs/{first.with_suffix('.log')}" if self.part else f"logs/{self.rule}.log"

    @property
    def input_paths(self) -> dict[str, list[str]]:
        def paths(given: str | Sequence[str] | Mapping[str, str]) -> list[str]:
            if isinstance(given, str):
                return [given]
            return list(given.values() if isinstance(given, Mapping) else given)

        return {name: paths(given) for name, given in self.inputs.items()} | {
            "after": list(self.after)
        }

    @cached_property
    def code(self) -> str:
        roots = [self.function, *(root for root in self.uses if isinstance(root, str))]
        files = sorted(file_digest(file) for file in self.uses if isinstance(file, Path))
        return value_digest([code_digest(roots, self.wording), files])

    @cached_property
    def key(self) -> str:
        """With the content of the inputs, this fixes the outputs."""
        return value_digest([self.code, repr(self.arguments), self.input_paths])

    @property
    def call(self) -> dict[str, Any]:
        """What the job's script is told. Snakemake reruns the job when this changes."""
        return {
            name: getattr(self, name) for name in ("function", "arguments", "inputs", "code", "key")
        }


def csv_paths(tables: Iterable[str]) -> dict[str, str]:
    return {name: f"tables/{name}.csv" for name in tables}

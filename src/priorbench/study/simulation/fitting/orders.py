"""What a job is told to fit. A block of fits is named after its first and last replicates."""

from pathlib import Path
from typing import Any, NamedTuple


class Series(NamedTuple):
    """One method's fits in one cell."""

    cell: str
    folder: str  # of its blocks
    spec: dict[str, Any]
    code: str  # its digest

    @property
    def method(self) -> str:
        return str(self.spec["method"]["name"])


class BlockOrder(NamedTuple):
    series: Series
    replicates: range

    @property
    def path(self) -> str:
        return f"{self.series.folder}/{self.replicates[0]}-{self.replicates[-1]}.parquet"


class GrowthOrder(NamedTuple):
    """The replicates that may be added to a cell."""

    cell: str
    series: list[Series]
    first: int
    most: int
    step: int

    @property
    def room(self) -> int:
        return self.most + 1 - self.first


def in_blocks(first: int, last: int, size: int) -> list[range]:
    """Blocks end at multiples of the size, so a study that grows keeps those that it has."""
    starts = [first, *range(-(-first // size) * size + 1, last + 1, size)] if first <= last else []
    return [range(start, end) for start, end in zip(starts, [*starts[1:], last + 1], strict=False)]


def replicates_of(block: str | Path) -> range:
    first, last = Path(block).stem.split("-")
    return range(int(first), int(last) + 1)


def blocks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*-[0-9]*.parquet"))

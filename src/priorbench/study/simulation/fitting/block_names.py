"""A block of fits is named after its first and last replicates."""

from pathlib import Path


def in_blocks(first: int, last: int, size: int) -> list[range]:
    """Blocks end at multiples of the size, so a study that grows keeps those that it has."""
    starts = [first, *range(-(-first // size) * size + 1, last + 1, size)] if first <= last else []
    return [range(start, end) for start, end in zip(starts, [*starts[1:], last + 1], strict=False)]


def block_path(folder: str, replicates: range) -> str:
    return f"{folder}/{replicates[0]}-{replicates[-1]}.parquet"


def replicates_of(block: str | Path) -> range:
    first, last = Path(block).stem.split("-")
    return range(int(first), int(last) + 1)


def blocks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*-[0-9]*.parquet"))

"""How a block's file is named. It stands apart from the plan, which fits do not depend on."""

from pathlib import Path


def block_name(first: int, last: int) -> str:
    return f"{first}-{last}"


def replicates_of(block: str | Path) -> range:
    first, last = Path(block).stem.split("-")
    return range(int(first), int(last) + 1)

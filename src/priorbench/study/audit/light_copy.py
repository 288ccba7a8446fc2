"""What keeps a published copy small."""

import base64
import lzma
import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path

from priorbench.study.audit.printed_numbers import Page
from priorbench.study.run.manifest import COMPRESSED
from priorbench.study.simulation.summaries.details import DETAILS

MOST_BYTES = 6_000_000
# In bytes. A table between the two is compressed only if the copy is too large without.
SMALL_TABLE, LARGE_TABLE = 2_000, 50_000
_FOR_SPREADSHEETS = "tables/summary.csv"  # so is this one, however large
# A copy that is too large goes without each of these in turn, until it is small enough. `unpack`
# makes the first three again, and a run the last.
DISPENSABLE = ("tables/*.tex", "figures/*.png", "figures/*.pdf", DETAILS)
# The headline figure, and those that only their author's code could draw again.
_ALWAYS_KEPT = ("figures/losses.png", "figures/own-")


def compressed(name: str, file: Path) -> bytes | None:
    """None for a file that stays as it is."""
    if not fnmatch(name, "tables/*.csv"):
        return None
    return lzma.compress(file.read_bytes()) if file.stat().st_size > SMALL_TABLE else None


def is_better_plain(name: str, file: Path) -> bool:
    return file.exists() and (name == _FOR_SPREADSHEETS or file.stat().st_size <= LARGE_TABLE)


def is_dispensable(name: str) -> bool:
    return any(fnmatch(name, kind) for kind in DISPENSABLE) and not name.startswith(_ALWAYS_KEPT)


def dispensed_with(sizes: Mapping[str, int], other_bytes: int) -> list[str]:
    """Of the results, which have these sizes in the copy."""
    excess, names = sum(sizes.values()) + other_bytes - MOST_BYTES, []
    # Only the details are of use to `verify`, so they stay if the copy can be small with them.
    rest = sum(size for name, size in sizes.items() if is_dispensable(name) and name != DETAILS)
    if excess > rest and DETAILS in sizes:
        excess, names = excess - sizes[DETAILS], [DETAILS]
    for kind in DISPENSABLE[:-1]:
        if excess > 0:
            found = [name for name in sizes if fnmatch(name, kind) and is_dispensable(name)]
            excess, names = excess - sum(sizes[name] for name in found), [*names, *found]
    return names


def is_small(sizes: Iterable[int]) -> bool:
    return sum(sizes) <= MOST_BYTES


def pictures_in(page: Page) -> dict[str, bytes]:
    return {
        f"figures/{place.removeprefix('figure-')}.png": base64.b64decode(encoded)
        for place, encoded in page.pictures.items()
    }


def with_links_to(page: str, files: Collection[str]) -> str:
    """The report, linking only to these files of a copy. Its words stay."""

    def link(found: re.Match[str]) -> str:
        there = [name for name in (found["file"], found["file"] + COMPRESSED) if name in files]
        return f'<a href="{there[0]}">{found["text"]}</a>' if there else found["text"]

    return re.sub(r'<a href="(?P<file>(?:tables|figures)/[^"]+)">(?P<text>[^<]*)</a>', link, page)

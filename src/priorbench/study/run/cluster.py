"""Checks of what a run on a cluster is asked to do."""

import re
from collections.abc import Iterable
from typing import Any

from priorbench.core.errors import InputError

DEFAULT_MAX_JOBS = 100
_MUST_BE_SHARED = ("input-output", "persistence", "software-deployment", "sources")
_MINUTES_IN = {"": 1, "m": 1, "h": 60, "d": 1440}


def minutes_of(limit: str) -> int:
    """From minutes, a number with its unit, or SLURM's [days-]hours:minutes:seconds."""
    minutes = 0
    if found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([mhd]?)", limit):
        minutes = int(float(found[1]) * _MINUTES_IN[found[2]])
    elif found := re.fullmatch(r"(?:(\d{1,9})-)?(\d{1,9}):([0-5]\d):[0-5]\d", limit):
        days, hours, rest = map(int, found.groups("0"))
        minutes = 1440 * days + 60 * hours + rest
    if not minutes:
        raise InputError(
            "--max-runtime must be a minute or more, written as 90 (minutes), 4h, 2d or "
            f"1-12:00:00, not {limit!r}."
        )
    return minutes


def check_shared_files(shared: Iterable[Any], storage: str | None, has_none: bool = False) -> None:
    """Of Snakemake's --shared-fs-usage and --default-storage-provider. `has_none` says that the
    executor's jobs never share a file system."""
    choices = {usage.item_to_choice() for usage in shared}
    if has_none:
        cause = "This executor has none"
    elif storage:
        cause = f"Leave out --default-storage-provider {storage}"
    elif lacking := [usage for usage in _MUST_BE_SHARED if usage not in choices]:
        cause = f"--shared-fs-usage must include {', '.join(lacking)}"
    else:
        return
    raise InputError(
        "A study needs a file system that all its jobs share: they keep fits, provenance records "
        f"and your own code in its folder, as files that Snakemake would not transfer. {cause}."
    )

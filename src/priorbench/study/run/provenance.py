"""The record of each file that a study writes: what makes it ours, and what the manifest collects.

The hash is taken as the file is made, so an edit made afterwards never enters a manifest.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from priorbench.files.digests import file_digest
from priorbench.files.writing import atomic_file, is_intact, write_text
from priorbench.study.run.environment import describe_environment
from priorbench.user_code.usage import Changes

RECORDS = Path("provenance")
# Logs have no provenance record. This folder marks them as safe to replace.
LOGS_MARK = RECORDS / "logs"


def record_path(output: str | Path) -> Path:
    return RECORDS / f"{output}.json"


@contextmanager
def recorded_file(
    output: str, rule: str, code: str, inputs: Iterable[str] = (), **more: Any
) -> Iterator[Path]:
    """A file to fill, which is recorded and then takes the place of `output`."""
    with atomic_file(Path(output)) as file:
        yield file
        facts = {"sha256": file_digest(file), "rule": rule, "inputs": list(inputs), "code": code}
        if more.get("used", {}).get("untold"):
            more["retry"] = True  # the next run makes it again
        more = {name: value for name, value in more.items() if value}
        environment = {"environment": describe_environment()}
        write_text(record_path(output), json.dumps({**facts, **environment, **more}))


def recorded(output: str | Path, folder: Path = Path()) -> dict[str, Any]:
    """Empty if the record is missing or damaged."""
    try:
        facts = json.loads((folder / record_path(output)).read_bytes())
        return dict(facts) if facts["sha256"] and facts["environment"]["id"] else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def remove_recorded(output: Path) -> None:
    """Unless it is not ours, or was changed."""
    if is_as_recorded(output):
        output.unlink()
        record_path(output).unlink()


def is_as_recorded(output: str | Path) -> bool:
    return is_intact(Path(output), recorded(output).get("sha256", ""))


def is_stale(output: str | Path, changes: Changes, folder: Path = Path()) -> bool:
    """Whether the user's code behind it loaded or opened something that has changed since."""
    return bool(changes.since(recorded(output, folder).get("used", {})))


def is_usable(output: str | Path, changes: Changes) -> bool:
    return is_as_recorded(output) and not is_stale(output, changes)


def revision_due(output: str, kept: Iterable[str], changes: Changes, folder: Path) -> int:
    """The revision that an output should have, for a rule's params.

    Snakemake cannot see what a user's code opens, nor the files that a job keeps beside its output.
    When one of those has changed, this is one more than the output's record has. The job then runs
    again and records the new number, after which it stays the same.
    """
    kept = [*kept, *recorded(output, folder).get("kept", [])]
    is_missing = not all((folder / name).exists() for name in kept)
    is_outdated = is_missing or any(is_stale(name, changes, folder) for name in [output, *kept])
    return int(recorded(output, folder).get("revision", 0)) + is_outdated

"""What each job records about the files it writes, for the manifest to collect.

The hash is taken as the file is made, so an edit made afterwards never enters a manifest.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.files.writing import write_text
from priorbench.study.run.environment import describe_environment


def _record_path(output: str) -> Path:
    return Path("provenance", f"{output}.json")


def record(output: str, content: Path, rule: str, inputs: Iterable[str], code: str) -> None:
    facts = {
        "sha256": file_digest(content),
        "rule": rule,
        "inputs": [str(path) for path in inputs],
        "code": code,
        "environment": describe_environment(),
    }
    write_text(_record_path(output), json.dumps(facts))


def recorded(output: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_record_path(output).read_bytes()))
    except FileNotFoundError:
        raise InputError(
            f"Nothing records how {output} was made. Delete it and run again."
        ) from None


def recorded_outputs() -> list[Path]:
    records = Path("provenance").rglob("*.json")
    return [path.relative_to("provenance").with_suffix("") for path in records]

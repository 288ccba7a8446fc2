"""Whether a study's results were computed in more than one environment, and how those differ."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from priorbench.study.run.provenance import recorded

_PARTS = {
    "python": "Python",
    "system": "the system",
    "cpu": "the processor",
    "cpu_features": "the processor's features",
    "blas": "the BLAS",
    "numba": "Numba's settings",
}
_VERSIONS = ("python",)
_COPYING_RULES = ("prepare_data", "own")


def note_on_environments(tables: Iterable[str], folder: Path = Path()) -> str:
    """Of these tables and all that they were made from. Empty if there is one environment."""
    environments = _environments_behind([f"tables/{name}.csv" for name in tables], folder)
    if len(environments) < 2:
        return ""
    differences = []
    for name in sorted({name for one in environments for name in one["packages"]}):
        versions = sorted({one["packages"].get(name, "none") for one in environments})
        if len(versions) > 1:
            differences.append(f"{name} ({', '.join(versions)})")
    for key, words in _PARTS.items():
        values = sorted({str(one.get(key)) for one in environments})
        if len(values) > 1:
            differences.append(f"{words} ({', '.join(values)})" if key in _VERSIONS else words)
    return (
        f"The results come from {len(environments)} environments, which differ in "
        f"{', '.join(differences)}."
    )


def _environments_behind(names: list[str], folder: Path) -> list[dict[str, Any]]:
    found, waiting, seen = {}, list(names), set(names)
    while waiting:
        facts = recorded(waiting.pop(), folder)
        if facts and facts["rule"] not in _COPYING_RULES:
            found[facts["environment"]["id"]] = facts["environment"]
            earlier = {*facts["inputs"], *facts.get("kept", [])} - seen
            seen |= earlier
            waiting += earlier
    return list(found.values())

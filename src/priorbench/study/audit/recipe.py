"""How a published copy is recomputed from itself alone: its lock, and the commands that use it."""

from collections.abc import Mapping
from typing import Any

from priorbench.study.audit.trust import study_needs_trust

SOURCE = "source"  # the copy's folder for priorbench
LOCK = f"{SOURCE}/requirements.lock"


def verify_command(config: Mapping[str, Any]) -> str:
    if "simulation" not in config:
        return "priorbench verify ."
    return "priorbench verify . --recompute 20" + (" --trust" if study_needs_trust(config) else "")


def uv_command(config: Mapping[str, Any], python: str) -> str:
    return (
        f"uv run --isolated --no-project --python {_minor(python)} --with-requirements {LOCK} "
        f"{verify_command(config)}"
    )


def pip_command(config: Mapping[str, Any], python: str) -> str:
    return (
        f"python{_minor(python)} -m venv .venv && .venv/bin/pip install --no-deps -r {LOCK} && "
        f".venv/bin/{verify_command(config)}"
    )


def _minor(python: str) -> str:
    return ".".join(python.split(".")[:2])


def unlisted_packages(lock: Mapping[str, Any]) -> list[str]:
    return [f"{name} {version}" if version else name for name, version in lock["unlisted"].items()]


def lock_text(lock: Mapping[str, Any], wheel: str) -> str:
    """`wheel` is the name of priorbench's own."""
    lines = [f"# For Python {lock['python']}. Install from the folder that holds manifest.json."]
    lines += [f"./{SOURCE}/{wheel}"]
    lines += [f"{name}=={version}" for name, version in lock["packages"].items()]
    lines += [f"# Used, but not from a package index: {name}" for name in unlisted_packages(lock)]
    return "\n".join(lines) + "\n"

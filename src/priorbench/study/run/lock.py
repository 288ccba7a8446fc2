"""The exact versions of the installed packages that priorbench and the user's code rest on."""

import platform
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from priorbench.study.config.locations import ROOT


def build_lock(used: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """`used` has the name and version of each package that the user's code loaded.

    What came from a folder or a URL is `unlisted`: an index may know another package by its name.
    """
    used = list(used)
    ours = re.findall(r"(?m)^[\w.-]+", (ROOT / "requirements.lock").read_text("utf-8"))
    installed = _with_dependencies([*ours, *(state["name"] for state in used if state["version"])])
    packages: dict[str, str | None] = {}
    unlisted: dict[str, str | None] = {
        state["name"]: None for state in used if not state["version"]
    }
    for name, package in sorted(installed.items()):
        (packages if _is_from_index(package) else unlisted)[name] = package.version
    for state in used:
        # The user's code may have put it on the path itself.
        if state["version"] and canonicalize_name(state["name"]) not in installed:
            unlisted[state["name"]] = state["version"]
    unlisted.pop("priorbench", None)
    return {"python": platform.python_version(), "packages": packages, "unlisted": unlisted}


def _is_from_index(package: Distribution) -> bool:
    # conda's packages name the folder in which they were built.
    is_from_conda = (package.read_text("INSTALLER") or "").strip() == "conda"
    return is_from_conda or package.read_text("direct_url.json") is None


def _with_dependencies(names: Iterable[str]) -> dict[str, Distribution]:
    found: dict[str, Distribution] = {}
    waiting = [(str(canonicalize_name(name)), "") for name in names]
    seen = {("priorbench", "")}
    while waiting:
        name, extra = waiting.pop()
        if (name, extra) in seen:
            continue
        seen.add((name, extra))
        try:
            package = distribution(name)
        except PackageNotFoundError:
            continue
        found[name] = package
        for needed in _requirements(package, extra):
            waiting += [(canonicalize_name(needed.name), more) for more in ("", *needed.extras)]
    return found


def _requirements(package: Distribution, extra: str) -> Iterable[Requirement]:
    for line in package.requires or []:
        # Most lines are of extras that nobody asked for, and parsing them takes time.
        if not extra and re.search(r"\bextra\s*==", line):
            continue
        try:
            needed = Requirement(line)
        except InvalidRequirement:
            continue
        if needed.marker is None or needed.marker.evaluate({"extra": extra}):
            yield needed

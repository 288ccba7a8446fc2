"""manifest.json: what a study's folder holds, and what made it."""

import hashlib
import json
import lzma
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.files.writing import write_json
from priorbench.study.config.locations import OWN, ROOT
from priorbench.study.config.own_files import own_facts
from priorbench.study.run.lock import build_lock
from priorbench.study.run.provenance import recorded
from priorbench.study.run.source import keep_source
from priorbench.study.run.used import keep_used_files, summarise_use
from priorbench.user_code.workspace import CODE

FORMAT = 4
MANIFEST = "manifest.json"
COMPRESSED = ".xz"  # the suffix of a published copy's large tables
Manifest = dict[str, Any]


def build_manifest(config: dict[str, Any], results: Sequence[str]) -> Callable[[Path], None]:
    blocks = [name for result in results for name in recorded(result).get("kept", [])]
    own_files = [(OWN / name).as_posix() for name in own_facts(config, "files")]
    outputs = {file: recorded(file) for file in sorted({*results, *blocks, *own_files})}
    for facts in outputs.values():
        # These serve the next run, and say nothing of the results.
        facts.pop("kept", None)
        facts.pop("revision", None)
    used = [facts.pop("used", {}) for facts in outputs.values()]
    if opened := keep_used_files(used, own_facts(config, "files")):
        own = config["own"] | {"files": own_facts(config, "files") | opened}
        config = config | {"own": own}
    for file in (str(OWN / name) for name in opened):
        outputs[file] = {key: value for key, value in recorded(file).items() if key != "used"}
    environments = {}
    for facts in outputs.values():
        environments[facts["environment"]["id"]] = facts["environment"]
        facts["environment"] = facts["environment"]["id"]
    use = summarise_use(used)
    manifest = {
        "format_version": FORMAT,
        "published": False,
        "config": config,
        "source": source_state() | {"wheel": keep_source()},
        "lock": build_lock(use["packages"].values()),
        "environments": environments,
        "used": use,
        "outputs": outputs,
        "code": {
            name: (OWN / name).read_text("utf-8", "replace")
            for name in own_facts(config, "files")
            if name.lower().endswith(CODE)
        },
    }
    return partial(write_json, manifest)


def source_state() -> dict[str, Any]:
    """The commit and whether the tree differed from it; both null for a plain wheel."""
    if (ROOT / ".git").exists():
        commit, changes = _git("rev-parse", "HEAD"), _git("status", "--porcelain")
        return {"commit": commit, "dirty": None if changes is None else bool(changes)}
    origin = json.loads(distribution("priorbench").read_text("direct_url.json") or "{}")
    commit = origin.get("vcs_info", {}).get("commit_id")
    return {"commit": commit, "dirty": False if commit else None}


def _git(*arguments: str) -> str | None:
    try:
        command = ["git", "-C", str(ROOT), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def read_manifest(folder: Path) -> Manifest:
    # This loads pandas and SciPy, which the job that writes a manifest does not need.
    from priorbench.study.config.migration import as_it_was_run

    path = folder / MANIFEST
    try:
        manifest: Manifest = json.loads(path.read_bytes())
        version = int(manifest["format_version"])
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Is this a finished study?"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or is not a priorbench manifest.") from None
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade priorbench to read it.")
    if not all(isinstance(manifest.get(key), dict) for key in ("config", "outputs")):
        raise InputError(f"{path} is damaged: it lacks its config or its outputs.")
    if not all(isinstance(facts, dict) for facts in all_records(manifest).values()):
        raise InputError(f"{path} is damaged: it has no record of one of its files.")
    for name in map(Path, [*all_records(manifest), *own_facts(manifest["config"], "files")]):
        if name.is_absolute() or ".." in name.parts:
            raise InputError(f"{path} is damaged: {name} lies outside its folder.")
    # A compressed table goes by its own name and checksum, so that a copy compares with its study.
    outputs = {}
    for file, facts in manifest["outputs"].items():
        if "uncompressed_sha256" in facts and file.endswith(COMPRESSED):
            plain = {
                "sha256": facts.pop("uncompressed_sha256"),
                "compressed_sha256": facts.get("sha256"),
            }
            outputs[file.removesuffix(COMPRESSED)] = facts | plain
        else:
            outputs[file] = facts
    return manifest | {"config": as_it_was_run(manifest["config"], version), "outputs": outputs}


def stored_name(manifest: Manifest, output: str) -> str:
    """Of the file that holds it."""
    return output + COMPRESSED if "compressed_sha256" in manifest["outputs"][output] else output


def is_as_listed(folder: Path, manifest: Manifest, output: str) -> bool:
    file, facts = folder / stored_name(manifest, output), manifest["outputs"][output]
    if not file.is_file() or file_digest(file) != facts.get(
        "compressed_sha256", facts.get("sha256")
    ):
        return False
    if "compressed_sha256" not in facts:
        return True
    try:
        with lzma.open(file) as stream:
            return bool(hashlib.file_digest(stream, "sha256").hexdigest() == facts["sha256"])
    except (lzma.LZMAError, EOFError):
        return False


def all_records(manifest: Manifest) -> dict[str, Any]:
    """With those of the files that a copy leaves out."""
    return {**manifest.get("omitted", {}), **manifest["outputs"]}


def own_home(manifest: Manifest) -> Path:
    """Where a study's folder keeps the user's files. A published copy has them by its config."""
    return Path() if manifest.get("published") else OWN


def is_published(folder: Path) -> bool:
    try:
        return bool(read_manifest(folder).get("published"))
    except InputError:
        return False

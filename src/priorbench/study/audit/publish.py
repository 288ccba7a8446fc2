"""The copy of a study that is small enough to commit: summaries, figures, one line a fit, and
what is needed to run it again."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.files.writing import Record, Target, writable_folder, write_json
from priorbench.study.audit.checks import check_files
from priorbench.study.config.own_files import own_facts
from priorbench.study.config.resolve import as_typed
from priorbench.study.run.manifest import MANIFEST, Manifest, is_published, own_home, read_manifest

_KEPT = ("tables/", "figures/", "report.html")
_CONFIG = "config.yaml"


def publish(source: Path, target: Path) -> None:
    manifest = read_manifest(source)
    finding = check_files(source, manifest)[0]
    if not finding.passed:
        raise InputError(f"{source} does not match its manifest ({finding.text}).")
    if manifest["source"]["dirty"]:
        raise InputError(f"{source} was made from uncommitted changes. Commit, and run it again.")
    everything = manifest.get("omitted", {}) | manifest["outputs"]
    origins = _origins(manifest)
    kept = {name: everything[origin] for name, origin in origins.items()}
    copied = {*origins.values(), _CONFIG}
    omitted = {name: facts for name, facts in everything.items() if name not in copied}
    # A published copy may gain files of its owner's, such as a README, and they stay.
    names = [*kept, _CONFIG] if is_published(writable_folder(target)) else None
    with Target(target, MANIFEST, _listed, names).replaced() as folder:
        for name, origin in origins.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / origin, folder / name)
        (folder / _CONFIG).write_bytes(_runnable(manifest["config"]).encode())
        kept[_CONFIG] = {"sha256": file_digest(folder / _CONFIG)}
        published = manifest | {"published": True, "outputs": kept, "omitted": omitted}
        write_json(published, folder / MANIFEST)


def _origins(manifest: Manifest) -> dict[str, str]:
    """Where each file of the copy comes from. The user's files go beside the config."""
    own, home = own_facts(manifest["config"], "files"), own_home(manifest)
    results = [name for name, facts in manifest["outputs"].items() if facts.get("rule") != "own"]
    origins = {name: name for name in results if name.startswith(_KEPT)}
    for name in own.keys() & {*origins, MANIFEST, _CONFIG}:
        raise InputError(f"Your file {name} has the name of one of the copy's. Rename it.")
    return origins | {name: (home / name).as_posix() for name in own}


def _runnable(config: Manifest) -> str:
    style: Any = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    return str(yaml.safe_dump(as_typed(config), **style))


def _listed(manifest: Manifest) -> Record:
    if not manifest["published"]:
        raise ValueError("A study's own folder is never published into.")
    return {name: facts["sha256"] for name, facts in manifest["outputs"].items()}

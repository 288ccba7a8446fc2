"""The copy of a study that is small enough to commit: summaries, figures and one line a fit."""

import shutil
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.files.writing import Record, Target, writable_folder, write_json
from priorbench.study.audit.checks import check_files
from priorbench.study.run.manifest import MANIFEST, Manifest, is_published, read_manifest

_KEPT = ("tables/", "figures/", "report.html")


def publish(source: Path, target: Path) -> None:
    manifest = read_manifest(source)
    finding = check_files(source, manifest)[0]
    if not finding.passed:
        raise InputError(f"{source} does not match its manifest ({finding.text}).")
    if manifest["source"]["dirty"]:
        raise InputError(f"{source} was made from uncommitted changes. Commit, and run it again.")
    everything = manifest.get("omitted", {}) | manifest["outputs"]
    kept = {name: facts for name, facts in everything.items() if name.startswith(_KEPT)}
    omitted = {name: facts for name, facts in everything.items() if name not in kept}
    # A published copy may gain files of its owner's, such as a README, and they stay.
    names = kept if is_published(writable_folder(target)) else None
    with Target(target, MANIFEST, _listed, names).replaced() as folder:
        for name in kept:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / name, folder / name)
        published = manifest | {"published": True, "outputs": kept, "omitted": omitted}
        write_json(published, folder / MANIFEST)


def _listed(manifest: Manifest) -> Record:
    if not manifest["published"]:
        raise ValueError("A study's own folder is never published into.")
    return {name: facts["sha256"] for name, facts in manifest["outputs"].items()}

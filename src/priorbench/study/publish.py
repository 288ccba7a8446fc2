"""The copy of a study that is small enough to commit: summaries, figures and one line a fit."""

import shutil
from pathlib import Path

from priorbench.atomic import atomic_folder
from priorbench.errors import InputError
from priorbench.study.audit import check_files
from priorbench.study.manifest import is_published, read_manifest, write_manifest

_KEPT = ("tables/", "figures/", "report.html")


def publish(source: Path, target: Path) -> None:
    manifest = read_manifest(source)
    finding = check_files(source, manifest)[0]
    if not finding.passed:
        raise InputError(f"{source} does not match its manifest ({finding.text}).")
    if manifest["source"]["dirty"]:
        raise InputError(f"{source} was made from uncommitted changes. Commit, and run it again.")
    if target.exists() and any(target.iterdir()) and not is_published(target):
        raise InputError(f"{target} is not a published copy, so it will not be replaced.")
    everything = manifest.get("omitted", {}) | manifest["outputs"]
    kept = {name: facts for name, facts in everything.items() if name.startswith(_KEPT)}
    omitted = {name: facts for name, facts in everything.items() if name not in kept}
    with atomic_folder(target) as folder:
        for name in kept:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / name, folder / name)
        published = manifest | {"published": True, "outputs": kept, "omitted": omitted}
        write_manifest(published, folder / "manifest.json")

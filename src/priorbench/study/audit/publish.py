"""The copy of a study that is small enough to commit: summaries, figures, one line a fit, and
the config and code to run it again. It holds the user's data only if asked to."""

import shutil
from collections import Counter
from pathlib import Path

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.files.writing import Record, Target, writable_folder, write_json
from priorbench.study.audit.checks import check_files
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.config.own_files import own_facts
from priorbench.study.config.resolve import as_typed
from priorbench.study.config.yaml_file import as_yaml
from priorbench.study.run.manifest import MANIFEST, Manifest, is_published, own_home, read_manifest
from priorbench.user_code.workspace import CODE

_KEPT = ("tables/", "figures/", "report.html")
_CONFIG = "config.yaml"


def publish(source: Path, target: Path, with_data: bool = False) -> list[str]:
    """Returns lines that say what was copied, and what was left out."""
    manifest = read_manifest(source)
    finding = check_files(source, manifest)[0]
    if not finding.passed:
        raise InputError(f"{source} does not match its manifest ({finding.text}).")
    if manifest["source"]["dirty"]:
        raise InputError(f"{source} was made from uncommitted changes. Commit, and run it again.")
    everything = manifest.get("omitted", {}) | manifest["outputs"]
    own = own_facts(manifest["config"], "files")
    home = source / own_home(manifest)
    shared = [name for name in own if _is_shared(home / name, with_data)]
    origins = _origins(manifest, shared)
    kept = {name: everything[origin] for name, origin in origins.items()}
    copied = {*origins.values(), _CONFIG}
    omitted = {name: facts for name, facts in everything.items() if name not in copied}
    # A published copy may gain files of its owner's, such as a README, and they stay.
    names = [*kept, _CONFIG] if is_published(writable_folder(target)) else None
    with Target(target, MANIFEST, _listed, names).replaced() as folder:
        for name, origin in origins.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / origin, folder / name)
        (folder / _CONFIG).write_bytes(as_yaml(as_typed(manifest["config"])).encode())
        kept[_CONFIG] = {"sha256": file_digest(folder / _CONFIG)}
        published = manifest | {"published": True, "outputs": kept, "omitted": omitted}
        write_json(published, folder / MANIFEST)
    counts = Counter(name.partition("/")[0] for name in origins if name not in own)
    results = [
        f"{name}/ ({count} files)" if name != "report.html" else name
        for name, count in counts.items()
    ]
    lines = [f"Copied: {', '.join([*results, MANIFEST, _CONFIG])}"]
    lines += [f"Copied your file {name}" for name in shared]
    lines += [f"Left out, but for its checksum: {name}" for name in own if name not in shared]
    if len(shared) < len(own) and not with_data:
        lines.append("To copy those data too, add --with-data.")
    return lines


def _is_shared(file: Path, with_data: bool) -> bool:
    """Whatever is not code is taken for data. The tables of our own studies are public."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        is_code = file.name.lower().endswith(CODE) or stream.read(2) == b"#!"
    public = {file_digest(table) for table in STUDY_DATA.glob("*.csv")}
    return with_data or is_code or file_digest(file) in public


def _origins(manifest: Manifest, own: list[str]) -> dict[str, str]:
    """Where each file of the copy comes from. The user's files go beside the config."""
    home = own_home(manifest)
    results = [name for name, facts in manifest["outputs"].items() if facts.get("rule") != "own"]
    origins = {name: name for name in results if name.startswith(_KEPT)}
    if clashes := sorted({*own} & {*origins, MANIFEST, _CONFIG}):
        raise InputError(f"Your file {clashes[0]} has the name of one of the copy's. Rename it.")
    return origins | {name: (home / name).as_posix() for name in own}


def _listed(manifest: Manifest) -> Record:
    if not manifest["published"]:
        raise ValueError("A study's own folder is never published into.")
    return {name: facts["sha256"] for name, facts in manifest["outputs"].items()}
